"""A stack as a tree, top PR first."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from stackviz.cli.terminal.output import Line
from stackviz.formats.text import printable
from stackviz.rules.answers import Member, StackAnswer

_TITLE_WIDTH = 60
_GLYPHS = {
    "blocked": "✕",
    "reverted": "↩",
    "inherited": "○",
    "failing": "✕",
    "landing": "▶",
    "pending": "◐",
    "passing": "✓",
    "unknown": "?",
    "landed": "◆",
    "closed": "–",
}


def stack_lines(stack: StackAnswer) -> Iterator[Line]:
    yield [
        (stack.verdict.upper(), stack.verdict),
        "  ",
        (stack.title, "bold"),
        (f"  {stack.author}" if stack.author else "", "dim"),
    ]
    yield [f"  {stack.summary}"]
    yield from _tree(stack.pulls)
    if stack.next_step:
        yield [("  Next: ", "dim"), stack.next_step, (f" ({stack.turn})" * bool(stack.turn), "dim")]
    if stack.command and stack.verdict != "landing":
        yield [(f"  To land #{stack.landable[-1]}: ", "dim"), stack.command]
    yield []


def _tree(members: list[Member]) -> Iterator[Line]:
    titles = {member.number: printable(member.title or "") for member in members}
    width = min(_TITLE_WIDTH, max(map(cell_len, titles.values())))
    digits = len(str(max(titles)))
    lanes: dict[int | None, int] = {member.number: member.lane for member in members}
    last_lane = max(lanes.values())
    for member in reversed(members):
        yield [
            (f"  {'│ ' * member.lane}", "dim"),
            (_GLYPHS[member.tone], member.tone),
            "  " * (last_lane - member.lane),
            f" #{member.number:<{digits}} {_fit(titles[member.number], width)}  ",
            (member.note, member.tone),
        ]
        if member.lane > lanes.get(member.under, 0):
            yield [(f"  {'│ ' * (member.lane - 1)}├─╯", "dim")]


def _fit(title: str, width: int) -> str:
    if cell_len(title) > width:
        return f"{set_cell_size(title, width - 1)}…"
    return set_cell_size(title, width)
