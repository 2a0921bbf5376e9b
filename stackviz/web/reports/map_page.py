"""The Map page: the trunk, and the stacks that grow from it."""

from typing import Any

from django.http import HttpResponse
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_safe

from stackviz.accounts.access import Request, reader
from stackviz.reports.trunk_map import CONCERNS, MOST_STACKS, OLD_AFTER, trunk_map
from stackviz.rules import words
from stackviz.web.board.scope import address, scope_of
from stackviz.web.board.steps import next_step
from stackviz.web.live import versioned
from stackviz.web.reports import map_drawing
from stackviz.web.reports.page import open_stacks, own_pull_url, render_report

_TABS = {
    "": ("stack", "Open stacks"),
    "failing": ("x-circle", "On a failing base"),
    "old": ("history", f"On a base over {OLD_AFTER.days} days old"),
    "stranded": ("undo", "Stranded by a revert"),
}


@reader
@require_safe
@versioned
def map_page(request: Request, **_: str) -> HttpResponse:
    repository, scope = request.repository, scope_of(request)
    concern = request.GET.get("show", "") if request.GET.get("show") in CONCERNS else ""

    def context() -> dict[str, Any]:
        found = trunk_map(repository, open_stacks(repository, scope), scope.logins, concern)
        rows = map_drawing.rows_of(found.stops) if found.counts.get(concern) else []
        return {
            "map": found,
            "concern": concern,
            "tabs": [
                (
                    key or "all",
                    icon,
                    label,
                    found.counts.get(key),
                    words.listing(found.authors.get(key, [])),
                    address(request, show=key),
                )
                for key, (icon, label) in _TABS.items()
            ],
            "rows": [(row, row.branch and next_step(row.branch.stack.answer, "")) for row in rows],
            "drawing": rows and mark_safe(map_drawing.draw(rows, own_pull_url(repository))),
            "most_stacks": MOST_STACKS,
        }

    return render_report(request, "Map", scope, "map", context)
