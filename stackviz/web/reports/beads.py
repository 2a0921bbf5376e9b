"""A stack in miniature: a short line of beads, each for one open PR or a run of similar ones."""

from dataclasses import dataclass, field
from itertools import groupby

import networkx as nx

from stackviz.rules.answers import Member, StackAnswer
from stackviz.web.board import marks

MOST_BEADS = 7


@dataclass
class Bead:
    pulls: list[Member]  # bottom first
    mark: marks.Mark
    fork: list["Bead"] = field(default_factory=list)  # one bead for all that branches off here

    @property
    def tooltip(self) -> str:
        first, last = self.pulls[0], self.pulls[-1]
        if first is last:
            return f"#{first.number} {first.title or ''}: {first.note}"
        return f"{len(self.pulls)} PRs, #{first.number} to #{last.number}"


def beads(stack: StackAnswer) -> list[Bead]:
    """Along its longest line of open PRs, bottom first."""
    kinds = marks.blocker_kinds(stack)
    members = {each.number: each for each in stack.pulls if each.state == "open"}
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(members)
    graph.add_edges_from((m.parent, n) for n, m in members.items() if m.parent in members)
    line = nx.dag_longest_path(graph)
    single = {n: Bead([m], marks.overall(m, kinds.get(n, []))) for n, m in members.items()}
    # What does not stand on the line at all is drawn as a fork at its foot.
    graph.add_edges_from((line[0], n) for n in members if not graph.pred[n] and n != line[0])
    graph.remove_edges_from(nx.utils.pairwise(line))
    for number in line:
        if aside := nx.descendants(graph, number):
            single[number].fork = [_joined([single[n] for n in members if n in aside])]
    return _shortened([single[number] for number in line])


def _shortened(line: list[Bead]) -> list[Bead]:
    if len(line) <= MOST_BEADS:
        return line
    runs = [_joined(list(run)) for _, run in groupby(line, lambda bead: bead.mark)]
    if len(runs) <= MOST_BEADS:
        return runs
    return [*runs[: MOST_BEADS - 1], _joined(runs[MOST_BEADS - 1 :])]


def _joined(parts: list[Bead]) -> Bead:
    """A root blocker shows through. Otherwise a mixed run claims no state."""
    found = [part.mark for part in parts]
    mixed = marks.Mark("stack", "muted", "several states")
    mark = next(
        (m for m in found if m.colour == "blocked"), mixed if len({*found}) > 1 else found[0]
    )
    forks = [fork for part in parts for fork in part.fork]
    return Bead([pull for part in parts for pull in part.pulls], mark, forks and [_joined(forks)])
