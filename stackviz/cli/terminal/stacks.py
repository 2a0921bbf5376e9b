"""A stack as a tree, top PR first."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from stackviz.cli.terminal.output import Line
from stackviz.rules.answers import Member, StackAnswer
from stackviz.web.reports.text import printable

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
    lanes = range(max(member.lane for member in members) + 1)
    leads_to: dict[int, int | None] = {}  # for each lane in use, the PR where it ends
    for member in reversed(members):
        for lane in [n for n in leads_to if n != member.lane and leads_to[n] == member.number]:
            del leads_to[lane]
            yield [(f"  {_join(lanes, leads_to, member.lane, lane)}".rstrip(), "dim")]
        rail = ["│ " if leads_to.get(lane) else "  " for lane in lanes]
        yield [
            (f"  {''.join(rail[: member.lane])}", "dim"),
            (f"{_GLYPHS[member.tone]} ", member.tone),
            ("".join(rail[member.lane + 1 :]), "dim"),
            f"#{member.number:<{digits}} {_fit(titles[member.number], width)}  ",
            (member.note, member.tone),
        ]
        leads_to[member.lane] = member.under


def _join(lanes: range, leads_to: dict[int, int | None], into: int, side: int) -> str:
    """The line on which a side branch meets the PR that it sits on."""
    left, right = sorted((into, side))
    ends = {into: "├" if into < side else "┤", side: "╯" if into < side else "╰"}
    fill = ["─" if left <= lane < right else " " for lane in lanes]
    return "".join(
        ends.get(lane, "│" if leads_to.get(lane) else fill[lane]) + fill[lane] for lane in lanes
    )


def _fit(title: str, width: int) -> str:
    if cell_len(title) > width:
        return f"{set_cell_size(title, width - 1)}…"
    return set_cell_size(title, width)
