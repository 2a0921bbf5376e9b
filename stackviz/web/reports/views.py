"""The report pages. Each draws its body once for each version of the data."""

import hashlib
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_safe

from stackviz.accounts.access import Request, reader
from stackviz.errors import UserError
from stackviz.rules.answers import PullAnswer
from stackviz.stacks import queries, search
from stackviz.stacks.models import Repository, Stack
from stackviz.web.board.scope import Scope, address, scope_of, whole_number
from stackviz.web.board.stack import find_stack, stack_context
from stackviz.web.live import versioned
from stackviz.web.reports import activity, charts, drawing, failures, markdown, timeline, waits


@reader
@require_safe
@versioned
def activity_page(request: Request, **_: str) -> HttpResponse:
    scope, offset = scope_of(request), whole_number(request, "page")
    only_reverts = request.GET.get("show") == "reverts"

    def body() -> dict[str, Any]:
        found = activity.landings(request.repository, scope.logins)
        listed = found.filter(kind="reverted") if only_reverts else found
        entries, following = activity.feed(listed, offset)
        return _pager(request, following) | {
            "figures": None if offset else activity.figures(request.repository, found),
            "entries": entries,
            "only_reverts": only_reverts,
            "all_url": address(request, show=None),
            "reverts_url": address(request, show="reverts"),
        }

    return _report(request, "Activity", scope, "activity", body)


@reader
@require_safe
@versioned
def failures_page(request: Request, **_: str) -> HttpResponse:
    """`?cause=KEY` lists the stacks of one cause, and `?cause=generic` the unexplained ones."""
    scope, offset = scope_of(request), whole_number(request, "page")
    key = "".join(filter(str.isprintable, request.GET.get("cause", "")))
    stacks = None if scope.logins is None or scope.error else _stacks(request, scope)
    found = failures.hits(request.repository, stacks)
    only_blocking = request.GET.get("show") == "blocking"
    if only_blocking:
        found = found.filter(blocking=True)
    generic = found.filter(generic=True)

    def overview() -> dict[str, Any]:
        causes, following = failures.ranked(found, offset)
        incidents, hearsay = failures.incidents(request.repository)
        return _pager(request, following) | {
            "causes": causes,
            "incidents": incidents,
            "hearsay": hearsay,
            "only_blocking": only_blocking,
            "all_url": address(request, show=None),
            "blocking_url": address(request, show="blocking"),
            "cause_url": address(request, scope=scope.key) + "&cause=",
            "generic_stacks": generic.values("stack").distinct().count(),
        }

    def detail() -> dict[str, Any]:
        chosen = generic if key == "generic" else found.filter(key=key, generic=False)
        hits, following = failures.listed(chosen, offset)
        return _pager(request, following) | {
            "hits": hits,
            "generic": key == "generic",
            "count": chosen.count(),
            "overview_url": address(request, cause=None),
        }

    return _report(
        request, "Failures", scope, *(("cause", detail) if key else ("failures", overview))
    )


@reader
@require_safe
@versioned
def waits_page(request: Request, **_: str) -> HttpResponse:
    scope = scope_of(request)

    def body() -> dict[str, Any]:
        stacks = waits.waiting(_stacks(request, scope))
        return {
            "places": waits.places(stacks),
            "bands": charts.BANDS,
            "blocked": waits.longest(stacks, blocked=True),
            "others": waits.longest(stacks, blocked=False),
        }

    return _report(request, "Waits", scope, "waits", body)


@reader
@require_safe
def team_markdown(request: Request, **_: str) -> HttpResponse:
    scope, text = scope_of(request), request.GET.get("q", "")
    try:
        stacks = _stacks(request, scope, text)
    except UserError as error:
        return HttpResponse(f"{error}\n", status=400, content_type="text/plain; charset=utf-8")
    whose = {"all": "", "mine": scope.me}.get(scope.key, scope.label)
    heading = ", ".join(filter(None, [request.repository.name, whose, text.strip()]))
    return _markdown(markdown.team_status(heading, stacks.iterator(), _public_pull_url(request)))


@reader
@require_safe
def stack_markdown(request: Request, stack_id: int, **_: str) -> HttpResponse:
    stack = find_stack(request, stack_id)
    return _markdown(markdown.stack_status(stack, _public_pull_url(request)))


@reader
@require_safe
@versioned
def graph_page(request: Request, stack_id: int, **_: str) -> HttpResponse:
    stack = find_stack(request, stack_id)

    def draw() -> str:
        return drawing.inline(_dot(stack, _own_pull_url(stack.repository)), stack.answer)

    return _stack_view(request, stack, "graph", draw)


@reader
@require_safe
def graph_file(request: Request, stack_id: int, extension: str, **_: str) -> HttpResponse:
    stack = find_stack(request, stack_id)
    source = _dot(stack, _public_pull_url(request))
    if extension == "svg":
        response = HttpResponse(drawing.svg(source), content_type="image/svg+xml")
    else:
        response = HttpResponse(source, content_type="text/vnd.graphviz; charset=utf-8")
    name = f"stack-{stack.pk}.{extension}"
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


@reader
@require_safe
@versioned
def timeline_page(request: Request, stack_id: int, **_: str) -> HttpResponse:
    stack = find_stack(request, stack_id)

    def draw() -> str:
        lanes = timeline.timeline(stack.answer, _pulls(stack))
        return render_to_string("reports/lanes.html", {"timeline": lanes})

    return _stack_view(request, stack, "timeline", draw)


def _report(
    request: Request, title: str, scope: Scope, template: str, body: Callable[[], dict[str, Any]]
) -> HttpResponse:
    repository = request.repository
    shared = {"repository": repository, "scope": scope}

    def draw() -> str:
        return render_to_string(f"reports/{template}.html", shared | body())

    subject = (
        repository.pk,
        address(request),
        whole_number(request, "page"),
        scope.key,
        scope.label,
        scope.logins,
    )
    # Waits grow, and weeks turn, without a new version.
    version = repository.version, f"{timezone.now():%F %R}"
    html = "" if scope.error else _drawn(subject, version, draw)
    return render(request, "reports/report.html", shared | {"title": title, "body": html})


def _stack_view(request: Request, stack: Stack, view: str, draw: Callable[[], str]) -> HttpResponse:
    html = _drawn((view, stack.pk, stack.repository.name), stack.version, draw)
    context = stack_context(request, stack) | {"body": html}
    return render(request, f"reports/{view}.html", context)


def _drawn(subject: object, version: object, draw: Callable[[], str]) -> str:
    """A new version replaces the old one, so a busy repository does not fill the cache."""
    key = f"report:{hashlib.blake2s(ascii(subject).encode()).hexdigest()}"
    cached_version, html = cache.get(key, (None, ""))
    if cached_version != version:
        html = draw()
        cache.set(key, (version, html))
    return mark_safe(html)


def _stacks(request: Request, scope: Scope, text: str = "") -> QuerySet[Stack]:
    query = scope.parse(text)
    if scope.logins is not None:
        query = query.narrowed("author", scope.logins)
    return search.stacks([request.repository], query)


def _pager(request: Request, following: int | None) -> dict[str, Any]:
    return {
        "first_url": address(request) if whole_number(request, "page") else None,
        "next_url": address(request, page=following) if following else None,
    }


def _pulls(stack: Stack) -> dict[int, PullAnswer]:
    numbers = [member.number for member in stack.answer.pulls]
    return {
        row.number: row.answer
        for row in queries.answered_pulls(stack.repository).filter(number__in=numbers)
    }


def _dot(stack: Stack, pull_url: str) -> str:
    trunk = stack.repository.default_branch or "trunk"
    return drawing.dot(stack.answer, _pulls(stack).values(), trunk, pull_url)


def _own_pull_url(repository: Repository) -> str:
    """A PR's URL without its number."""
    return repository.url_for("pull", 0).removesuffix("0")


def _public_pull_url(request: Request) -> str:
    """What leaves the app links to GitHub, which all its readers can reach. The demo cannot."""
    path = _own_pull_url(request.repository)
    if request.repository.demo:
        return request.build_absolute_uri(path)
    return f"{settings.GITHUB_WEB_URL}{path}"


def _markdown(text: str) -> HttpResponse:
    return HttpResponse(text, content_type="text/markdown; charset=utf-8")
