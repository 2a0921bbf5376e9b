"""Which PRs form a stack, and which stored stack each one continues.

An example. Stack 7 held #1, #2 and #3. Then #1 landed, and #3 was moved onto the trunk, where the
new #4 sits on it. #4 also lists #9, of which nothing is known but that it closed.

1. Parents give two trees of open PRs: {#2} and {#3, #4}. Each is a group, known by its lowest
   number, its *leader*: 2 and 3.
2. Stack 7 has one open PR in each group. The tie goes to the lower PR: group 2 is its *heir*.
3. #1 was open in stack 7, so it stays with that stack's heir, group 2.
4. #9 was never seen open, so it joins the nearest group that names it, group 3.

The result is stack 7 with {#1, #2}, and a new stack with {#9, #3, #4}.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import networkx as nx

from stackviz.rules.answers import State
from stackviz.rules.order.parents import Placement, forest


@dataclass(frozen=True)
class StoredPlace:
    """Where the previous rebuild left a PR."""

    stack: int
    position: int
    state: State
    parent: int | None
    stays: bool  # once finished: it was open there, or was archived there


@dataclass
class Group:
    members: set[int]
    stack: int | None = None  # the id that it keeps
    absorbed: list[int] = field(default_factory=list)  # ids that now lead to it


def group(
    states: Mapping[int, State],
    placements: Mapping[int, Placement],
    ties: Iterable[tuple[int, int]],
    stored: Mapping[int, StoredPlace],
) -> list[Group]:
    """Open PRs are grouped by their parents alone. The rest follow them.

    A PR that finished in a stack stays there. One that was first seen finished, or was never seen,
    goes with the nearest PR that `ties` (lists, ancestry, branches) connect it to.
    """
    # A unit cannot be divided: a tree of unfinished PRs, or one finished PR.
    unit = {number: number for number in states}
    for tree in nx.weakly_connected_components(forest(placements)):
        unit.update(dict.fromkeys(tree, min(tree)))
    live = {unit[number] for number, state in states.items() if state == "open"}
    leader = {name: name for name in sorted(live)}
    heirs = _heirs({n: unit[n] for n in states if unit[n] in live}, stored)
    for number in sorted(states.keys() - placements.keys()):
        if number in stored and stored[number].stays:
            leader[number] = heirs.setdefault(stored[number].stack, number)

    tied: nx.Graph[int] = nx.Graph()
    tied.add_nodes_from(sorted(set(unit.values())))
    tied.add_edges_from(sorted({(unit[a], unit[b]) for a, b in ties if unit[a] != unit[b]}))
    _spread(leader, tied)
    for cluster in list(nx.connected_components(tied.subgraph(tied.nodes - leader.keys()))):
        former = (stored[name].stack for name in sorted(cluster) if name in stored)
        heir = next((heirs[stack] for stack in former if heirs.get(stack) in live), min(cluster))
        leader.update(dict.fromkeys(cluster, heir))

    leaders = {number: leader[unit[number]] for number in states}
    return _name_groups(leaders, _heirs(leaders, stored) | heirs, stored)


def _spread(leader: dict[int, int], tied: "nx.Graph[int]") -> None:
    frontier = list(leader)
    for name in frontier:
        for neighbour in tied[name]:
            if neighbour not in leader:
                leader[neighbour] = leader[name]
                frontier.append(neighbour)


def _heirs(leaders: Mapping[int, int], stored: Mapping[int, StoredPlace]) -> dict[int, int]:
    """For each stored stack, the group that has most of it; on a tie, that with its lowest PR."""
    shares: dict[int, Counter[int]] = defaultdict(Counter)
    for number in sorted(
        leaders.keys() & stored.keys(), key=lambda number: stored[number].position
    ):
        shares[stored[number].stack][leaders[number]] += 1
    return {stack: counts.most_common(1)[0][0] for stack, counts in shares.items()}


def _name_groups(
    leaders: Mapping[int, int], heirs: Mapping[int, int], stored: Mapping[int, StoredPlace]
) -> list[Group]:
    groups: dict[int, Group] = defaultdict(lambda: Group(set()))
    for number in sorted(leaders):
        groups[leaders[number]].members.add(number)
    was_open = {was.stack for was in stored.values() if was.state == "open"}
    # The oldest id wins, so that a reorder that arrives in pieces ends where it began.
    for stack in sorted(heirs, key=lambda stack: (stack not in was_open, stack)):
        heir = groups[heirs[stack]]
        if heir.stack is None:
            heir.stack = stack
        else:
            heir.absorbed.append(stack)
    return list(groups.values())
