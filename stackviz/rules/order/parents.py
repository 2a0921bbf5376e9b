"""Which PR sits on which: from git where that is known, else from branches and stack lists."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import takewhile

import networkx as nx

from stackviz.formats.stack_list import MAX_STACK
from stackviz.rules.answers import OrderSource, State
from stackviz.rules.branches import as_head, is_trunk
from stackviz.rules.facts import PullFacts
from stackviz.rules.history.events import EARLIEST

# From this version on, ghstack keeps rows in the list for PRs that have left the stack.
_CARRIES_ROWS_OVER = [0, 15]


@dataclass(frozen=True)
class Placement:
    parent: int | None = None
    source: OrderSource | None = None
    outdated: bool = False  # holds another revision of its parent than the parent's latest
    holds_closed: bool = False  # holds an abandoned PR's change, between its parent's and its own
    cut: bool = False  # its parent was dropped, to end a cycle or an overlong stack


class HeadBranches:
    """Finds the PR whose head branch is another's base."""

    def __init__(
        self, pulls: Mapping[int, PullFacts], is_open: Callable[[int], bool], default_branch: str
    ) -> None:
        self._owners = {}
        for number in sorted(pulls, key=lambda number: (is_open(number), number)):
            pull = pulls[number].pull
            if pull.head_ref and not pull.from_fork and not is_trunk(pull.head_ref, default_branch):
                self._owners[pull.head_ref] = number

    def under(self, facts: PullFacts) -> int | None:
        owner = self._owners.get(as_head(facts.pull.base_ref or ""))
        return None if owner == facts.number else owner


def place(
    pulls: Mapping[int, PullFacts], states: Mapping[int, State], default_branch: str
) -> dict[int, Placement]:
    """Give each open or unknown PR its parent. The result is a forest."""
    finder = _ParentFinder(pulls, states, default_branch)
    placements = {number: finder.place(pulls[number]) for number in sorted(finder.unfinished)}
    if not any(placement.parent for placement in placements.values()):
        return placements
    for cycle in list(nx.simple_cycles(forest(placements))):
        differing = [n for n in cycle if pulls[n].rows != pulls[placements[n].parent or n].rows]
        weakest = min(differing or cycle)
        placements[weakest] = Placement(source=placements[weakest].source, cut=True)
    if len(placements) > MAX_STACK:
        for depth, layer in enumerate(nx.topological_generations(forest(placements))):
            if depth and depth % MAX_STACK == 0:
                placements.update(dict.fromkeys(layer, Placement(cut=True)))
    return placements


def forest(placements: Mapping[int, Placement]) -> "nx.DiGraph[int]":
    """Edges run upwards, from a parent to its child, here and in every graph of the rules."""
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from(placements)
    graph.add_edges_from((spot.parent, n) for n, spot in placements.items() if spot.parent)
    return graph


class _ParentFinder:
    def __init__(
        self, pulls: Mapping[int, PullFacts], states: Mapping[int, State], default_branch: str
    ) -> None:
        self.pulls, self.states = pulls, states
        self.unfinished = {number for number in pulls if states[number] in ("open", "unknown")}
        self.heads = HeadBranches(pulls, self.unfinished.__contains__, default_branch)
        self.namers: dict[int, list[PullFacts]] = defaultdict(list)
        for facts in pulls.values():
            for number in facts.named:
                self.namers[number].append(facts)

    def place(self, facts: PullFacts) -> Placement:
        placement = self._find(facts)
        order = facts.ancestry if placement.source == "git" else facts.rows or [facts.number]
        under = reversed(order[: order.index(facts.number)])
        between = takewhile(lambda number: number != placement.parent, under)
        return replace(placement, holds_closed=any(self.states.get(n) == "closed" for n in between))

    def _find(self, facts: PullFacts) -> Placement:
        if facts.ancestors is not None:
            return self._by_git(facts)
        if (native := facts.native_stack) and facts.number in native.pulls:
            parent = self._first_under(facts, native.pulls)
            return Placement(parent, "branch" if parent else None)
        parent = self._by_branch(facts)
        if parent or not (facts.sapling or facts.classic or self._is_bare(facts)):
            return Placement(parent, "branch" if parent else None)
        if facts.own_list:
            parent = self._first_under(facts, facts.rows)
            if parent and self._was_carried_over(facts, self.pulls[parent]):
                parent = None
            return Placement(parent, "list")
        return Placement(self._by_others(facts), "list")

    @staticmethod
    def _is_bare(facts: PullFacts) -> bool:
        return facts.pull.head_ref is None and facts.pull.base_ref is None

    def _can_be_parent(self, number: int, child: PullFacts) -> bool:
        return number in self.unfinished and child.may_sit_on(self.pulls[number])

    def _by_git(self, facts: PullFacts) -> Placement:
        for ancestor in facts.ancestors or []:
            if self._can_be_parent(ancestor.number, facts):
                latest = self.pulls[ancestor.number].tree
                return Placement(ancestor.number, "git", latest not in (None, ancestor.tree))
        return Placement(None, "git")

    def _by_branch(self, facts: PullFacts) -> int | None:
        visited = {facts.number}
        while (number := self.heads.under(facts)) and number not in visited:
            if number in self.unfinished:
                return number
            visited.add(number)
            facts = self.pulls[number]
        return None

    def _first_under(self, facts: PullFacts, rows: list[int]) -> int | None:
        under = reversed(rows[: rows.index(facts.number)])
        return next((number for number in under if self._can_be_parent(number, facts)), None)

    def _by_others(self, facts: PullFacts) -> int | None:
        """A finished PR's list is frozen, so it only places PRs that nothing else is known of."""
        number = facts.number
        namers = [
            namer
            for namer in self.namers[number]
            if namer.may_sit_on(facts) and (namer.number in self.unfinished or not facts.seen)
        ]
        if not namers:
            return None
        best = max(
            namers,
            key=lambda namer: (
                namer.number in self.unfinished,
                namer.pull.updated_at or EARLIEST,
                len(namer.rows),
                namer.number,
            ),
        )
        return self._first_under(facts, best.ancestry if number in best.ancestry else best.rows)

    def _was_carried_over(self, facts: PullFacts, candidate: PullFacts) -> bool:
        if not facts.own_list or facts.own_list.version[:2] < _CARRIES_ROWS_OVER:
            return False
        if not candidate.own_list or candidate.rows == facts.rows:
            return False
        return self._is_untouched(candidate, facts.rows) or self._is_displaced(
            candidate, facts.rows
        )

    def _is_untouched(self, candidate: PullFacts, rows: Iterable[int]) -> bool:
        """The submit that opened a PR of this list would have rewritten a true member."""
        updated = candidate.pull.updated_at
        created = (self.pulls[row].pull.created_at for row in rows if row in self.pulls)
        return updated is not None and any(at and updated < at for at in created)

    def _is_displaced(self, candidate: PullFacts, rows: list[int]) -> bool:
        """ghstack moves a dropped middle PR to the bottom of the list."""
        submitted = []
        for row in rows[rows.index(candidate.number) + 1 :]:
            if row in self.pulls and self.pulls[row].rows == rows:
                submitted.append(row)
            elif row in self.unfinished:
                break
        above = set(candidate.rows[candidate.rows.index(candidate.number) + 1 :])
        return bool(submitted) and submitted[0] not in above and not above.isdisjoint(submitted)
