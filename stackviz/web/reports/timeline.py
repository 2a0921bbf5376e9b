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
from stackviz.rules.history.wording import describe
from stackviz.rules.words import listing
from stackviz.web.board.pane import EVENTS
from stackviz.web.reports.charts import percent
from stackviz.web.templatetags.ui import LOOKS

_LANE = 32  # static/css/reports.css gives the labels the same height
_AXIS = 28
_STEP = 22
_MARGIN = 24
_DATE_WIDTH = 56
_MOMENT_SECONDS = 600
_LISTED = 100

_ANNOUNCEMENTS = {"merge_requested", "revert_requested", "revert_started"}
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
    marks = {
        each.number: _marks(pulls[each.number], pulls.get(each.under or 0)) for each in members
    }
    everything = [mark for lane in marks.values() for mark in lane]
    if not everything:
        return None
    places, dates = _axis({mark.column for mark in everything})
    width = max(places.values()) + _DATE_WIDTH
    for mark in everything:
        mark.x = percent(places[mark.column], width)
    moments = _moments(everything)
    return {
        "width": width,
        "height": _AXIS + _LANE * len(members),
        "dates": [(label, percent(x, width)) for label, x in dates],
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


def _marks(pull: PullAnswer, under: PullAnswer | None) -> list[Mark]:
    """An undated mark stays behind the one before it, or else comes before all dates."""
    pushes = [_push(pull.number, push, under) for push in pull.pushes]
    told = [event for event in pull.events if event.kind not in _ANNOUNCEMENTS]
    events = [
        _event(pull.number, event)
        for before, event in pairwise([Event(kind=""), *told])
        if (before.kind, event.kind) != ("reverted", "reopened")
    ]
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


def _push(number: int, push: Push, under: PullAnswer | None) -> Mark:
    blocking = [cause for cause in push.causes if cause.blocking]
    tone: str = push.ci_state
    name = "Pushed, CI result unknown" if tone == "unknown" else f"Pushed, CI {tone}"
    if tone == "failing":
        tone = "blocked"
        if blocking and {cause.key for cause in blocking} <= _causes_at(under, push.at):
            tone, name = "inherited", "Pushed, failing like the PR under it"
    words = f"{name}: {listing([cause.text for cause in blocking])}" if blocking else name
    return Mark(number, "push", push.at, LOOKS[tone][0], tone, name, words)


def _causes_at(pull: PullAnswer | None, at: datetime | None) -> set[str]:
    """What could be inherited from a PR at that time. A stack's pushes are a little apart."""
    for push in reversed(pull.pushes if pull else []):
        if not (at and push.at) or (push.at - at).total_seconds() < _MOMENT_SECONDS:
            return {cause.key for cause in push.causes if not (cause.generic or cause.own)}
    return set()


def _event(number: int, event: Event) -> Mark:
    icon, tone, name = EVENTS.get(event.kind, ("git-commit", "muted", "Other change"))
    if event.kind == "reverted":
        tone = "reverted"
    return Mark(number, event.kind, event.at, icon, tone, name, describe(event))


def _axis(columns: set[Column]) -> tuple[dict[Column, int], list[tuple[str, int]]]:
    """Where each column is, and each day's label. A day is at least as wide as its label."""
    places, labels = {}, []
    x, day_ends, last_day, last_moment = 0, _MARGIN, None, min(columns)[0]
    for column in sorted(columns):
        moment = column[0]
        hours = (moment - last_moment) * _MOMENT_SECONDS / 3600
        x += _STEP + round(min(6 * math.log2(1 + hours), 48))
        day = datetime.fromtimestamp(moment * _MOMENT_SECONDS, UTC).date()
        if day != last_day:
            x = max(x, day_ends)
            day_ends = x + _DATE_WIDTH
            labels.append((f"{day:%b} {day.day}" if moment else "Undated", x - _STEP // 2))
        places[column], last_day, last_moment = x, day, moment
    return places, labels


def _spans(marks: list[Mark]) -> Iterator[tuple[str, str, str]]:
    phase = "open"
    for mark, end in zip(marks, [*(mark.x for mark in marks[1:]), "100%"], strict=False):
        phase = _PHASES.get(mark.kind, phase)
        if phase:
            yield phase, mark.x, end


def _moments(marks: list[Mark]) -> list[tuple[Mark, list[int]]]:
    """Newest first. What happened to several PRs at once is told once."""
    alike = defaultdict(list)
    for mark in sorted(marks, key=lambda mark: mark.column, reverse=True):
        # Only the PR that was asked to merge says who asked.
        shared = mark.kind if mark.kind in ("merge_started", "landed") else mark.words
        alike[mark.column[0] if mark.at else mark.column, shared].append(mark)
    return [
        (max(same, key=lambda mark: len(mark.words)), sorted({mark.number for mark in same}))
        for same in alike.values()
    ]
