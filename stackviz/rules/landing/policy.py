"""What every way of landing has to answer, with the answers of one that has no rules of its own."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from stackviz.rules.answers import Blocker
from stackviz.rules.branches import is_release, is_trunk
from stackviz.rules.facts import PullFacts, RepositoryFacts
from stackviz.rules.landing.running import RunningMerge, bot_merge

if TYPE_CHECKING:
    from stackviz.rules.tree import Node, Tree


@dataclass(frozen=True)
class ReviewNeed:
    lacking: str | None = None  # a clause that says what review is still needed
    unchecked: str | None = None  # what had to be taken on trust
    approvers_checked: bool = False  # the approvers were compared with a list of who may approve


class LandingPolicy:
    """The way in which one PR would land. `choice.py` picks the subclass."""

    # A cancelled job counts only if the failure classifier lists it.
    ignores_unlisted_cancellations = False
    # It asks Dr. CI itself, and so overlooks nothing that only stackviz's own history excuses.
    excuses_only_classified = False
    # What lands is the commit on ghstack's `orig` branch, not the PR's head.
    lands_orig_branch = False
    # Kinds of blocker that stop this PR's own merge, but not that of a PR above it.
    waived_on_lower: frozenset[str] = frozenset()

    def __init__(self, facts: PullFacts, repository: RepositoryFacts) -> None:
        self.facts, self.repository = facts, repository
        self.url = f"{repository.url}/pull/{facts.number}"

    # Where it lands

    @property
    def trunk(self) -> str:
        """The branch that it is meant for. Empty if not even the default branch is known."""
        base, stack = self.facts.pull.base_ref, self.facts.native_stack
        if base and self.is_trunk(base):
            return base
        return (stack.trunk if stack else self.facts.trunk) or self.repository.default_branch

    def is_trunk(self, branch: str) -> bool:
        return is_trunk(branch, self.repository.default_branch)

    @property
    def is_for_a_release(self) -> bool:
        default = self.repository.default_branch
        return self.trunk != default if default else is_release(self.trunk)

    def points_at_trunk(self, node: "Node") -> bool:
        """Whether merging it, as the bottom PR, would reach a trunk."""
        facts, base = self.facts, self.facts.pull.base_ref
        placed = node.position.under or node.placement.source == "git"
        if facts.classic or (self.lands_orig_branch and facts.ghstack and placed):
            return True
        return base is None or self.is_trunk(base)

    # CI

    def blocks(self, job: str, excused: bool) -> bool:
        """Whether a failed job stops the merge. It is `excused` as flaky, unstable or trunk's."""
        return not excused

    @property
    def missing_checks(self) -> list[str]:
        """Required checks that are known never to have reported."""
        return []

    def waits_for_running_jobs(self, node: "Node") -> bool:
        return True

    # Review

    @property
    def requires_review(self) -> bool:
        return True

    def review_need(self, approvers: list[str]) -> ReviewNeed:
        """What is still needed of a PR that has an approval."""
        if self.facts.pull.review_decision == "REVIEW_REQUIRED":
            return ReviewNeed(lacking="needs another approval")
        return ReviewNeed()

    # What lands

    @property
    def needs_release_label(self) -> bool:
        """Where its labels are not known, a bot's reminder tells."""
        facts = self.facts
        reminded = any(comment.message.kind == "label_needed" for comment in facts.bot_comments)
        return facts.pull.labels is None and reminded

    def blockers(self, node: "Node", tree: "Tree") -> Iterator[Blocker]:
        """What only this way of landing refuses. `node.blockers` holds the common ones by now."""
        yield from ()

    def running_merge(self, node: "Node", tree: "Tree") -> RunningMerge | None:
        """A merge that the merge bot has announced, whatever else is known of the repository."""
        return bot_merge(node, tree)

    def has_retried_since(self, failed_at: datetime | None) -> bool:
        """Whether a failed merge was followed by an attempt that its history does not show."""
        return False

    def lands_with(self, lower: "LandingPolicy") -> bool:
        """Whether this PR's merge would take the PR under it along."""
        return False

    def can_merge(self, node: "Node") -> bool:
        kinds = {blocker.kind for blocker in node.blockers}
        if not self.waits_for_running_jobs(node):
            kinds.discard("ci_pending")
        return not kinds

    def can_be_taken_along(self, node: "Node") -> bool:
        return self.can_merge(node)

    def caveats(self, node: "Node", path: list["Node"]) -> Iterator[str]:
        """Sentences about an open PR. `path` is what can land, bottom first."""
        yield from ()

    def unchecked(self, node: "Node", path: list["Node"]) -> Iterator[str]:
        """What could not be checked about a PR that can land."""
        if self.facts.classic:
            yield "conflicts with the trunk"

    # Commands

    @property
    def land_command(self) -> str:
        raise NotImplementedError

    @property
    def land_ignoring_failures_command(self) -> str | None:
        return None

    @property
    def rebase_command(self) -> str:
        """For a rebase that meets no conflict."""
        return self.check_out_command

    @property
    def rebase_onto_tip_command(self) -> str:
        """The same, where the trunk's very latest commits are needed."""
        return self.rebase_command

    @property
    def check_out_command(self) -> str:
        return f"{'ghstack' if self.facts.ghstack else 'gh pr'} checkout {self.url}"

    def label_command(self, label: str) -> str:
        return f"gh pr edit {self.url} --add-label {shlex.quote(label)}"

    @property
    def reverts_pulls_above(self) -> bool:
        return True

    def revert_command(self, shas: list[str | None]) -> str | None:
        """`shas` are the commits of the landed PRs above, top first, and then its own."""
        known = [sha for sha in shas if sha and sha.isalnum()]
        return f"git revert {' '.join(dict.fromkeys(known))}" if known == shas else None
