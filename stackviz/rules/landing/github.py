"""Landing by GitHub itself: its merge button, merge queue, auto-merge and stacks."""

from collections.abc import Iterator
from datetime import datetime

from stackviz.rules.landing.branch_rules import UnderBranchRules
from stackviz.rules.landing.policy import LandingPolicy
from stackviz.rules.landing.running import RunningMerge
from stackviz.rules.tree import Node, Tree


class GitHubMerge(UnderBranchRules):
    """One merge lands one PR, so only the bottom of a stack can land."""

    def running_merge(self, node: Node, tree: Tree) -> RunningMerge | None:
        state = self.facts.pull.merge_state
        if entry := self.facts.queue_entry:
            text = "is in the merge queue"
            text += f" at position {entry.position}" if entry.position else ""
            text += ", where its checks fail" if entry.state == "UNMERGEABLE" else ""
            queue = f"{self.repository.url}/queue/{self.trunk}"
            return RunningMerge(text, f"queued ({entry.position or '?'})", entry.at, queue)
        # Auto-merge stays on through a failure, and then lands nothing until someone acts.
        if state and state.auto_merge and not any(b.needs_action for b in node.blockers):
            text = "is set to merge automatically"
            text += f" by {state.auto_merge.actor}" if state.auto_merge.actor else ""
            text += f", and {node.blockers[0].text}" if node.blockers else ""
            return RunningMerge(text, "auto-merge", state.auto_merge.at, waits_for_review=True)
        return super().running_merge(node, tree)

    def has_retried_since(self, failed_at: datetime | None) -> bool:
        state = self.facts.pull.merge_state
        asked_at = state.auto_merge.at if state and state.auto_merge else None
        return bool(self.facts.queue_entry or (asked_at and failed_at and asked_at > failed_at))

    def caveats(self, node: Node, path: list[Node]) -> Iterator[str]:
        if path[-1:] == [node] and self.rules.merge_queue:
            yield f"Merging #{node.number} adds it to the merge queue, which tests it again."
        if path[-1:] == [node] and self.is_for_a_release:
            yield f"#{node.number} merges into {self.trunk}, not into the default branch."
        if node in path and self.facts.classic:
            yield f"Merging #{node.number} does not land it yet: a bot then opens a follow-up PR."
        yield from super().caveats(node, path)

    @property
    def land_command(self) -> str:
        return f"gh pr merge {self.url}"


class GitHubStack(GitHubMerge):
    """GitHub's own stacks. Merging one PR lands all under it, each under the trunk's rules."""

    def lands_with(self, lower: LandingPolicy) -> bool:
        stack = self.facts.native_stack
        return stack is not None and lower.facts.number in stack.pulls

    def points_at_trunk(self, node: Node) -> bool:
        return self.is_trunk(self.trunk)

    @property
    def land_command(self) -> str:
        return f"gh stack merge {self.facts.number}"
