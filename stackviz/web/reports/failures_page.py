"""The Failures page."""

from typing import Any

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from stackviz.accounts.access import Request, reader
from stackviz.web.board.scope import address, scope_of, whole_number
from stackviz.web.live import versioned
from stackviz.web.reports import failures
from stackviz.web.reports.page import open_stacks, pager, render_report


@reader
@require_safe
@versioned
def failures_page(request: Request, **_: str) -> HttpResponse:
    """`?cause=KEY` lists the stacks of one cause, and `?cause=generic` the unexplained ones."""
    scope, offset = scope_of(request), whole_number(request, "page")
    key = "".join(filter(str.isprintable, request.GET.get("cause", "")))
    stacks = None if scope.logins is None or scope.error else open_stacks(request.repository, scope)
    found = failures.hits(request.repository, stacks)
    only_blocking = request.GET.get("show") == "blocking"
    if only_blocking:
        found = found.filter(blocking=True)
    generic = found.filter(generic=True)

    def overview() -> dict[str, Any]:
        causes, next_offset = failures.ranked(found, offset)
        incidents, hearsay = failures.incidents(request.repository)
        return pager(request, next_offset) | {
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
        hits, next_offset = failures.listed(chosen, offset)
        return pager(request, next_offset) | {
            "hits": hits,
            "generic": key == "generic",
            "count": chosen.count(),
            "overview_url": address(request, cause=None),
        }

    return render_report(
        request, "Failures", scope, *(("cause", detail) if key else ("failures", overview))
    )
