"""A stack's history, with a lane for each PR.

Time runs to the right, but not evenly: a merge's steps are seconds apart and a review takes days,
so each moment gets a column, and a gap grows with the logarithm of its length.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from typing import Any, NamedTuple

from stackviz.rules.answers import Event, Member, PullAnswer, Push, StackAnswer
from stackviz.web.board.pane import EVENTS
from stackviz.web.reports.charts import percent
from stackviz.web.reports.text import describe
from stackviz.web.templatetags.ui import LOOKS

_LANE = 32  # static/css/reports.css gives the labels the same height
_AXIS = 28
_STEP = 22
_MARGIN = 24
_DATE_WIDTH = 52
_MOMENT_SECONDS = 600
_LISTED = 100

# They only announce or repeat the event beside them.
_UNDRAWN = {"merge_requested", "revert_requested", "revert_started"}
# How a lane goes on after each of these.
_PHASES = {
    "push": "open",
    "reopened": "open",
    "merge_failed": "open",
    "merge_cancelled": "open",
    "merge_started": "landing",
    "landed": "landed",
    "reverted": "reverted",
    "closed": "",
}

Column = tuple[int, int]  # a moment, and a place among one lane's marks in it


@dataclass
class Mark:
    number: int
    kind: str
    at: datetime | None
    icon: str
    tone: str
    name: str  # for the legend
    words: str
    column: Column = (0, 0)
    x: str = ""


class Lane(NamedTuple):
    member: Member
    y: int
    marks: list[Mark]
    spans: list[tuple[str, str, str]]  # the phase, and where it starts and ends


def timeline(stack: StackAnswer, pulls: dict[int, PullAnswer]) -> dict[str, Any] | None:
    members = stack.pulls[::-1]
    marks = {member.number: _marks(pulls[member.number]) for member in members}
    everything = [mark for lane in marks.values() for mark in lane]
    if not everything:
        return None
    places = _places({mark.column for mark in everything})
    width = max(places.values()) + _DATE_WIDTH
    for mark in everything:
        mark.x = percent(places[mark.column], width)
    moments = _moments(everything)
    return {
        "width": width,
        "height": _AXIS + _LANE * len(members),
        "dates": [(label, percent(x, width)) for label, x in _dates(places)],
        "lanes": [
            Lane(
                member,
                _AXIS + _LANE * row + _LANE // 2,
                marks[member.number],
                list(_spans(marks[member.number])),
            )
            for row, member in enumerate(members)
        ],
        "legend": list({mark.name: mark for mark in everything}.values()),
        "moments": moments[:_LISTED],
        "unlisted": max(0, len(moments) - _LISTED),
    }


def _marks(pull: PullAnswer) -> list[Mark]:
    """An undated mark stays behind the one before it, or else comes before all dates."""
    pushes = [_push(pull.number, push) for push in pull.pushes]
    events = [_event(pull.number, e) for e in pull.events if e.kind not in _UNDRAWN]
    timed = []
    for series in (pushes, events):
        time = 0.0
        for mark in series:
            time = max(time, mark.at.timestamp()) if mark.at else time
            timed.append((time, mark))
    timed.sort(key=lambda pair: pair[0])
    taken: Counter[int] = Counter()
    for time, mark in timed:
        moment = int(time // _MOMENT_SECONDS)
        mark.column = (moment, taken[moment])
        taken[moment] += 1
    return [mark for _, mark in timed]


def _push(number: int, push: Push) -> Mark:
    blocking = [cause for cause in push.causes if cause.blocking]
    tone: str = push.ci_state
    name = "Pushed, CI result unknown" if tone == "unknown" else f"Pushed, CI {tone}"
    if tone == "failing":
        own = not blocking or any(cause.origin in (None, number) for cause in blocking)
        tone, name = ("blocked", name) if own else ("inherited", "Pushed, failure inherited")
    words = f"{name}: {'; '.join(cause.text for cause in blocking[:3])}" if blocking else name
    return Mark(number, "push", push.at, LOOKS[tone][0], tone, name, words)


def _event(number: int, event: Event) -> Mark:
    icon, tone, name = EVENTS.get(event.kind, ("git-commit", "muted", "Other change"))
    if event.kind == "reverted":
        tone = "reverted"
    return Mark(number, event.kind, event.at, icon, tone, name, describe(event))


def _places(columns: set[Column]) -> dict[Column, int]:
    ordered = sorted(columns)
    places = {ordered[0]: _MARGIN}
    for before, column in pairwise(ordered):
        hours = (column[0] - before[0]) * _MOMENT_SECONDS / 3600
        places[column] = places[before] + _STEP + round(min(6 * math.log2(1 + hours), 48))
    return places


def _dates(places: dict[Column, int]) -> Iterator[tuple[str, int]]:
    """A label before each day's first column, where there is room."""
    last_day, free_from = None, 0
    for (moment, _), x in places.items():
        day = datetime.fromtimestamp(moment * _MOMENT_SECONDS, UTC).date()
        if day != last_day and x >= free_from:
            yield f"{day:%b} {day.day}" if moment else "Undated", x - _STEP // 2
            last_day, free_from = day, x + _DATE_WIDTH


def _spans(marks: list[Mark]) -> Iterator[tuple[str, str, str]]:
    phase = "open"
    for mark, end in zip(marks, [*(mark.x for mark in marks[1:]), "100%"], strict=False):
        if not (mark.kind == "reopened" and phase == "reverted"):
            phase = _PHASES.get(mark.kind, phase)
        if phase:
            yield phase, mark.x, end


def _moments(marks: list[Mark]) -> list[tuple[Mark, list[int]]]:
    """Newest first. What happened to several PRs at once is told once."""
    alike = defaultdict(list)
    for mark in sorted(marks, key=lambda mark: mark.column, reverse=True):
        alike[mark.column[0], mark.words].append(mark)
    return [(same[0], sorted({mark.number for mark in same})) for same in alike.values()]
