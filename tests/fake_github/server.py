"""The fake's HTTP side: tokens, rate limits, faults and the REST routes."""

import json
import random
import re
import threading
import time
from collections import Counter, deque
from contextlib import suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.fake_github import execution, refusals, subjects
from tests.fake_github.graph import refusal
from tests.fake_github.messages import Reply, Request
from tests.fake_github.repository import FakeRepository

FAULTS = ["502", "500", "timeout", "drop", "primary", "secondary", "partial", "too_big", "no_data"]


class FakeGitHub:
    """`faults` is consumed one entry a request: one of FAULTS, a Reply, None or a function."""

    def __init__(self):
        self.token, self.viewer = "test-token", "ann"
        self.repos, self.former_names, self.teams = [], {}, {}
        self.requests, self.faults = [], deque()
        self._query_faults = {}
        self.points_left, self.reset_at = 5000, int(time.time()) + 3600
        self.max_nodes = 500_000  # a bigger query gets a 502
        self.may_read_checks = True
        self.broken_fields = set()  # these always fail
        self.refused = {}  # the name of a query, fragment or field: one of refusals.WAYS
        self.delay = None  # a function that gives the seconds that a request takes
        self.timeout_seconds = 0.5
        self.lock = threading.RLock()  # hold it to make several changes at once
        self._routes, self._memos, self._random = [], {}, random.Random(1)
        self.route("POST", r"(?:/api)?/graphql", self._graphql, token=True)
        for routes in subjects.each("ROUTES"):
            for (method, pattern), handler in routes.items():
                self.route(method, pattern, partial(handler, self), token=True)
        self.route("GET", r"/repositories/(\d+)", self._by_id, token=True)
        self.route("GET", r"/storage/(.+)/(\d+)", self._log)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def repo(self, name):
        if not self.find(name):
            self.repos.append(FakeRepository(name))
        return self.find(name)

    def find(self, name):
        present = {repo.name.lower(): repo for repo in self.repos}
        return present.get(name.lower()) or self.former_names.get(name.lower())

    def rename(self, repo, name):
        self.former_names[repo.name.lower()], repo.name = repo, name

    def route(self, method, pattern, handler, token=False):
        """`handler(request, *groups)` returns a Reply, or JSON's value. The last route wins."""
        self._routes.insert(0, (method, re.compile(pattern), handler, token))

    def fail_next(self, query_name, *faults):
        """Like `faults`, for the next requests with this query."""
        self._query_faults[query_name] = deque(faults)

    def memo(self, key, compute):
        if key not in self._memos:
            self._memos[key] = compute()
        return self._memos[key]

    @property
    def points(self):
        return sum(request.points for request in self.requests)

    @property
    def rest_requests(self):
        return sum(r.method == "GET" and not r.path.startswith("/storage/") for r in self.requests)

    @property
    def spending(self):
        """Points by the name of the query."""
        spent = Counter()
        for request in self.requests:
            spent[request.operation] += request.points
        return dict((+spent).most_common())

    @property
    def operations(self):
        return [request.operation or request.path for request in self.requests]

    def answer(self, request):
        """Returns None to drop the connection."""
        self.requests.append(request)
        name = re.search(rb'"query (\w+)', request.body)
        faults = self._query_faults.get(name and name[1].decode()) or self.faults
        fault = faults.popleft() if faults else None
        if callable(fault):
            fault = fault()
        if fault == "timeout":
            time.sleep(self.timeout_seconds)
        if fault in ("timeout", "drop"):
            return None
        with self.lock:
            self._fault = fault
            reply = self._faulty(request, fault) or self._dispatch(request)
        if self.delay:
            time.sleep(self.delay(request))
        return reply

    def _faulty(self, request, fault):
        if isinstance(fault, Reply):
            return fault
        if fault in ("502", "500"):
            return Reply(b"<html>Unicorn!</html>", int(fault))
        if fault == "secondary":
            message = {"message": "You have exceeded a secondary rate limit."}
            return Reply(message, 403, {"Retry-After": "0"})
        if fault == "primary":
            headers = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time())}
            error = {"type": "RATE_LIMITED", "message": "API rate limit exceeded for user ID 1."}
            graphql = request.path.endswith("/graphql")
            return (
                Reply({"errors": [error]}, 200, headers) if graphql else Reply(error, 403, headers)
            )
        return None

    def _dispatch(self, request):
        for method, pattern, handler, needs_token in self._routes:
            match = pattern.fullmatch(request.path.removeprefix("/api/v3"))
            if match and method == request.method:
                if needs_token and request.token != self.token:
                    return Reply({"message": "Bad credentials"}, 401)
                reply = handler(request, *match.groups())
                return reply if isinstance(reply, Reply) else Reply(reply)
        return _NOT_FOUND

    def _graphql(self, request):
        body = json.loads(request.body)
        document, variables = execution.parse(body["query"]), body.get("variables") or {}
        request.operation = document.definitions[0].name.value
        request.points, nodes = execution.price(document, variables)
        self.points_left -= request.points
        if nodes > self.max_nodes:
            return Reply({"message": "We couldn't respond to your request in time."}, 502)
        headers = {"X-RateLimit-Limit": 5000, "X-RateLimit-Reset": self.reset_at}
        headers |= {"X-RateLimit-Remaining": max(0, self.points_left), "X-OAuth-Scopes": "repo"}
        if self._fault == "no_data":
            error = {"message": "Something went wrong while executing your query."}
            return Reply({"data": None, "errors": [error]}, 200, headers)
        refused = refusals.refused_fields(document, self.refused)
        if reply := refusals.of_the_whole_query(refused, headers):
            return reply
        spoil = (
            partial(self._spoil, refused) if self._fault or self.broken_fields or refused else None
        )
        return Reply(execution.execute(self, document, variables, spoil), 200, headers)

    def _spoil(self, refused, info):
        if error := refusals.of_a_field(refused, info):
            return error
        if info.field_name in self.broken_fields:
            return refusal("INTERNAL", f"{info.field_name} is not available")
        if self._fault and self._random.random() < 0.02:
            kind = "RESOURCE_LIMITS_EXCEEDED" if self._fault == "too_big" else "INTERNAL"
            return refusal(kind, "This part could not be loaded.")
        return None

    def _log(self, request, name, job):
        start = int(request.headers.get("Range", "0").removeprefix("bytes=").removesuffix("-"))
        return Reply(self.find(name).logs[int(job)].encode()[start:], 206 if start else 200)

    def _by_id(self, request, key):
        names = [repo.name for repo in self.repos if repo.id == int(key)]
        return {"full_name": names[0]} if names else _NOT_FOUND


_NOT_FOUND = Reply({"message": "Not Found"}, 404)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # a client may be killed, or stop reading a long log
            super().handle()

    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(address.query))
        reply = self.server.github.answer(
            Request(self.command, address.path, query, self.headers, body)
        )
        if reply is None:
            self.close_connection = True
            return
        raw = isinstance(reply.body, bytes)
        content = reply.body if raw else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        kind = "text/plain" if raw else "application/json"
        headers = {"Content-Type": kind, "Content-Length": len(content), **reply.headers}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PATCH = do_GET

    def log_message(self, *args):
        pass
