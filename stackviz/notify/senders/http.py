"""One POST, and what its status means for the message and the channel."""

import asyncio
import re
import ssl
from collections.abc import Collection
from functools import cache
from http.client import responses

import httpx
from django.utils import timezone
from django.utils.http import parse_http_date_safe

from stackviz.notify.senders import TOO_SLOW, Gone, Rejected, SendError

TIMEOUT_SECONDS = 10  # for the whole exchange
_LONGEST_PAUSE = 6 * 3600
_HEADERS = {"User-Agent": "stackviz", "Content-Type": "application/json"}


def post(
    url: httpx.URL, body: bytes, headers: dict[str, str] | None = None, *, read_errors: bool = False
) -> httpx.Response:
    """The reply's body is read only on request, since an unknown receiver's may have no end."""
    try:
        return asyncio.run(_post(url, body, _HEADERS | (headers or {}), read_errors))
    except TimeoutError:
        raise SendError(TOO_SLOW) from None
    except httpx.HTTPError as error:
        raise SendError(f"The receiver could not be reached ({type(error).__name__}).") from None


async def _post(
    url: httpx.URL, body: bytes, headers: dict[str, str], read_errors: bool
) -> httpx.Response:
    # Async, because httpx's own timeouts start again with every byte that arrives.
    async with (
        asyncio.timeout(TIMEOUT_SECONDS),
        httpx.AsyncClient(timeout=None, verify=_certificates()) as client,
        client.stream("POST", url, content=body, headers=headers) as response,
    ):
        if read_errors and response.is_error:
            await response.aread()
        return response


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def raise_for_status(response: httpx.Response, gone: Collection[int], detail: str = "") -> None:
    """`gone` holds the statuses by which this service says that the channel no longer exists."""
    if response.is_success:
        return
    status = response.status_code
    reason = f"The receiver answered {status} {responses.get(status, '')}".strip()
    reason += f" ({detail})." if detail else "."
    if response.is_redirect:
        raise Rejected(f"{reason} Redirects are not followed: use the final URL.")
    if status in gone:
        raise Gone(reason)
    if status in (400, 413, 422):
        raise Rejected(reason)
    raise SendError(reason, min(_retry_after(response), _LONGEST_PAUSE))


def _retry_after(response: httpx.Response) -> float:
    header = response.headers.get("Retry-After", "")
    if date := parse_http_date_safe(header):
        return date - timezone.now().timestamp()
    return float(header) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header) else 0
