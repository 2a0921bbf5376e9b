"""The Failures page. `?cause=KEY` lists one cause's stacks, and `?cause=generic` the rest."""

from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.views.decorators.http import require_safe

from stackviz.accounts.access import Request, reader
from stackviz.reports import failure_trends
from stackviz.reports.failures import failures, hits, incidents
from stackviz.stacks.models import CauseHit
from stackviz.web.board.scope import Scope, address, scope_of, whole_number
from stackviz.web.live import versioned
from stackviz.web.reports import charts
from stackviz.web.reports.page import open_stacks, pager, render_report

PAGE_SIZE = 40


def hits_in(request: Request, scope: Scope) -> QuerySet[CauseHit]:
    repository = request.repository
    return hits(repository, None if scope.logins is None else open_stacks(repository, scope))


@reader
@require_safe
@versioned
def failures_page(request: Request, **_: str) -> HttpResponse:
    scope = scope_of(request)
    found = hits_in(request, scope)
    if request.GET.get("show") == "blocking":
        found = found.filter(blocking=True)
    if key := "".join(filter(str.isprintable, request.GET.get("cause", ""))):
        context = partial(_one_cause, request, found, key)
        return render_report(request, "Failures", scope, "cause", context)
    context = partial(_overview, request, found, scope)
    return render_report(request, "Failures", scope, "failures", context)


def _overview(request: Request, found: QuerySet[CauseHit], scope: Scope) -> dict[str, Any]:
    repository = request.repository
    report = failures(repository, found, PAGE_SIZE, whole_number(request, "page"))
    return pager(request, report.next_offset) | {
        "report": report,
        "causes": [
            (cause, cause.history and charts.sparkline(cause.history.per_day))
            for cause in report.causes
        ],
        "incidents": incidents(repository),
        "incidents_from_drci": repository.incidents is None,
        "only_blocking": request.GET.get("show") == "blocking",
        "all_url": address(request, show=None),
        "blocking_url": address(request, show="blocking"),
        "cause_url": address(request, scope=scope.key) + "&cause=",
        "days": failure_trends.DAYS,
    }


def _one_cause(request: Request, found: QuerySet[CauseHit], key: str) -> dict[str, Any]:
    offset, generic = whole_number(request, "page"), key == "generic"
    chosen = found.filter(generic=True) if generic else found.filter(key=key, generic=False)
    ordered = chosen.select_related("stack").order_by("-blocking", "-pull", "key")
    count = chosen.count()
    history = failure_trends.trends(request.repository, [key]).get(key)
    return pager(request, offset + PAGE_SIZE if offset + PAGE_SIZE < count else None) | {
        "hits": [
            (hit, next(member for member in hit.stack.answer.pulls if member.number == hit.pull))
            for hit in ordered[offset : offset + PAGE_SIZE]
        ],
        "generic": generic,
        "count": count,
        "history": history,
        "sparkline": history and charts.sparkline(history.per_day),
        "days": failure_trends.DAYS,
        "overview_url": address(request, cause=None),
    }
