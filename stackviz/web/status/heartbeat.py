"""Whether background work runs. A recent heartbeat proves beat, the broker and a worker at once."""

import os
import socket
from datetime import datetime, timedelta

from django.core.cache import cache
from django.db.models import Max
from django.utils import timezone

from stackviz.stacks.models import Repository
from stackviz.web.status.models import Heartbeat

STALE_AFTER = timedelta(seconds=30)
STOPPED = (
    "Syncing and notifications have stopped: the worker, beat or the broker is not running. "
    "Run `stackviz doctor` on the server."
)


def record() -> None:
    now = timezone.now()
    worker = f"{socket.gethostname()}:{os.getpid()}"
    if not Heartbeat.objects.filter(worker=worker).update(at=now):
        Heartbeat.objects.get_or_create(worker=worker, defaults={"at": now})
        Heartbeat.objects.filter(at__lt=now - timedelta(days=1)).delete()


def expect() -> None:
    """Give a worker that was just started its time, before the pages raise the alarm."""
    Heartbeat.objects.update_or_create(worker="", defaults={"at": timezone.now()})


def _latest() -> datetime | None:
    return Heartbeat.objects.aggregate(at=Max("at"))["at"]


def live_workers() -> list[Heartbeat]:
    recent = Heartbeat.objects.filter(at__gt=timezone.now() - STALE_AFTER)
    return list(recent.exclude(worker="").order_by("worker"))


def warning() -> str:
    """One line for every page while background work has stopped, else ""."""
    return cache.get_or_set("heartbeat", lambda: STOPPED if _stopped() else "", timeout=2) or ""


def _stopped() -> bool:
    if at := _latest():
        return timezone.now() - at > STALE_AFTER
    return Repository.objects.filter(followed=True).exists()
