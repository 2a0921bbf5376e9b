"""Turning the network's faults into errors that users can be shown."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import httpx

from stackviz.sources.github.errors import Overloaded, Unavailable, Unreachable


@contextmanager
def network_errors() -> Iterator[None]:
    """httpx's own messages can quote a header or a signed address, so none is passed on."""
    try:
        yield
    except httpx.ReadTimeout:
        raise Overloaded("GitHub took too long to answer. Try again in a few minutes.") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        kind = Unreachable if isinstance(error, httpx.ConnectError) else Unavailable
        raise kind(
            f"GitHub cannot be reached ({type(error).__name__}). "
            "Check the network and GITHUB_API_URL."
        ) from None


class TimedStream(httpx.SyncByteStream):
    """httpx limits the wait for each piece of a body, so one that drips would never end."""

    def __init__(
        self, stream: httpx.SyncByteStream, seconds: float, on_progress: Callable[[], None]
    ) -> None:
        self._stream, self._on_progress = stream, on_progress
        self._deadline = time.monotonic() + seconds

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._stream:
            if time.monotonic() > self._deadline:
                raise httpx.ReadTimeout("The body took too long.")
            self._on_progress()
            yield chunk

    def close(self) -> None:
        self._stream.close()
