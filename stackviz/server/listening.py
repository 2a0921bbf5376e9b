"""The socket that a web server listens on."""

import errno
import socket
from argparse import ArgumentParser

from django.conf import settings

from stackviz.accounts import address
from stackviz.accounts.middleware import is_loopback
from stackviz.errors import UserError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", metavar="H", help="address to listen on (127.0.0.1)"
    )
    parser.add_argument(
        "--port", type=int, default=8000, metavar="N", help="port (8000); 0 takes a free one"
    )


def listen(host: str, port: int) -> socket.socket:
    host = host.strip("[]")
    if not settings.HOSTED and not is_loopback(host):
        raise UserError(
            f"Will not listen on {host!r} without GitHub sign-in. Keep to loopback by leaving "
            "--host out, or set sign-in up as docs/access.md describes."
        )
    if not 0 <= port <= 65535:
        raise UserError(f"{port} is not a port. Give --port a number from 0 to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(
                f"Port {port} is in use. Stop what listens there, or choose another with --port."
            ) from None
        raise UserError(
            f"Cannot listen on {host} port {port}: {error}. Choose another --host or --port."
        ) from None


def publish(listener: socket.socket) -> str:
    """Return the listener's URL, after making it the one that links and the Host check use."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    host = f"[{host}]" if ":" in host else host
    if not settings.HOSTED:
        settings.ALLOWED_HOSTS.append(host)
    address.remember(f"http://{host}:{port}")
    return f"http://{host}:{port}"
