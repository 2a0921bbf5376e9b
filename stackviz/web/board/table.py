"""A stack as one table: a row for each PR, and a column for each cause that blocks it."""

import re
from collections.abc import Callable, Collection
from string import ascii_uppercase
from typing import NamedTuple

from stackviz.rules.answers import Cell, GridRow, Member, StackAnswer
from stackviz.web.board import marks, rail
from stackviz.web.board.folds import Run, runs
from stackviz.web.board.marks import Mark

CELLS: dict[Cell, Mark] = {
    "origin": Mark("x-circle-fill", "blocked", "lowest PR that fails"),
    "inherited": Mark("circle-slash", "muted", "inherited"),
    "failed": Mark("x-circle", "muted", "failed"),
    "fixed": Mark("check-circle", "passing", "fixed"),
    "passed": Mark("check", "passing", "passed"),
    "absent": Mark("dash", "muted", "no result"),
}
_MOST_CAUSES = 6
_TAG = re.compile(r"\[[^\]]*\] *")  # "[inductor] "


class Column(NamedTuple):
    letter: str
    name: str
    text: str

    @property
    def pieces(self) -> list[str]:
        """Of its name, between which a narrow column may break the line."""
        return re.split(r"(?<=_)", self.name[:100])


class Row(NamedTuple):
    member: Member
    title: str
    url: str
    segment: rail.Segment
    dot: Mark | None  # None for a plain dot
    note: str  # what the other columns do not say
    landable: bool
    ci: Mark
    review: Mark
    reviewers: list[str]
    cells: list[Mark]


class Section(NamedTuple):
    run: Run
    rows: list[Row]  # top first
    lines: str  # the path that reaches it from above


class Table(NamedTuple):
    sections: list[Section]  # top first
    columns: list[Column]
    more_causes: int
    has_sizes: bool
    legend: list[Mark]
    trunk: rail.Segment
    lanes: int

    @property
    def span(self) -> int:
        """Of a cell that fills its row, right of the lines."""
        return 4 + len(self.columns)


def table(stack: StackAnswer, pull_url: Callable[[int], str], changed: Collection[int]) -> Table:
    """`changed` are the PRs that changed since the viewer's review."""
    blocking = [cause for cause in stack.grid if cause.blocking and len(cause.cells) > 1]
    causes = blocking[:_MOST_CAUSES]
    segments, kinds = rail.segments(stack.pulls), marks.blocker_kinds(stack)
    landable = set(stack.landable)
    tag = _shared_tag(stack)

    def row(member: Member) -> Row:
        own = kinds.get(member.number, [])
        plain = member.tone in ("passing", "pending", "inherited", "failing", "unknown")
        return Row(
            member,
            (member.title or "Not fetched").removeprefix(tag),
            pull_url(member.number),
            segments[member.number],
            None if plain else marks.overall(member, own),
            _note(member, own) or ("changed since your review" if member.number in changed else ""),
            member.number in landable,
            marks.ci(member, own),
            *marks.review(member, own),
            [_cell(cause, member) for cause in causes] if member.state == "open" else [],
        )

    sections, lines = [], ""
    for run in runs(stack):
        sections.append(Section(run, [row(member) for member in run.members], lines))
        lines = sections[-1].rows[-1].segment.onward
    used = {mark for section in sections for each in section.rows for mark in each.cells}
    return Table(
        sections,
        columns=[
            Column(letter, cause.test or cause.text, cause.text)
            for letter, cause in zip(ascii_uppercase, causes, strict=False)
        ],
        more_causes=len(blocking) - len(causes),
        has_sizes=any(m.additions is not None for m in stack.pulls if m.state == "open"),
        legend=[mark for mark in CELLS.values() if mark in used],
        trunk=segments[None],
        lanes=max(segment.lane for segment in segments.values()) + 1,
    )


def _shared_tag(stack: StackAnswer) -> str:
    """One that starts every title. The stack's heading has it, so the rows need not."""
    tag = _TAG.match(stack.title)
    shared = tag and all((member.title or "").startswith(tag[0]) for member in stack.pulls)
    return tag[0] if tag and shared and len(stack.pulls) > 1 else ""


def _note(member: Member, own_blockers: list[str]) -> str:
    if member.state != "open" or member.tone == "landing":
        return member.note
    if own_blockers:
        return "" if own_blockers[0] in ("ci_failure", "changes_requested") else member.note
    return member.note if member.tone == "inherited" and member.ci_state != "failing" else ""


def _cell(cause: GridRow, member: Member) -> Mark:
    cell = cause.cells.get(member.number, "absent")
    # A draft blocks nobody, so it is never red.
    return CELLS["failed" if cell == "origin" and member.draft else cell]
