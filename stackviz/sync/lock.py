"""One process at a time spends the token. The lock dies with its holder, even by `kill -9`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import filelock
from django.conf import settings
from django.db import connection

_ADVISORY_KEY = 0x5AC_5111C


@contextmanager
def turn(*, wait: bool) -> Iterator[bool]:
    """Yields whether this process has the turn."""
    lock = _advisory_lock if connection.vendor == "postgresql" else _file_lock
    with lock(wait) as held:
        yield held


@contextmanager
def _advisory_lock(wait: bool) -> Iterator[bool]:
    with connection.cursor() as cursor:
        function = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
        cursor.execute(f"SELECT {function}(%s)", [_ADVISORY_KEY])
        held = cursor.fetchone()[0] is not False
        try:
            yield held
        finally:
            if held:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_KEY])


@contextmanager
def _file_lock(wait: bool) -> Iterator[bool]:
    lock = filelock.FileLock(settings.HOME / "sync.lock")
    with suppress(filelock.Timeout):
        lock.acquire(blocking=wait)
    try:
        yield lock.is_locked
    finally:
        lock.release()
