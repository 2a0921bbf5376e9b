"""A stack as a tree, top PR first."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size

from stackviz.cli.terminal.output import Line
from stackviz.formats.text import printable
from stackviz.stacks.public import Action, Member, Stack

_TITLE_WIDTH = 60
_DONE_ON_GITHUB = ("land", "rerun", "review", "respond", "request_review", "label", "close")
GLYPHS = {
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


def stack_lines(stack: Stack) -> Iterator[Line]:
    yield from heading_lines(stack)
    yield from tree_lines(stack.pulls)
    if stack.next_step:
        who = f" ({stack.turn})" if stack.turn else ""
        yield [("  Next: ", "dim"), stack.next_step, (who, "dim")]
    if stack.command and stack.landable:
        yield [(f"  To land #{stack.landable[-1]}: ", "dim"), stack.command]
    yield []


def heading_lines(stack: Stack) -> Iterator[Line]:
    yield [
        (stack.verdict.upper(), stack.verdict),
        "  ",
        (stack.title, "bold"),
        (f"  {stack.author}" if stack.author else "", "dim"),
    ]
    yield [f"  {stack.summary}"]


def action_lines(actions: Sequence[Action]) -> Iterator[Line]:
    if actions:
        yield from ([], [("Next", "bold")])
    for action in actions:
        yield [f"  {action.text}", (f" ({action.actor})" if action.actor else "", "dim")]
        if action.command:
            yield [(f"      {action.command}", "command")]
        elif action.url and action.kind in _DONE_ON_GITHUB:
            yield [(f"      {action.url}", "dim")]


def caveat_lines(stack: Stack) -> Iterator[Line]:
    yield from incident_lines(stack.incidents)
    yield from ([(f"  Note: {caveat}", "dim")] for caveat in stack.caveats)


def incident_lines(titles: list[str]) -> Iterator[Line]:
    for title in titles:
        yield [("  Incident: ", "pending"), title]


def tree_lines(members: list[Member]) -> Iterator[Line]:
    titles = fitted([member.title or "" for member in members])
    digits = len(str(max(member.number for member in members)))
    lanes: dict[int | None, int] = {member.number: member.lane for member in members}
    last_lane = max(lanes.values())
    for member, title in zip(reversed(members), reversed(titles), strict=True):
        yield [
            (f"  {'│ ' * member.lane}", "dim"),
            (GLYPHS[member.tone], member.tone),
            "  " * (last_lane - member.lane),
            f" #{member.number:<{digits}} {title}  ",
            (member.note, member.tone),
        ]
        if member.lane > lanes.get(member.under, 0):
            yield [(f"  {'│ ' * (member.lane - 1)}├─╯", "dim")]


def fitted(titles: list[str]) -> list[str]:
    """The titles, cut or padded to one width."""
    titles = [printable(title) for title in titles]
    width = min(_TITLE_WIDTH, max(map(cell_len, titles), default=0))
    return [_fit(title, width) for title in titles]


def _fit(title: str, width: int) -> str:
    if cell_len(title) > width:
        return f"{set_cell_size(title, width - 1)}…"
    return set_cell_size(title, width)
