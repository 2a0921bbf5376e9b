"""The Waits page: where open stacks wait, and who owes them a review."""

from typing import Any, NamedTuple

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from stackviz.accounts.access import Request, reader
from stackviz.reports.durations import BANDS
from stackviz.reports.waits import WaitGroup, waits, without_drafts
from stackviz.web.board.scope import scope_of
from stackviz.web.live import versioned
from stackviz.web.reports import charts
from stackviz.web.reports.page import open_stacks, render_report

_LABELS = {
    "review": ("Review", "a reviewer must look, or be asked"),
    "author": ("Author", "a fix, an answer or a rebase"),
    "ci": ("CI", "jobs are running, missing or need a re-run"),
    "merge": ("Merge", "can land, is landing, or failed to"),
    "revert": ("Revert", "must be fixed and landed again"),
    None: ("Unknown", "a PR under it has not been read"),
}
_LONGEST_SHOWN = 10
_REVIEWERS_SHOWN = 15


class WaitRow(NamedTuple):
    name: str
    meaning: str
    stacks: int
    median: str = "–"
    longest: str = "–"
    bars: list[charts.Bar] = []


@reader
@require_safe
@versioned
def waits_page(request: Request, **_: str) -> HttpResponse:
    scope = scope_of(request)

    def context() -> dict[str, Any]:
        stacks = without_drafts(open_stacks(request.repository, scope))
        figures = waits(stacks)
        most = max(group.stacks for group in figures.groups)
        load = figures.review_load[:_REVIEWERS_SHOWN]
        return {
            "rows": [_row(group, most) for group in figures.groups],
            "bands": BANDS,
            "reviewers": [(each, charts.percent(each.pulls, load[0].pulls)) for each in load],
            "more_reviewers": len(figures.review_load) - len(load),
            "blocked": list(stacks.filter(verdict="blocked")[:_LONGEST_SHOWN]),
            "others": list(stacks.exclude(verdict="blocked")[:_LONGEST_SHOWN]),
        }

    return render_report(request, "Waits", scope, "waits", context)


def _row(group: WaitGroup, most: int) -> WaitRow:
    name, meaning = _LABELS[group.waits_on]
    if not (waited := group.waited):
        return WaitRow(name, meaning, group.stacks)
    spans = charts.span(waited.median), charts.span(waited.longest)
    return WaitRow(name, meaning, group.stacks, *spans, charts.stacked(waited.bands, most))
