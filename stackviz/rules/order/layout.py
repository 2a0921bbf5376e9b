"""The order of a stack's members, finished ones included, and the lanes that forks are drawn in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import networkx as nx

from stackviz.rules.history.events import EARLIEST, History
from stackviz.rules.order.parents import Placement


@dataclass(frozen=True)
class Position:
    number: int
    under: int | None = None
    lane: int = 0


def arrange(
    members: set[int],
    placements: Mapping[int, Placement],
    histories: Mapping[int, History],
    hints: Iterable[tuple[int, int]],
) -> list[Position]:
    """Positions, bottom first. `hints` are (lower, upper) pairs, the most trusted first.

    Parents always hold. Hints place the finished PRs, as far as they agree with what came before.
    """
    if len(members) == 1:
        return [Position(number) for number in members]
    parents = {n: parent for n in members if n in placements and (parent := placements[n].parent)}
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(members)
    graph.add_edges_from((parent, number) for number, parent in parents.items())
    for lower, upper in dict.fromkeys(hints):
        undecided = lower not in placements or upper not in placements
        if undecided and {lower, upper} <= members and not nx.has_path(graph, upper, lower):
            graph.add_edge(lower, upper)

    def earliest(number: int) -> tuple[object, ...]:
        lands = (event.at for event in histories[number].events if event.kind == "landed")
        return number in placements, next(lands, None) or EARLIEST, number

    position: dict[int, int] = {}
    under: dict[int, int | None] = {}
    last_landed = None
    for number in nx.lexicographical_topological_sort(graph, earliest):
        hinted = list(graph.predecessors(number))
        # What has landed is one line, and what is left of the stack stands on top of it.
        if last_landed and (histories[number].state != "closed" or not hinted):
            hinted.append(last_landed)
        under[number] = parents.get(number) or max(hinted, key=position.__getitem__, default=None)
        position[number] = len(position)
        if histories[number].state == "landed":
            last_landed = number
    return _positions(under, placements)


def _positions(under: dict[int, int | None], placements: Mapping[int, Placement]) -> list[Position]:
    """Walk the tree with each side branch before the main line, so that no lines cross."""
    above: dict[int | None, list[int]] = {None: [], **{number: [] for number in under}}
    weight = {number: len(under) if number in placements else 1 for number in under}
    for number, lower in reversed(under.items()):
        above[lower].append(number)
        if lower:
            weight[lower] += weight[number]

    def branches(lower: int | None, lane: int) -> list[Position]:
        heaviest_first = sorted(above[lower], key=lambda number: (-weight[number], number))
        return [Position(n, lower, lane + bool(rank)) for rank, n in enumerate(heaviest_first)]

    positions, waiting = [], branches(None, 0)
    while waiting:
        positions.append(waiting.pop())
        waiting += branches(positions[-1].number, positions[-1].lane)
    return positions
