"""A stack while it is being judged."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from stackviz.formats.bots import Message
from stackviz.rules.answers import CI, Blocker, Reviewer, State
from stackviz.rules.ci import jobs
from stackviz.rules.ci.causes import is_label_cause
from stackviz.rules.ci.state import CIResult
from stackviz.rules.facts import Observations, PullFacts, RepositoryFacts
from stackviz.rules.history.events import History
from stackviz.rules.landing.conflicts import reported_conflicts
from stackviz.rules.landing.policy import LandingPolicy
from stackviz.rules.landing.running import RunningMerge
from stackviz.rules.order.layout import Position
from stackviz.rules.order.parents import Placement
from stackviz.rules.review.approval import Approval


@dataclass(eq=False)
class Node:
    facts: PullFacts
    observed: Observations
    history: History
    placement: Placement
    position: Position
    policy: LandingPolicy
    ci: CI
    ci_result: CIResult  # what `ci` was made from
    approval: Approval
    untested: bool  # whatever fails or runs, nothing shows that its code was tested
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)  # unfinished ones
    above: int = 0  # unfinished PRs that include this one's change
    inherited: dict[str, int] = field(default_factory=dict)  # cause key to the PR to fix
    refused_as_out_of_sync: bool = False  # by the merge bot, and not resubmitted since
    blockers: list[Blocker] = field(default_factory=list)
    reviewers: list[Reviewer] = field(default_factory=list)

    @property
    def number(self) -> int:
        return self.facts.number

    @property
    def state(self) -> State:
        return self.history.state

    @property
    def unfinished(self) -> bool:
        return self.state in ("open", "unknown")

    @cached_property
    def passed_families(self) -> set[str]:
        failed = (failure.job for failure in self.ci.failures if failure.category != "above")
        return jobs.passed_families(self.facts.checks, failed)

    @property
    def pushed_at(self) -> datetime | None:
        return self.observed.pushes[-1].at if self.observed.pushes else None

    @property
    def changed_at(self) -> datetime | None:
        """When it was last pushed, or else opened."""
        return self.pushed_at or self.facts.pull.created_at

    @property
    def fails_label_check(self) -> bool:
        return any(cause.blocking and is_label_cause(cause) for cause in self.ci.causes)

    @property
    def awaited_reviewers(self) -> list[Reviewer]:
        """Those who have looked before come first, and teams and code owners last."""
        awaited = [reviewer for reviewer in self.reviewers if reviewer.is_awaited]
        return sorted(awaited, key=lambda r: (not r.reviewed_at, "/" in r.name, r.code_owner))

    @property
    def unanswered_reviewers(self) -> list[Reviewer]:
        return [reviewer for reviewer in self.reviewers if reviewer.is_unanswered]

    def ancestors(self) -> Iterator["Node"]:
        lower = self.parent
        while lower:
            yield lower
            lower = lower.parent

    def lowest_with(self, kind: str) -> int | None:
        """The PR under it at which a blocker begins that stops a whole stack at once."""
        lower = self.parent and self.parent.blocker(kind)
        return (lower.inherited_from or lower.pull) if lower else None

    def blocker(self, kind: str) -> Blocker | None:
        return next((blocker for blocker in self.blockers if blocker.kind == kind), None)


@dataclass
class Tree:
    nodes: dict[int, Node]  # bottom first
    repository: RepositoryFacts
    now: datetime

    def __post_init__(self) -> None:
        for node in self.nodes.values():
            if node.unfinished:
                node.parent = self.nodes.get(node.placement.parent or 0)
            elif under := self.nodes.get(node.position.under or 0):
                node.parent = under if under.unfinished else under.parent
        for node in reversed(self.nodes.values()):
            if node.parent and node.unfinished:
                node.parent.children.insert(0, node)
                node.parent.above += node.above + 1

    @cached_property
    def open(self) -> list[Node]:
        return [node for node in self.nodes.values() if node.state == "open"]

    @property
    def base_sha(self) -> str | None:
        """The trunk commit under the lowest open PR."""
        if not self.open or not self.open[0].policy.points_at_trunk(self.open[0]):
            return None
        facts = self.open[0].facts
        return facts.trunk_sha or (None if facts.classic else facts.pull.base_sha)

    @cached_property
    def conflicts(self) -> dict[int, Message]:
        return reported_conflicts(self.open)

    def running_merge(self, node: Node) -> RunningMerge | None:
        return node.policy.running_merge(node, self)
