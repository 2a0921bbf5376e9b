"""The stand-up, as a page and as Markdown, and one stack's status as Markdown."""

from typing import Any

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from stackviz.accounts.access import Request, reader
from stackviz.errors import UserError
from stackviz.reports import markdown
from stackviz.reports.coverage import coverage_of
from stackviz.reports.standup import Standup, parse_since, standup
from stackviz.web.board.scope import Scope, address, scope_of
from stackviz.web.board.stack import find_stack
from stackviz.web.live import versioned
from stackviz.web.reports.page import public_pull_url, render_report

_PERIODS = {"": "Last working day", "7d": "7 days", "14d": "14 days"}
_STACKS_SHOWN = 100  # the most recently active
_PEOPLE_SHOWN = 30
_ITEMS_SHOWN = 15  # of each person
_TONES = {"stuck": "blocked"}


def requested_standup(request: Request, scope: Scope, most_stacks: int | None = None) -> Standup:
    query = scope.parse(request.GET.get("q", ""))
    since = parse_since(request.GET.get("since", ""))
    return standup(request.repository, since, scope.logins, query, most_stacks=most_stacks)


@reader
@require_safe
@versioned
def standup_page(request: Request, **_: str) -> HttpResponse:
    scope, repository = scope_of(request), request.repository
    chosen = request.GET.get("since", "")

    def context() -> dict[str, Any]:
        periods = [
            (label, address(request, since=key), key == chosen) for key, label in _PERIODS.items()
        ]
        try:
            report = requested_standup(request, scope, _STACKS_SHOWN)
        except UserError as error:
            return {"periods": periods, "error": str(error)}
        return {
            "periods": periods,
            "report": report,
            "people": [
                (
                    person.login,
                    [(_TONES.get(i.status, i.status), i) for i in person.items[:_ITEMS_SHOWN]],
                    max(len(person.items) - _ITEMS_SHOWN, 0),
                )
                for person in report.people[:_PEOPLE_SHOWN]
            ],
            "more_people": len(report.people) > _PEOPLE_SHOWN,
            "markdown_url": f"{repository.url_for('team-markdown')}?{request.GET.urlencode()}",
        }

    version = repository.synced_at, coverage_of(repository).loading
    return render_report(request, "Stand-up", scope, "standup", context, version)


@reader
@require_safe
def team_markdown(request: Request, **_: str) -> HttpResponse:
    scope = scope_of(request)
    try:
        report = requested_standup(request, scope)
    except UserError as error:
        return HttpResponse(f"{error}\n", status=400, content_type="text/plain; charset=utf-8")
    whose = "" if scope.key == "all" else scope.user or scope.label
    heading = ", ".join(filter(None, [report.repo, whose, request.GET.get("q", "").strip()]))
    return _markdown(markdown.standup_markdown(report, heading, public_pull_url(request)))


@reader
@require_safe
def stack_markdown(request: Request, stack_id: int, **_: str) -> HttpResponse:
    stack = find_stack(request, stack_id)
    return _markdown(markdown.stack_markdown(stack, public_pull_url(request)))


def _markdown(text: str) -> HttpResponse:
    return HttpResponse(text, content_type="text/markdown; charset=utf-8")
