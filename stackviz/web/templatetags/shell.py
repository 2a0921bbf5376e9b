"""What the header and the banners of every page show."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django import template
from django.urls import reverse

from stackviz.accounts.access import Request
from stackviz.stacks.models import Repository
from stackviz.web.live import SiteStatus, is_poll, is_preload, is_stale

register = template.Library()

_SECTIONS = {
    "board": "Stacks",
    "map": "Map",
    "failures": "Failures",
    "activity": "Activity",
    "waits": "Waits",
}
_STACK_ROUTES = {"stack", "pull", "graph", "timeline"}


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
    status = SiteStatus.of(request)
    shown = status.repositories
    only = shown[0] if len(shown) == 1 else None
    return {
        "viewer": request.viewer,
        "repositories": request.viewer.repositories(),
        "place": only.name.rpartition("/") if only else ("", "", "All repositories"),
        "demo_viewer": request.viewer.login_in(only) if only and only.demo else "",
        "sections": _sections(request, only),
        "unread": status.unread,
        "synced_at": getattr(request, "synced_at", None) or status.synced_at,
        "synced_how": _synced_how(shown),
        "alerts": list(_alerts(status)),
        "url": request.get_full_path() if request.method != "POST" else "",
        "in_background": is_poll(request) or is_preload(request),
    }


def _sections(request: Request, repository: Repository | None) -> list[tuple[str, str, bool]]:
    scope = request.GET.get("scope")
    query = f"?{urlencode({'scope': scope}, safe=':')}" if scope else ""
    route = request.resolver_match and request.resolver_match.url_name
    route = "board" if route in _STACK_ROUTES else route
    if not repository:
        return [(_SECTIONS["board"], reverse("board") + query, route == "board")]
    return [
        (label, repository.url_for(name) + query, name == route)
        for name, label in _SECTIONS.items()
    ]


def _synced_how(repositories: list[Repository]) -> str:
    if any(repository.followed for repository in repositories):
        return "Synced"
    if any(repository.github_id for repository in repositories):
        return "Not followed. Last synced"
    return "Imported"


def _alerts(status: SiteStatus) -> Iterator[Alert]:
    if status.worker_warning:
        yield Alert("error", "alert", "", status.worker_warning)
    for repository in status.repositories:
        yield from _sync_alerts(repository, explained=bool(status.worker_warning))


def _sync_alerts(repository: Repository, *, explained: bool) -> Iterator[Alert]:
    name = repository.name
    if repository.demo:
        text = "Every person, pull request and failure here is invented."
        yield Alert("", "beaker", "This is the demo.", text)
    elif repository.sync_error and not repository.refused:
        yield Alert("error", "alert", f"Syncing {name} is failing.", repository.sync_error)
    elif repository.sync_progress or (repository.followed and not repository.synced_at):
        yield Alert("info", "sync", f"Syncing {name}.", repository.sync_progress or "Starting…")
    elif repository.sync_warning and (repository.behind_since or not is_stale(repository)):
        yield Alert("warning", "alert", f"{name} is synced in part.", repository.sync_warning)
    elif is_stale(repository) and not explained:
        text = (
            "What you see may be out of date. `stackviz doctor` checks the worker and the broker."
        )
        yield Alert("error", "alert", f"Syncing {name} has fallen behind.", text)
