"""Where open stacks wait, and for how long."""

from collections import Counter, defaultdict
from statistics import median
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from stackviz.stacks.models import UNDATED, Stack
from stackviz.web.reports import charts

PLACES = {
    "review": ("Review", "for a reviewer"),
    "ci": ("CI", "running, missing or to run again"),
    "merge": ("Merge", "ready, running or failed"),
    "revert": ("Revert", "to be mended and relanded"),
    "author": ("Author", "for a fix, an answer or a rebase"),
    "": ("Unknown", "PRs not seen yet"),
}
_LONGEST = 10


class Place(NamedTuple):
    name: str
    meaning: str
    stacks: int
    median: str
    longest: str
    bars: list[charts.Bar]


def waiting(stacks: QuerySet[Stack]) -> QuerySet[Stack]:
    """Drafts wait for nobody."""
    return stacks.exclude(verdict="draft").order_by("since", "id")


def places(stacks: QuerySet[Stack]) -> list[Place]:
    now = timezone.now()
    seconds, counts = defaultdict(list), Counter[str]()
    for place, since in stacks.order_by().values_list("waits_on", "since"):
        counts[place] += 1
        if since != UNDATED:
            seconds[place].append(max((now - since).total_seconds(), 0))
    most = max(map(len, seconds.values()), default=0)
    return [
        Place(
            *words,
            stacks=counts[key],
            median=charts.span(median(seconds[key])) if seconds[key] else "–",
            longest=charts.span(max(seconds[key])) if seconds[key] else "–",
            bars=charts.stacked(charts.by_band(seconds[key]), most),
        )
        for key, words in PLACES.items()
        if key or counts[key]
    ]


def longest(stacks: QuerySet[Stack], *, blocked: bool) -> list[Stack]:
    found = stacks.filter(verdict="blocked") if blocked else stacks.exclude(verdict="blocked")
    return list(found[:_LONGEST])
