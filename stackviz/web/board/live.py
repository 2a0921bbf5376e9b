"""Pages that keep themselves current: they poll with a stamp, and get 204 while it holds."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.utils import timezone
from django_htmx.http import trigger_client_event

from stackviz.accounts.access import Request
from stackviz.notify.inbox import unread_count
from stackviz.stacks.models import Repository
from stackviz.web.board.scope import repositories_of
from stackviz.web.status import heartbeat


@dataclass(frozen=True)
class Pulse:
    """Everything whose change redraws a page."""

    repositories: list[Repository]
    unread: int
    stopped: str  # a warning, when no worker runs

    @classmethod
    def of(cls, request: Request) -> "Pulse":
        viewer = request.viewer
        stopped = heartbeat.warning() if viewer.signed_in or not settings.HOSTED else ""
        return cls(repositories_of(request), unread_count(viewer), stopped)

    @property
    def stamp(self) -> str:
        facts = [
            (each.pk, each.version, each.sync_error, each.sync_progress, is_stale(each))
            for each in self.repositories
        ]
        state = repr((facts, self.unread, self.stopped, self.synced_at is None))
        return hashlib.blake2s(state.encode(), digest_size=8).hexdigest()

    @property
    def synced_at(self) -> datetime | None:
        """The age of the oldest data that is meant to be live, or else of the oldest data."""
        shown = [each for each in self.repositories if each.followed] or self.repositories
        return min((each.synced_at for each in shown if each.synced_at), default=None)


def is_stale(repository: Repository) -> bool:
    if not repository.followed or not repository.synced_at:
        return False
    patience = timedelta(seconds=max(5 * settings.POLL_SECONDS, 300))
    return timezone.now() - repository.synced_at > patience


def live(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Make a page poll its own address, and answer those polls cheaply."""

    @wraps(view)
    def wrapper(request: Request, **kwargs: Any) -> HttpResponse:
        if "v" in request.GET:
            pulse = Pulse.of(request)
            if request.GET["v"] == pulse.stamp:
                synced_at = pulse.synced_at and pulse.synced_at.isoformat(timespec="seconds")
                return trigger_client_event(HttpResponse(status=204), "synced", {"at": synced_at})
        request.live = True  # type: ignore[attr-defined]
        return view(request, **kwargs)

    return wrapper
