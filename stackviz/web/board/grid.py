"""The table of a stack's blocking causes by PR."""

from functools import cache
from itertools import groupby
from typing import NamedTuple

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from stackviz.rules.answers import GridRow, StackAnswer
from stackviz.web.templatetags.ui import icon

CELLS = {
    "origin": ("x-circle-fill", "blocked", "fails here first"),
    "inherited": ("circle-slash", "muted", "inherited"),
    "failed": ("x-circle", "muted", "failed"),
    "fixed": ("check-circle", "passing", "fixed"),
    "passed": ("check", "passing", "passed"),
    "absent": ("dash", "muted", "no result"),
    "mixed": ("issue-draft", "muted", "passed where it ran"),
}
_ROWS = 12
_COLUMNS = 6  # with more PRs, neighbours that fare alike share a column


class Grid(NamedTuple):
    heads: SafeString
    rows: list[tuple[str, str, SafeString]]  # the cause in full and in short, and its cells
    more: int
    legend: list[tuple[SafeString, str]]


def draw_grid(stack: StackAnswer, current: int) -> Grid | None:
    blocking = [row for row in stack.grid if row.blocking]
    rows = blocking[:_ROWS]
    if not rows or len(rows[0].cells) < 2:
        return None
    numbers = [member.number for member in stack.pulls if member.number in rows[0].cells]
    origins = {number for row in rows for number, cell in row.cells.items() if cell == "origin"}
    # What the PR under an origin did is the proof, so it is never blurred with others.
    apart = {current, *(member.parent for member in stack.pulls if member.number in origins)}

    def likeness(number: int) -> object:
        if number in apart or len(numbers) <= _COLUMNS:
            return number
        return ["passed" if row.cells[number] == "absent" else row.cells[number] for row in rows]

    columns = [list(run) for _, run in groupby(numbers, likeness)]
    drafts = {member.number for member in stack.pulls if member.draft}

    def shown(row: GridRow, column: list[int]) -> str:
        cell, *others = {row.cells[number] for number in column}
        if others:
            return "mixed"
        # A draft blocks nobody, so it is never red.
        return "failed" if cell == "origin" and drafts.issuperset(column) else cell

    used = {shown(row, column) for row in rows for column in columns}
    return Grid(
        mark_safe("".join(_head(column, current) for column in columns)),
        [
            (
                row.text,
                _short(row.text),
                mark_safe("".join(_cell(shown(row, c)) for c in columns)),
            )
            for row in rows
        ],
        len(blocking) - len(rows),
        [(icon(name, tone), words) for cell, (name, tone, words) in CELLS.items() if cell in used],
    )


def _short(text: str) -> str:
    """A test's own name says more than the path before it."""
    return text if " " in text else text.rpartition("::")[2]


def _head(column: list[int], current: int) -> str:
    if len(column) > 1:
        return f'<th scope="col" title="#{column[0]:d} to #{column[-1]:d}">{len(column)} PRs</th>'
    mark = ' aria-current="true"' if column == [current] else ""
    return f'<th scope="col"{mark}>#{column[0]:d}</th>'


@cache
def _cell(cell: str) -> SafeString:
    name, tone, words = CELLS[cell]
    return format_html('<td title="{0}" aria-label="{0}">{1}</td>', words, icon(name, tone))
