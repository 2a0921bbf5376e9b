"""The Activity page: lands and reverts, as charts and as a feed."""

from typing import Any, NamedTuple

from django.http import HttpResponse
from django.views.decorators.http import require_safe

from stackviz.accounts.access import Request, reader
from stackviz.reports import feed
from stackviz.reports.activity import Activity, Week, activity
from stackviz.reports.coverage import coverage_of
from stackviz.web.board.scope import address, scope_of, whole_number
from stackviz.web.live import versioned
from stackviz.web.reports import charts
from stackviz.web.reports.page import pager, render_report

_CHART_HEIGHT = 130  # for the tallest land bar and the deepest revert bar together
_LABEL_HEIGHT = 18
_CLASSES_SHOWN = 8


class WeekBars(NamedTuple):
    week: Week
    top: int
    land_height: int
    revert_height: int
    bottom: int


@reader
@require_safe
@versioned
def activity_page(request: Request, **_: str) -> HttpResponse:
    repository, scope = request.repository, scope_of(request)
    offset = whole_number(request, "page")
    only_reverts = request.GET.get("show") == "reverts"
    loading = coverage_of(repository).loading

    def context() -> dict[str, Any]:
        found = feed.landings(repository, scope.logins)
        listed = found.filter(kind="reverted") if only_reverts else found
        changes, next_offset = feed.page(listed, offset)
        return pager(request, next_offset) | {
            "charts": None if offset else _charts(activity(repository, scope.logins)),
            "loading": loading,
            "changes": changes,
            "only_reverts": only_reverts,
            "all_url": address(request, show=None),
            "reverts_url": address(request, show="reverts"),
        }

    return render_report(request, "Activity", scope, "activity", context, version=loading)


def _charts(figures: Activity) -> dict[str, Any] | None:
    if not (figures.lands or figures.reverts):
        return None
    classes = list(figures.revert_classes.items())[:_CLASSES_SHOWN]
    times = figures.time_to_land
    return {
        "figures": figures,
        "weeks": _week_bars(figures.weeks),
        "revert_rate": figures.lands and figures.reverts and figures.reverts / figures.lands * 100,
        "classes": charts.bars({name or "no class": count for name, count in classes}),
        "times": times and charts.bars(times.bands),
        "median": times and charts.span(times.median),
        "p90": times and charts.span(times.p90),
    }


def _week_bars(weeks: list[Week]) -> list[WeekBars]:
    """Lands rise from a line and reverts hang under it, on one scale."""
    most_lands, most_reverts = max(w.lands for w in weeks), max(w.reverts for w in weeks)
    scale = _CHART_HEIGHT / (most_lands + most_reverts)
    line = _LABEL_HEIGHT + (round(most_lands * scale) if most_lands else 2)
    bars = []
    for week in weeks:
        up, down = (max(2, round(n * scale)) if n else 0 for n in (week.lands, week.reverts))
        bars.append(WeekBars(week, line - up, up, down, line + 1))
    return bars
