"""Where open stacks wait, for how long, and who owes them a review."""

from collections import defaultdict
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone
from msgspec import Struct

from stackviz.reports import durations
from stackviz.stacks.models import UNDATED, Stack
from stackviz.stacks.reviews import ReviewLoad, review_load

_KINDS = ["review", "author", "ci", "merge", "revert"]


class WaitGroup(Struct):
    """The stacks that wait for the same kind of thing."""

    waits_on: str | None  # None where too little is known to say
    stacks: int
    waited: durations.Durations | None  # so far, of those whose data has dates


class Waits(Struct):
    groups: list[WaitGroup]
    review_load: list[ReviewLoad]


def without_drafts(stacks: QuerySet[Stack]) -> QuerySet[Stack]:
    """Drafts wait for nobody."""
    return stacks.exclude(verdict="draft").order_by("since", "id")


def waits(open_stacks: QuerySet[Stack]) -> Waits:
    stacks, now = without_drafts(open_stacks), timezone.now()
    starts: dict[str, list[datetime]] = defaultdict(list, {kind: [] for kind in _KINDS})
    for kind, since in stacks.order_by().values_list("waits_on", "since"):
        starts[kind].append(since)
    groups = [
        WaitGroup(
            kind or None,
            len(times),
            durations.summarise((now - at).total_seconds() for at in times if at != UNDATED),
        )
        for kind, times in starts.items()
    ]
    return Waits(groups, review_load(stacks))
