"""Landing by `ghstack land`, which pushes a PR and those under it to the default branch."""

from stackviz.rules.answers import Blocker
from stackviz.rules.landing import refusals
from stackviz.rules.landing.branch_rules import UnderBranchRules
from stackviz.rules.landing.policy import LandingPolicy
from stackviz.rules.tree import Node, Tree


class GhstackLand(UnderBranchRules):
    lands_orig_branch = True

    def lands_with(self, lower: LandingPolicy) -> bool:
        return isinstance(lower, GhstackLand)

    @property
    def may_be_refused(self) -> bool:
        """Whether GitHub shows signs of protection on the branch that a direct-mode PR is for."""
        state = self.facts.merge_state
        signs = [
            self.rules.refuses_pushes,
            self.status in ("BLOCKED", "BEHIND"),
            self.facts.pull.review_decision,
            state and state.required_checks,
        ]
        return any(signs)

    def refusal(self, node: Node, tree: Tree) -> Blocker | None:
        """Lands that went through show that the team may push despite the protection."""
        if self.rules.refuses_pushes and self.repository.habits.ghstack != "ghstack_land":
            return refusals.push_refused(node)
        return super().refusal(node, tree)

    @property
    def land_command(self) -> str:
        return f"ghstack land {self.url}"
