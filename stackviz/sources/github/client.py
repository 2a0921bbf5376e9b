"""One token's connection to GitHub: requests, retries and rate limits."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, timedelta
from email.utils import parsedate_to_datetime
from functools import cache
from itertools import count
from typing import Any, Self, TypeVar

import httpx
from django.conf import settings
from django.utils import timezone

from stackviz import __version__
from stackviz.formats.text import storable_json
from stackviz.sources.github import credentials
from stackviz.sources.github.answer import Answer, Json, dig
from stackviz.sources.github.document import Document
from stackviz.sources.github.errors import (
    Forbidden,
    GitHubError,
    Overloaded,
    RateLimited,
    Refused,
    Rejected,
    Unauthorized,
    Unavailable,
    Unreachable,
    Unreadable,
)
from stackviz.sources.github.network import TimedStream, network_errors
from stackviz.sources.github.rate_limits import Allowance, Budget
from stackviz.sources.github.reads import Query

T = TypeVar("T")

TIMEOUT_SECONDS = 15  # GitHub itself gives up after 10
FIRST_RETRY_SECONDS = 0.05
DOWNLOAD_SECONDS = 120
HANG_SECONDS = 12
_FIRST_CONTACT_ATTEMPTS = 5
_REJECTED_ATTEMPTS, _REJECTED_PAUSES = 3, 10
_TOKEN_SECONDS = 50 * 60  # an App's lasts an hour
_certificates = cache(httpx.create_ssl_context)  # slow to load


class Client:
    """Tries a request `attempts` times, and sits out rate limits of up to `patience` seconds."""

    def __init__(
        self,
        *,
        attempts: int = 5,
        patience: float = 3,
        on_wait: Callable[[str], None] = lambda message: None,
        budget: Budget | None = None,
    ) -> None:
        self.attempts = attempts
        self.budget = budget or Budget()
        self.requests = 0
        self.scopes: str | None = None  # a classic token's, once GitHub has answered
        self.forget_hooks()
        self._patience = timedelta(seconds=patience)
        self._on_wait = on_wait
        self._strikes = 0
        self._answered = False
        self._token = ""
        self._token_until = 0.0  # by the monotonic clock
        self._http = httpx.Client(
            headers={"User-Agent": f"stackviz/{__version__}"},
            timeout=TIMEOUT_SECONDS,
            verify=_certificates(),
            event_hooks={"response": [self._limit_time]},
        )

    def forget_hooks(self) -> None:
        self.before_request: Callable[[], None] = lambda: None
        self.keep_alive: Callable[[], None] = lambda: None  # called while requests make progress
        self.on_hang: Callable[[GitHubError], None] = lambda error: None  # before it gives up

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._http.close()

    def graphql(self, query: Query, **variables: Any) -> Answer:
        """For a query that is about no repository. `Remote` asks the others."""
        text = Document(query, query.fields).text
        return self.persist(lambda: self.graphql_once(text, variables))

    def rest(self, path: str, **params: Any) -> Any:
        url = settings.GITHUB_API_URL + path
        return self.persist(lambda: _decode(self._send("core", "GET", url, params=params)))

    def persist(self, request: Callable[[], T], attempts: int | None = None) -> T:
        """Repeat a request through passing faults and short rate limits."""
        began = time.monotonic()
        for attempt in count(1):
            try:
                return request()
            except RateLimited as error:
                self._wait_out(error, attempt)
            except (Unavailable, Rejected) as error:
                if attempt >= min(self._attempts_for(error), attempts or self.attempts):
                    raise
                if time.monotonic() - began > HANG_SECONDS:
                    self.on_hang(error)
                slower = _REJECTED_PAUSES if isinstance(error, Rejected) else 1
                time.sleep(FIRST_RETRY_SECONDS * slower * 2 ** (attempt - 1))
        raise AssertionError

    def _attempts_for(self, error: GitHubError) -> int:
        if isinstance(error, Rejected):  # GitHub sends a stray 401 now and then
            return min(self.attempts, _REJECTED_ATTEMPTS)
        # An address that has never answered is more likely wrong than down.
        wrong = isinstance(error, Unreachable) and not self._answered
        return min(self.attempts, _FIRST_CONTACT_ATTEMPTS) if wrong else self.attempts

    def _wait_out(self, error: RateLimited, attempt: int) -> None:
        wait = error.until - timezone.now()
        if wait > self._patience or attempt >= self.attempts:
            if not settings.GITHUB_APP_ID:
                self._token_until = 0  # the user may sign `gh` in as someone else
            raise error
        self._on_wait(str(error))
        time.sleep(max(0, wait.total_seconds()))
        self.budget.resume(error)

    def graphql_once(self, query: str, variables: Json) -> Answer:
        body = {"query": query, "variables": {k: v for k, v in variables.items() if v is not None}}
        response = self._send("graphql", "POST", settings.GITHUB_GRAPHQL_URL, json=body)
        reply = _decode(response)
        date = response.headers.get("date")
        has_data = bool(dig(reply, "data"))
        answer = Answer(
            dig(reply, "data") or {},
            dig(reply, "errors") or [],
            parsedate_to_datetime(date).replace(tzinfo=UTC) if date else None,
        )
        for error in answer.errors:
            words = f"{error.get('type')} {error.get('message')}".lower()
            if words.startswith("rate_limit") or "rate limit" in words:
                raise self._limited(response, "graphql", primary="secondary" not in words)
        self._strikes = 0
        if has_data:
            return answer
        message = str(dig(answer.errors, 0, "message") or "")
        if answer.too_big or not message or "went wrong" in message or "in time" in message:
            raise Overloaded("GitHub could not finish a query. Try again in a few minutes.")
        raise Refused(f"GitHub refused a query: {self.quote(message)}", answer.errors)

    @contextmanager
    def download(self, path: str, start: int = 0) -> Iterator[httpx.Response]:
        """Stream a file from byte `start`. The address that GitHub redirects to gets no token."""
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
        url = settings.GITHUB_API_URL + path
        with network_errors(), ExitStack() as responses:
            response = self._send("core", "GET", url, stream=True, headers=headers)
            responses.callback(response.close)
            if request := response.next_request:
                request.headers.pop("Authorization", None)
                response = self._http.send(request, stream=True, follow_redirects=True)
                responses.callback(response.close)
            if not response.is_success:
                kind = Unavailable if response.is_server_error else Unreadable
                raise kind(f"A download from GitHub ended with HTTP {response.status_code}.")
            yield response

    def quote(self, message: str) -> str:
        """GitHub's own words, as one short line."""
        line = " ".join(message.replace(self._token, "[token]").split())[:200]
        return "".join(filter(str.isprintable, line))

    def _send(
        self, resource: str, method: str, url: str, stream: bool = False, **options: Any
    ) -> httpx.Response:
        self.before_request()
        self.keep_alive()
        with network_errors():
            token = self._current_token()
            self.budget.before_request(credentials.identity(token), resource)
            self.requests += 1
            request = self._http.build_request(method, url, **options)
            request.headers["Authorization"] = f"Bearer {token}"
            began, allowance = time.monotonic(), None
            try:
                # httpx drops the token from a redirect that leaves the host and port.
                response = self._http.send(request, stream=True, follow_redirects=not stream)
                first = (response.history or [response])[0]
                self._answered, allowance = True, Allowance.of(first)
                self.scopes = first.headers.get("x-oauth-scopes", self.scopes)
            finally:
                self.budget.after_request(resource, allowance, time.monotonic() - began)
            if stream and not response.is_error:
                return response
            with closing(response):
                response.read()
        self._raise_for_status(response, resource)
        return response

    def _limit_time(self, response: httpx.Response) -> None:
        assert isinstance(response.stream, httpx.SyncByteStream)
        seconds = TIMEOUT_SECONDS if response.request.method == "POST" else DOWNLOAD_SECONDS
        response.stream = TimedStream(response.stream, seconds, lambda: self.keep_alive())

    def _current_token(self) -> str:
        if time.monotonic() >= self._token_until:
            as_app = settings.GITHUB_APP_ID
            self._token = self._trade_app_token() if as_app else credentials.user_token()
            self._token_until = time.monotonic() + _TOKEN_SECONDS
        return self._token

    def _trade_app_token(self) -> str:
        self._token = credentials.app_token()
        path = f"/app/installations/{settings.GITHUB_APP_INSTALLATION_ID}/access_tokens"
        headers = {"Authorization": f"Bearer {self._token}"}
        response = self._http.post(settings.GITHUB_API_URL + path, headers=headers)
        if response.status_code == 404:
            raise credentials.rejected()
        self._raise_for_status(response, "core")
        return str(dig(_decode(response), "token"))

    def _raise_for_status(self, response: httpx.Response, resource: str) -> None:
        status = response.status_code
        if response.is_success:
            return
        if status == 401:
            self._token_until = 0  # the user may sign `gh` in again
            raise credentials.rejected()
        if status in (502, 504):
            raise Overloaded(
                f"GitHub is not answering (HTTP {status}). Try again in a few minutes."
            )
        if status >= 500:
            raise Unavailable(f"GitHub is failing (HTTP {status}). Try again in a few minutes.")
        text = response.text.lower()
        exhausted = response.headers.get("x-ratelimit-remaining") == "0"
        limited = exhausted or "retry-after" in response.headers or "rate limit" in text
        if status == 429 or (status == 403 and limited):
            raise self._limited(response, resource, primary=exhausted)
        if resource == "core" and status in (403, 404, 410):
            kind = Forbidden if status == 403 else Unreadable
            raise kind(f"GitHub answered HTTP {status}. Check the token's rights.")
        raise GitHubError(
            f"GitHub answered HTTP {status}. "
            "Check GITHUB_API_URL, GITHUB_GRAPHQL_URL and the token's rights."
        )

    def _limited(self, response: httpx.Response, resource: str, *, primary: bool) -> RateLimited:
        now = timezone.now()
        retry_after = response.headers.get("retry-after", "")
        allowance = self.budget.allowances.get(resource)
        if retry_after.isdecimal():
            until = now + timedelta(seconds=int(retry_after))
        elif allowance and (primary or allowance.left == 0):
            until = max(allowance.reset_at, now) + timedelta(seconds=1)
        else:
            until = now + timedelta(minutes=2 ** min(self._strikes, 5))
            self._strikes += 1
        cause = "GitHub's rate limit was reached."
        error = RateLimited(cause, until, rest_only=primary and resource == "core")
        self.budget.pause(error)
        return error


@contextmanager
def optional() -> Iterator[None]:
    """Do without what GitHub will not give. Only what stops all syncing gets through."""
    try:
        yield
    except (RateLimited, Unauthorized):
        raise
    except GitHubError:
        pass


def _decode(response: httpx.Response) -> Any:
    try:
        return json.loads(storable_json(response.text))
    except ValueError:
        raise Unavailable("GitHub's answer is not JSON. Check GITHUB_API_URL.") from None
