"""The Waits page: where open stacks wait, and who owes them a review."""

from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.http import HttpResponse
from django.views.decorators.http import require_safe

from stackviz.accounts.access import Request, reader
from stackviz.reports.durations import BANDS
from stackviz.reports.waits import WaitGroup, waits, without_drafts
from stackviz.stacks.models import Stack
from stackviz.web.board.scope import scope_of
from stackviz.web.board.steps import Step, next_step
from stackviz.web.live import versioned
from stackviz.web.reports import charts
from stackviz.web.reports.page import open_stacks, render_report

_LABELS = {
    "review": ("Review", "asked for, or still to be asked for"),
    "author": ("Author", "to fix, answer or rebase"),
    "ci": ("CI", "running, missing or to be re-run"),
    "merge": ("Merge", "ready, running or failed"),
    "revert": ("Reland", "after a revert"),
    None: ("Unknown", "a lower PR has not been read"),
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
            "blocked": _longest(stacks.filter(verdict="blocked")),
            "others": _longest(stacks.exclude(verdict="blocked")),
        }

    return render_report(request, "Waits", scope, "waits", context)


def _longest(stacks: QuerySet[Stack]) -> list[tuple[Stack, Step | None]]:
    return [(stack, next_step(stack.answer, "")) for stack in stacks[:_LONGEST_SHOWN]]


def _row(group: WaitGroup, most: int) -> WaitRow:
    name, meaning = _LABELS[group.waits_on]
    if not (waited := group.waited):
        return WaitRow(name, meaning, group.stacks)
    spans = charts.span(waited.median), charts.span(waited.longest)
    return WaitRow(name, meaning, group.stacks, *spans, charts.stacked(waited.bands, most))
