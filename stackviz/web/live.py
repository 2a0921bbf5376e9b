"""Open pages stay current: every few seconds, static/js/live.js requests the page's own URL again.

That needs nothing of a view. One that is costly can add `@versioned`, to answer 204 while nothing
that it shows has changed.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.utils import timezone
from django.utils.cache import patch_cache_control, patch_vary_headers
from django_htmx.http import push_url, reswap

from stackviz.accounts.access import Request
from stackviz.notify.inbox import unread_count
from stackviz.stacks.models import Repository, Stack
from stackviz.sync import focus
from stackviz.web.board.scope import repositories_of
from stackviz.web.status import heartbeat

VERSION_HEADER = "X-Page-Version"  # of the page that the browser shows now
_PRELOAD_SECONDS = 60

View = Callable[..., HttpResponse]


@dataclass(frozen=True)
class SiteStatus:
    """What the header of every page shows."""

    repositories: list[Repository]
    unread: int
    worker_warning: str

    @classmethod
    def of(cls, request: Request) -> "SiteStatus":
        if not hasattr(request, "site_status"):
            viewer = request.viewer
            warning = heartbeat.warning() if viewer.signed_in or not settings.HOSTED else ""
            status = cls(repositories_of(request), unread_count(viewer), warning)
            request.site_status = status  # type: ignore[attr-defined]
        return request.site_status  # type: ignore[attr-defined]

    @property
    def synced_at(self) -> datetime | None:
        """The age of the oldest data that is meant to be live, or else of the oldest data."""
        shown = [each for each in self.repositories if each.followed] or self.repositories
        return min(filter(None, (each.data_as_of for each in shown)), default=None)


def is_stale(repository: Repository) -> bool:
    if not repository.followed or not repository.data_as_of:
        return False
    patience = timedelta(seconds=settings.POLL_SECONDS + 60)
    return timezone.now() - repository.data_as_of > patience


def keep_fresh(request: Request, stack: Stack) -> None:
    """This stack is open: sync it often, and show its own age in the header.

    Every page is drawn anew each minute, which is often enough to keep the stack in focus.
    """
    if stack.open and stack.repository.followed:
        focus.mark([stack.pk])
        request.synced_at = stack.data_as_of  # type: ignore[attr-defined]


def is_poll(request: Request) -> bool:
    return request.htmx.trigger == "poll"


def is_preload(request: Request) -> bool:
    """The pointer rests on a link, and the browser asks for its page before the click."""
    return "HX-Preloaded" in request.headers


def page_version(request: Request) -> str:
    """Changes with whatever a page about stacks is made from."""
    status, person = SiteStatus.of(request), request.viewer.user
    inputs = [
        request.get_full_path(),
        person and (person.pk, person.version),
        [each.name for each in request.viewer.repositories()],
        [
            (each.version, each.synced_at, each.sync_error, each.sync_warning, each.sync_progress)
            for each in status.repositories
        ],
        status.unread,
        status.worker_warning,
        f"{timezone.now():%F %R}",  # waits grow, and data turns stale, with time alone
    ]
    return hashlib.blake2s(ascii(inputs).encode(), digest_size=8).hexdigest()


def versioned(view: View) -> View:
    @wraps(view)
    def wrapper(request: Request, **kwargs: Any) -> HttpResponse:
        version, shown = page_version(request), request.headers.get(VERSION_HEADER)
        if is_poll(request) and shown == version:
            return HttpResponse(status=204)
        request.page_version = version  # type: ignore[attr-defined]
        response = view(request, **kwargs)
        if is_preload(request) and shown and response.status_code == 200:
            # Only a click reuses it, and only from that same version, so it is never older.
            patch_cache_control(response, private=True, max_age=_PRELOAD_SECONDS)
            patch_vary_headers(response, [VERSION_HEADER, "HX-Boosted"])
        return response

    return wrapper


def unversion(request: Request) -> None:
    """Have the page of a versioned view drawn again at every poll after all."""
    request.page_version = ""  # type: ignore[attr-defined]


def navigation_middleware(get_response: View) -> View:
    """A form that returns to its own page, or shows its errors, keeps the URL and the scroll."""

    def middleware(request: Request) -> HttpResponse:
        response = get_response(request)
        patch_vary_headers(response, ["HX-Request"])
        same_page = request.htmx.current_url_abs_path == request.get_full_path()
        if request.htmx and (same_page or request.method == "POST"):
            push_url(reswap(response, "morph"), False)  # type: ignore[arg-type]
        return response

    return middleware
