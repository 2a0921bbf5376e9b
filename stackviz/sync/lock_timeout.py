"""SQLite has one writer at a time, and a write usually waits a minute for its turn."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

PAGE_SECONDS = 0.05  # what a page may spend on a write that can also be done later


@contextmanager
def lock_timeout(seconds: float) -> Iterator[None]:
    """Writes within it raise `OperationalError` if they have to wait longer."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        [usual] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
        try:
            yield
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
