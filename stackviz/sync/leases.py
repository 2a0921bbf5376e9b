"""Named locks that expire, so that a hung or killed process holds up no work for long."""

import os
import socket
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from stackviz.sync.models import Lease

SECONDS = 45
_RETRY_SECONDS = 0.05


class LeaseLost(Exception):
    """The lease expired, and another process has taken over the work."""


@dataclass
class HeldLease:
    name: str
    seconds: float
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    renewed_at: datetime = field(default_factory=timezone.now)

    def renew(self) -> None:
        """Call it between pieces of work. Most calls cost no query."""
        now = timezone.now()
        if abs(now - self.renewed_at).total_seconds() < self.seconds / 10:
            return
        self.renewed_at = now
        if not self._row.update(**self._columns):
            raise LeaseLost(self.name)

    @property
    def _row(self) -> QuerySet[Lease]:
        return Lease.objects.filter(name=self.name, key=self.key)

    @property
    def _columns(self) -> dict[str, object]:
        return {
            "key": self.key,
            "host": socket.gethostname()[:255],
            "pid": os.getpid(),
            "renewed_at": self.renewed_at,
            "expires_at": self.renewed_at + timedelta(seconds=self.seconds),
        }


@contextmanager
def hold(name: str, seconds: float = SECONDS, *, wait: bool = False) -> Iterator[HeldLease | None]:
    """Yields None if another holds it, unless told to wait. Losing it ends the block quietly."""
    while not (lease := _take(name, seconds)) and wait:
        time.sleep(_RETRY_SECONDS)
    try:
        yield lease
    except LeaseLost as error:
        if error.args != (name,):
            raise
    finally:
        if lease:
            lease._row.delete()


def held(names: Iterable[str]) -> set[str]:
    """Those that are taken, for which a task need not be queued."""
    return {row.name for row in Lease.objects.filter(name__in=names) if _is_live(row)}


def _take(name: str, seconds: float) -> HeldLease | None:
    lease = HeldLease(name, seconds)
    if row := Lease.objects.filter(name=name).first():
        unchanged = Lease.objects.filter(name=name, key=row.key, renewed_at=row.renewed_at)
        return lease if not _is_live(row) and unchanged.update(**lease._columns) else None
    try:
        with transaction.atomic():
            Lease.objects.create(name=name, **lease._columns)
    except IntegrityError:
        return None
    return lease


def _is_live(row: Lease) -> bool:
    # The distance counts in both directions, because a clock can be set back.
    if abs(timezone.now() - row.renewed_at) >= row.expires_at - row.renewed_at:
        return False
    return row.host != socket.gethostname() or _is_running(row.pid)


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)  # sends nothing
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
