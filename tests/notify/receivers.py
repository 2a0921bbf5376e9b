"""An HTTP receiver and a mail server on loopback."""

import email
import email.policy
import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.processes import free_port


@dataclass
class Post:
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Receiver(ThreadingHTTPServer):
    """Answers from `answers`, each (status, headers[, body]), then with 200. Waits for `gate`."""

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.posts = []
        self.answers = []
        self.drips = False  # whether the headers come byte by byte, without end
        self.hung_up = threading.Event()
        self.gate = threading.Event()
        self.gate.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.drips = False
        self.gate.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        self.hung_up.set()

    def answer(self, post):
        return self.answers.pop(0) if self.answers else (200, {})

    def values(self, key):
        return [post.json[key] for post in self.posts]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        post = Post(self.path, dict(self.headers), body)
        self.server.posts.append(post)
        self.server.gate.wait()
        if self.server.drips:
            self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while self.server.drips:
            self.wfile.write(b".")
            time.sleep(0.02)
        status, headers, *text = self.server.answer(post)
        reply = "".join(text).encode()
        self.send_response(status)
        for name, value in {"Content-Length": str(len(reply)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *args):
        pass


class MailServer:
    """`options` go to aiosmtpd, for TLS and sign-in."""

    def __init__(self, **options):
        self.port = free_port()
        self.mails = []
        self.answers = {}  # by command: MAIL, RCPT or DATA
        self._controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="localhost", **options
        )

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *error):
        self._controller.stop()

    async def handle_MAIL(self, server, session, envelope, address, options):
        envelope.mail_from = address
        return self.answers.get("MAIL", "250 OK")

    async def handle_RCPT(self, server, session, envelope, address, options):
        envelope.rcpt_tos.append(address)
        return self.answers.get("RCPT", "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if "DATA" in self.answers:
            return self.answers["DATA"]
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"
