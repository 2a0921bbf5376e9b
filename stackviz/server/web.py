"""The two web servers: waitress inside `serve`, and gunicorn's processes in production."""

import socket
import threading
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connection

_THREADS = 8
_CONNECTIONS = 1000  # each open tab keeps one


def start_waitress(listener: socket.socket) -> None:
    from waitress.server import create_server

    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=_THREADS,
        connection_limit=_CONNECTIONS,
        asyncore_use_poll=True,
        max_request_body_size=100 * 2**20,
        clear_untrusted_proxy_headers=False,  # Django reads X-Forwarded-Proto when hosted
        ident="stackviz",
    )
    threading.Thread(target=server.run, daemon=True).start()


def run_gunicorn(listener: socket.socket, processes: int) -> None:
    from gunicorn.app.base import BaseApplication

    application = get_wsgi_application()
    connection.close()  # a forked process must not share it
    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": processes,
        "worker_class": "gthread",
        "threads": _THREADS // 2,
        "worker_connections": _CONNECTIONS,
        "keepalive": 75,  # longer than a proxy's, so that the proxy is the one to hang up
        "graceful_timeout": 5,
        "control_socket_disable": True,
        "logconfig_dict": settings.LOGGING,
    }

    class Gunicorn(BaseApplication):
        def load_config(self) -> None:
            for name, value in options.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return application

    Gunicorn().run()
