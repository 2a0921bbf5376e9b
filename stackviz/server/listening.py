"""The socket that a web server listens on."""

import errno
import fcntl
import os
import socket
import threading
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
    """Return the listener's URL, after offering it to links and to the Host check."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    host = f"[{host}]" if ":" in host else host
    if not settings.HOSTED:
        settings.ALLOWED_HOSTS.append(host)
    _claim_links(url := f"http://{host}:{port}")
    return url


def _claim_links(url: str) -> None:
    """Of several servers on one home, links lead to the first, and to another once that ends."""
    lock = os.open(settings.HOME / "address.lock", os.O_CREAT | os.O_RDWR, 0o600)  # held until exit

    def claim(flags: int = 0) -> None:
        fcntl.flock(lock, fcntl.LOCK_EX | flags)
        address.remember(url)

    try:
        claim(fcntl.LOCK_NB)
    except BlockingIOError:
        threading.Thread(target=claim, daemon=True).start()
