"""Keeps web threads from piling up behind a database lock that is not being released."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LOOK_EVERY_SECONDS = 0.1


class Gate:
    """Lets one thread through at a time. The others wait only while the queue moves."""

    def __init__(self, patience_seconds: float) -> None:
        self.patience_seconds = patience_seconds
        self._lock = threading.Lock()
        self._entered_at: float | None = None

    @contextmanager
    def enter(self) -> Iterator[None]:
        """Raises TimeoutError when the thread inside has been there for too long."""
        while not self._lock.acquire(timeout=_LOOK_EVERY_SECONDS):
            entered_at = self._entered_at
            if entered_at and time.monotonic() - entered_at > self.patience_seconds:
                raise TimeoutError
        self._entered_at = time.monotonic()
        try:
            yield
        finally:
            self._entered_at = None
            self._lock.release()
