"""A stack as one table: a row for each PR, and a column for each cause that blocks it."""

from collections.abc import Callable
from itertools import takewhile
from string import ascii_uppercase
from typing import NamedTuple

from stackviz.rules.answers import Cell, GridRow, Member, StackAnswer
from stackviz.web.board import marks, rail
from stackviz.web.board.marks import Mark

CELLS: dict[Cell, Mark] = {
    "origin": Mark("x-circle-fill", "blocked", "fails here first"),
    "inherited": Mark("circle-slash", "muted", "inherited"),
    "failed": Mark("x-circle", "muted", "failed"),
    "fixed": Mark("check-circle", "passing", "fixed"),
    "passed": Mark("check", "passing", "passed"),
    "absent": Mark("dash", "muted", "no result"),
}
_MOST_CAUSES = 6


class Column(NamedTuple):
    letter: str
    name: str
    text: str


class Row(NamedTuple):
    member: Member
    url: str
    segment: rail.Segment
    dot: Mark | None  # None for a plain dot
    note: str  # what the other columns do not say
    landable: bool
    ci: Mark
    review: Mark
    reviewers: list[str]
    cells: list[Mark]


class Table(NamedTuple):
    rows: list[Row]  # top first
    finished: list[Row]  # the landed and closed PRs under all others, which are folded
    columns: list[Column]
    more_causes: int
    legend: list[Mark]
    trunk: rail.Segment
    lanes: int

    @property
    def width(self) -> int:
        return 5 + len(self.columns)

    @property
    def has_sizes(self) -> bool:
        return any(row.member.additions is not None for row in self.rows)

    @property
    def rows_end(self) -> str:
        """The lines that go on below the rows."""
        return self.rows[-1].segment.onward

    @property
    def finished_as(self) -> str:
        states = {row.member.state for row in self.finished}
        return "landed or closed" if len(states) > 1 else "".join(states)


def table(stack: StackAnswer, pull_url: Callable[[int], str]) -> Table:
    blocking = [cause for cause in stack.grid if cause.blocking and len(cause.cells) > 1]
    causes = blocking[:_MOST_CAUSES]
    segments, kinds = rail.segments(stack.pulls), marks.blocker_kinds(stack)
    landable = set() if stack.verdict == "landing" else set(stack.landable)

    def row(member: Member) -> Row:
        own = kinds.get(member.number, [])
        ordinary = member.tone in ("passing", "pending", "inherited", "failing", "unknown")
        in_columns = own[:1] in (["ci_failure"], ["changes_requested"])
        has_note = member.state != "open" or not (in_columns or (ordinary and not own))
        return Row(
            member,
            pull_url(member.number),
            segments[member.number],
            None if ordinary else marks.overall(member, own),
            member.note if has_note else "",
            member.number in landable,
            marks.ci(member, own),
            *marks.review(member, own),
            [_cell(cause, member) for cause in causes] if member.state == "open" else [],
        )

    rows = [row(member) for member in stack.pulls]
    folded = len(finished_base(stack))
    return Table(
        rows=rows[folded:][::-1],
        finished=rows[:folded][::-1],
        columns=[
            Column(letter, cause.test or cause.text, cause.text)
            for letter, cause in zip(ascii_uppercase, causes, strict=False)
        ],
        more_causes=len(blocking) - len(causes),
        legend=[mark for mark in CELLS.values() if any(mark in each.cells for each in rows)],
        trunk=segments[None],
        lanes=max(segment.lane for segment in segments.values()) + 1,
    )


def finished_base(stack: StackAnswer) -> list[int]:
    """The finished PRs at the bottom, unless nothing else is left."""
    base = list(takewhile(lambda member: member.tone in ("landed", "closed"), stack.pulls))
    return [member.number for member in base] if len(base) < len(stack.pulls) else []


def _cell(cause: GridRow, member: Member) -> Mark:
    cell = cause.cells.get(member.number, "absent")
    # A draft blocks nobody, so it is never red.
    return CELLS["failed" if cell == "origin" and member.draft else cell]
