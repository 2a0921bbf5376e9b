"""Which rows of a stack's table start folded, so that its root blocker is in sight."""

from itertools import groupby, takewhile
from typing import NamedTuple

from stackviz.rules.answers import Member, StackAnswer
from stackviz.web.board.steps import is_root_blocker

_DEEP = 12  # unfinished PRs, above which neighbours that fare alike are folded
_FEWEST_FOLDED = 4


class Run(NamedTuple):
    members: list[Member]  # top first
    summary: str = ""  # of a run that is folded

    @property
    def id(self) -> str:
        return f"{self.members[0].state}-from-{self.members[-1].number}"


def runs(stack: StackAnswer) -> list[Run]:
    """The whole stack, top first. The finished PRs at its bottom are folded, unless all are."""
    finished = list(takewhile(lambda member: member.tone in ("landed", "closed"), stack.pulls))
    rest = stack.pulls[len(finished) :][::-1]
    if not rest:
        return [Run(finished[::-1])]
    found = _fold_alike(stack, rest) if len(rest) > _DEEP else [Run(rest)]
    if finished:
        states = " or ".join(sorted({member.state for member in finished}, reverse=True))
        found.append(Run(finished[::-1], f"{len(finished)} {states}"))
    return found


def fold_of(stack: StackAnswer, number: int) -> str:
    """The id of the run that this PR is folded in, if any."""
    folded = (run for run in runs(stack) if run.summary)
    return next((run.id for run in folded if any(m.number == number for m in run.members)), "")


def _fold_alike(stack: StackAnswer, members: list[Member]) -> list[Run]:
    blocking = [cause for cause in stack.grid if cause.blocking]

    def likeness(member: Member) -> object:
        if is_root_blocker(member) or member.lane:
            return member.number
        cells = [cause.cells.get(member.number) for cause in blocking]
        return member.tone, member.approved, member.number in stack.landable, cells

    found = []
    for _, group in groupby(members, likeness):
        alike = list(group)
        if len(middle := alike[1:-1]) < _FEWEST_FOLDED:
            found.append(Run(alike))
        else:
            found += [
                Run(alike[:1]),
                Run(middle, f"{len(middle)} more like these"),
                Run(alike[-1:]),
            ]
    return found
