"""A stack's history, with a lane for each PR.

Time runs to the right, but not evenly: a merge's steps are seconds apart and a review takes days,
so each moment gets a column, and a gap grows with the logarithm of its length.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

from stackviz.rules.answers import Event, Member, PullAnswer, Push, StackAnswer
from stackviz.rules.history.wording import describe
from stackviz.rules.words import listing
from stackviz.web.board.pane import EVENTS
from stackviz.web.reports.charts import percent
from stackviz.web.templatetags.ui import LOOKS

_LANE = 36  # static/css/reports.css gives the labels the same height
_AXIS = 28
_STEP = 22
_MARGIN = 24
_DATE_WIDTH = 56
_MOMENT_SECONDS = 600
_LISTED = 100

# A request is drawn only while none of these has answered it.
_ANSWERS = {
    "merge_requested": {"merge_started", "merge_failed", "landed"},
    "revert_requested": {"revert_started", "revert_failed", "reverted"},
    "revert_started": {"revert_failed", "reverted"},
}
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


@dataclass
class Mark:
    """A push or an event of one PR."""

    number: int
    kind: str
    at: datetime | None
    icon: str
    tone: str
    name: str  # for the legend
    words: str
    via: int | None = None  # the PR that got the command
    time: float = 0  # its date, or else that of the mark before it; 0 before all dates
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
    columns = _columns(list(marks.values()))
    if not columns:
        return None
    places, dates = _axis(columns)
    width = places[-1] + _DATE_WIDTH
    for column, x in zip(columns, places, strict=True):
        for mark in column:
            mark.x = percent(x, width)
    moments = [moment for column in columns for moment in _moments(column)][::-1]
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
        "legend": list({mark.name: mark for column in columns for mark in column}.values()),
        "moments": moments[:_LISTED],
        "unlisted": max(0, len(moments) - _LISTED),
    }


def _marks(pull: PullAnswer, under: PullAnswer | None) -> list[Mark]:
    pushes = [_push(pull.number, push, under) for push in pull.pushes]
    events = [_event(pull.number, event) for event in _worth_drawing(pull.events)]
    for series in (pushes, events):
        time = 0.0
        for mark in series:
            mark.time = time = max(time, mark.at.timestamp()) if mark.at else time
    return sorted(pushes + events, key=lambda mark: mark.time)


def _worth_drawing(events: list[Event]) -> Iterator[Event]:
    """Leaves out what another event tells too: an answered request, and a revert's reopening."""
    for index, event in enumerate(events):
        if answers := _ANSWERS.get(event.kind):
            related = (e.kind for e in events[index + 1 :] if e.kind in {event.kind, *answers})
            if next(related, None) in answers:
                continue
        if not (event.kind == "reopened" and index and events[index - 1].kind == "reverted"):
            yield event


def _columns(lanes: list[list[Mark]]) -> list[list[Mark]]:
    """In order of time. A column holds one step that several PRs took together, such as a push."""
    ordered = []
    for lane in lanes:
        simultaneous: Counter[float] = Counter()  # these keep their order in the lane
        for mark in lane:
            simultaneous[mark.time] += 1
            ordered.append(((mark.time, simultaneous[mark.time], mark.kind, mark.words), mark))
    columns: list[list[Mark]] = []
    for _, mark in sorted(ordered, key=lambda pair: pair[0]):
        if columns and _belongs_in(columns[-1], mark):
            columns[-1].append(mark)
        else:
            columns.append([mark])
    return columns


def _belongs_in(column: list[Mark], mark: Mark) -> bool:
    first = column[0]
    is_near = mark.time - first.time < _MOMENT_SECONDS and _day(mark) == _day(first)
    return is_near and mark.kind == first.kind and all(m.number != mark.number for m in column)


def _day(mark: Mark) -> date:
    return datetime.fromtimestamp(mark.time, UTC).date()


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
    return Mark(number, event.kind, event.at, icon, tone, name, describe(event), event.via)


def _axis(columns: list[list[Mark]]) -> tuple[list[int], list[tuple[str, int]]]:
    """Where each column is, and each day's label. A day is at least as wide as its label."""
    places: list[int] = []
    labels = []
    x, day_ends, before = 0, _MARGIN, columns[0][0]
    for mark, *_ in columns:
        hours = (mark.time - before.time) / 3600
        x += _STEP + round(min(6 * math.log2(1 + hours), 48))
        if not places or _day(mark) != _day(before):
            x = max(x, day_ends)
            day_ends, day = x + _DATE_WIDTH, _day(mark)
            labels.append((f"{day:%b} {day.day}" if mark.time else "Undated", x - _STEP // 2))
        places.append(x)
        before = mark
    return places, labels


def _spans(marks: list[Mark]) -> Iterator[tuple[str, str, str]]:
    phase = "open"
    for mark, end in zip(marks, [*(mark.x for mark in marks[1:]), "100%"], strict=False):
        phase = _PHASES.get(mark.kind, phase)
        if phase:
            yield phase, mark.x, end


def _moments(column: list[Mark]) -> list[tuple[Mark, list[int]]]:
    """What happened alike to several PRs is told once, in the words that say the most."""
    runs: list[list[Mark]] = []
    for mark in column:
        if runs and _is_same_step(runs[-1][-1], mark):
            runs[-1].append(mark)
        else:
            runs.append([mark])
    return [
        (max(run, key=lambda mark: len(mark.words)), sorted(mark.number for mark in run))
        for run in runs
    ]


def _is_same_step(one: Mark, other: Mark) -> bool:
    """Only the PR that got a command says who gave it."""
    if one.via or other.via:
        return (one.via or one.number) == (other.via or other.number)
    return one.words == other.words
