"""Landing by `ghstack land`, which pushes a PR and those under it to the default branch."""

from stackviz.rules.answers import Blocker
from stackviz.rules.landing import refusals
from stackviz.rules.landing.branch_rules import UnderBranchRules
from stackviz.rules.landing.policy import LandingPolicy
from stackviz.rules.tree import Node, Tree


class GhstackLand(UnderBranchRules):
    lands_orig_branch = True

    def lands_with(self, lower: LandingPolicy) -> bool:
        return lower.facts.ghstack

    def refusal(self, node: Node, tree: Tree) -> Blocker | None:
        """Lands that went through show that the team may push despite the protection."""
        if self.rules.refuses_pushes and self.repository.habits.ghstack != "ghstack_land":
            return refusals.push_refused(node, tree)
        return super().refusal(node, tree)

    @property
    def land_command(self) -> str:
        return f"ghstack land {self.url}"
