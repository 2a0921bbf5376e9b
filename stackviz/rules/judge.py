"""From the facts about a set of connected PRs to their stacks and answers."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from stackviz.rules.answers import Event, PullAnswer, StackAnswer
from stackviz.rules.ci import sightings
from stackviz.rules.ci.diagnosis import diagnose
from stackviz.rules.ci.history import CommitFailures
from stackviz.rules.ci.state import read_ci
from stackviz.rules.facts import Observations, PullFacts, RepositoryFacts
from stackviz.rules.history.events import EARLIEST
from stackviz.rules.history.pruned import frozen_ci
from stackviz.rules.history.pushes import remember_push
from stackviz.rules.history.related import Histories
from stackviz.rules.landing.choice import policies
from stackviz.rules.landing.policy import LandingPolicy
from stackviz.rules.order.archive import split_off_archives
from stackviz.rules.order.grouping import Group, StoredPlace, group
from stackviz.rules.order.layout import Position, arrange
from stackviz.rules.order.moves import move_event
from stackviz.rules.order.parents import HeadBranches, Placement, place
from stackviz.rules.review.approval import read_approval
from stackviz.rules.review.changes import mark_pushes
from stackviz.rules.review.owners import with_owners
from stackviz.rules.review.requests import remember_requests
from stackviz.rules.review.reviewers import read_reviewers
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import members
from stackviz.rules.verdict.blockers import find_blockers
from stackviz.rules.verdict.blockers.ci import offer_to_ignore_failures
from stackviz.rules.verdict.blockers.merges import heed_refusals
from stackviz.rules.verdict.remedies import choose_remedies
from stackviz.rules.verdict.reviews import attention
from stackviz.rules.verdict.stack import stack_answer


@dataclass
class JudgedStack:
    group: Group
    stack: StackAnswer
    pulls: dict[int, PullAnswer]  # bottom first
    archived: set[int]
    failures: list[CommitFailures]  # for the history of failures


class Judge:
    """`pulls` must hold every PR connected to any of them, except those that are `archived`.

    `observations` are updated in place.
    """

    def __init__(
        self,
        repository: RepositoryFacts,
        pulls: Mapping[int, PullFacts],
        commits: Mapping[int, list[Event]],
        observations: Mapping[int, Observations],
        stored: Mapping[int, StoredPlace],
        now: datetime,
        archived: Set[int] = frozenset(),
    ) -> None:
        self.repository, self.now = repository, now
        self.observations, self.stored = observations, stored
        self.archived = set(archived)
        self.pulls = _with_placeholders(with_owners(pulls), archived)
        trunk = repository.default_branch
        self.histories = Histories(self.pulls, commits, trunk)
        self.states = {number: history.state for number, history in self.histories.of.items()}
        self.placements = place(self.pulls, self.states, trunk)
        self.heads = HeadBranches(self.pulls, self.placements.__contains__, trunk)

    def stacks(self) -> list[JudgedStack]:
        groups = group(self.states, self.placements, filter(self._holds, self._ties()), self.stored)
        for found in [each for each in groups if self._is_open(each)]:
            archives = split_off_archives(found, self.pulls, self.histories.of)
            groups += archives
            self.archived -= found.members
            self.archived.update(*(archive.members for archive in archives))
        return [self._judge(found) for found in groups]

    def _is_open(self, found: Group) -> bool:
        return any(self.states[number] == "open" for number in found.members)

    def _ties(self) -> Iterator[tuple[int, int]]:
        for number, facts in self.pulls.items():
            named = (self.pulls[other] for other in facts.named if other in self.pulls)
            yield from ((number, other.number) for other in named if facts.may_sit_on(other))
            if under := self._branch_under(facts):
                yield number, under

    def _holds(self, tie: tuple[int, int]) -> bool:
        """An archive draws in only PRs that are new, not those that their stack has kept."""
        kept = (number in self.stored and number not in self.archived for number in tie)
        return self.archived.isdisjoint(tie) or not any(kept)

    def _branch_under(self, facts: PullFacts) -> int | None:
        """A finished PR's base may be a name that a newer PR has taken over."""
        under = self.heads.under(facts)
        opened = self.pulls[under].pull.created_at if under else None
        return None if opened and facts.pull.closed_at and opened > facts.pull.closed_at else under

    def _hints(self, numbers: set[int]) -> Iterator[tuple[int, int]]:
        """(lower, upper) pairs, from the surest evidence to the weakest."""
        pulls = sorted(
            (self.pulls[number] for number in numbers),
            key=lambda facts: (facts.pull.updated_at or EARLIEST, len(facts.rows), facts.number),
            reverse=True,
        )
        for facts in pulls:
            yield from pairwise(facts.ancestry)
            if land := self.histories.of[facts.number].last("landed"):
                yield from pairwise([*land.others, facts.number])
            if lower := self._branch_under(facts):
                yield lower, facts.number
        for facts in pulls:
            yield from (pair for pair in pairwise(facts.rows) if pair[1] == facts.number)
        for facts in pulls:
            yield from pairwise(row for row in facts.rows if row in numbers)
        for facts in pulls:
            yield from (
                (had, facts.number) for had in self.observations[facts.number].parents[::-1]
            )

    def _judge(self, found: Group) -> JudgedStack:
        hints = self._hints(found.members) if found.members - self.placements.keys() else []
        policy_of = policies(self.repository, [self.pulls[number] for number in found.members])
        nodes = {
            position.number: self._node(position, policy_of[position.number], found)
            for position in arrange(found.members, self.placements, self.histories.of, hints)
        }
        tree = Tree(nodes, self.repository, self.now)
        deadlines = [node.ci_result.changes_at for node in tree.open]
        heed_refusals(tree)
        for node in nodes.values():
            self._read_review(node)
        choose_remedies(diagnose(tree))
        for node in tree.open:
            node.blockers = find_blockers(node, tree)
            if merge := tree.running_merge(node):
                deadlines.append(merge.ends_by)
        offer_to_ignore_failures(tree)
        stack = stack_answer(tree, self.histories)
        stack.look_again_at = min(filter(None, deadlines), default=None)
        answers = {
            row.number: members.pull_answer(nodes[row.number], row, tree, self.histories)
            for row in stack.pulls
        }
        archived = found.members & self.archived
        for number in archived:
            answers[number].revert_preview = None  # what it would take along is in other stacks
        for number, answer in answers.items():
            answer.attention = attention(nodes[number], stack.actions)
        failures = [sightings.on_pull(node, self.now) for node in nodes.values() if node.ci.sha]
        return JudgedStack(found, stack, answers, archived, failures)

    def _node(self, position: Position, policy: LandingPolicy, found: Group) -> Node:
        """What can be said of one PR without looking at the rest of its stack."""
        facts = self.pulls[position.number]
        result = read_ci(facts, self.repository, policy, self.now)
        node = Node(
            facts=facts,
            observed=self.observations[position.number],
            history=self.histories.of[position.number],
            placement=self.placements.get(position.number, Placement()),
            position=position,
            policy=policy,
            ci=result.ci,
            ci_result=result,
            untested=result.untested,
            approval=read_approval(facts, policy),
        )
        if node.observed.ci_frozen and node.state != "open":
            node.ci = frozen_ci(node.observed)
        else:
            node.observed.ci_frozen = False
            remember_push(node, self.now)
        if node.state == "open":
            self._remember_place(node, found)
        elif self.repository.incidents is not None:
            node.ci.incidents = []  # today's incidents are nothing to a finished PR
        return node

    def _read_review(self, node: Node) -> None:
        facts, observed = node.facts, node.observed
        mark_pushes(facts, observed.pushes)
        remember_requests(facts, observed)
        node.reviewers = read_reviewers(facts, observed, node.approval, self.repository)
        for reviewer in node.reviewers if node.state != "open" else ():
            reviewer.turn = None

    def _remember_place(self, node: Node, found: Group) -> None:
        observed, placement = node.observed, node.placement
        event = move_event(node.facts, observed, placement, found.members, self.states, self.stored)
        if event:
            observed.shape_events.append(event)
        if placement.parent and observed.parents[-1:] != [placement.parent]:
            observed.parents = [
                *(n for n in observed.parents if n != placement.parent),
                placement.parent,
            ]
        observed.seen_open = True
        observed.order_source = placement.source
        observed.placed_at = node.facts.pull.updated_at


def _with_placeholders(pulls: Mapping[int, PullFacts], archived: Set[int]) -> dict[int, PullFacts]:
    real = {number: facts for number, facts in pulls.items() if not facts.pull.missing}
    named = {
        other
        for number, facts in real.items()
        if (facts.sapling or not facts.pull.from_fork) and number not in archived
        for other in facts.named
    }
    unseen = named - pulls.keys() - archived
    return real | {number: PullFacts.placeholder(number) for number in unseen}
