"""What the header and the banners of every page show."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django import template

from stackviz.accounts.access import Request
from stackviz.stacks.models import Repository
from stackviz.web.board.live import Pulse, is_stale

register = template.Library()

_REPORTS = {"Failures": "failures", "Activity": "activity", "Waits": "waits"}


class Alert(NamedTuple):
    level: str
    icon: str
    heading: str
    text: str


@register.simple_tag(takes_context=True)
def shell(context: template.Context) -> dict[str, Any]:
    request = context.get("request")
    if request is None or not hasattr(request, "viewer"):
        return {}  # an error page, drawn before or without the middleware
    pulse = Pulse.of(request)
    shown = pulse.repositories
    only = shown[0] if len(shown) == 1 else None
    live = getattr(request, "live", False)
    return {
        "viewer": request.viewer,
        "repositories": request.viewer.repositories(),
        "place": only.name if only else "All repositories",
        "sections": _sections(request, only),
        "unread": pulse.unread,
        "synced_at": pulse.synced_at,
        "synced_how": _synced_how(shown),
        "alerts": list(_alerts(pulse)),
        "live": live,
        "poll_url": _poll_url(request, pulse.stamp) if live or shown else None,
    }


def _sections(request: Request, repository: Repository | None) -> list[tuple[str, str, bool]]:
    root = f"/{repository.name}/" if repository else "/"
    scope = request.GET.get("scope")
    suffix = f"?{urlencode({'scope': scope}, safe=':')}" if scope else ""
    reports = [
        (label, root + page + suffix, request.path.lower() == (root + page).lower())
        for label, page in (_REPORTS.items() if repository else ())
    ]
    elsewhere = request.path.startswith("/-/") or any(current for _, _, current in reports)
    return [("Stacks", root + suffix, not elsewhere), *reports]


def _synced_how(repositories: list[Repository]) -> str:
    if any(repository.followed for repository in repositories):
        return "Synced"
    return "Invented" if any(repository.demo for repository in repositories) else "Imported"


def _alerts(pulse: Pulse) -> Iterator[Alert]:
    if pulse.stopped:
        yield Alert("error", "alert", "", pulse.stopped)
    for repository in pulse.repositories:
        yield from _sync_alerts(repository, explained=bool(pulse.stopped))


def _sync_alerts(repository: Repository, *, explained: bool) -> Iterator[Alert]:
    name = repository.name
    if repository.demo:
        text = "Every person, pull request and failure here is invented."
        yield Alert("", "beaker", "This is the demo.", text)
    elif repository.sync_error and not repository.refused:
        yield Alert("error", "alert", f"Syncing {name} is failing.", repository.sync_error)
    elif repository.sync_progress or (repository.followed and not repository.synced_at):
        yield Alert("info", "sync", f"Syncing {name}.", repository.sync_progress or "Starting…")
    elif is_stale(repository) and not explained:
        text = (
            "What you see may be out of date. `stackviz doctor` checks the worker and the broker."
        )
        yield Alert("error", "alert", f"Syncing {name} has fallen behind.", text)


def _poll_url(request: Request, stamp: str) -> str:
    if getattr(request, "live", False):
        parameters = request.GET.copy()
        parameters["v"] = stamp
        return f"{request.path}?{parameters.urlencode()}"
    root = request.repository.name if hasattr(request, "repository") else "-"
    return f"/{root}/header?v={stamp}"
