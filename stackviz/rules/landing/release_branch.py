"""A PR for a release branch. The merge bot and `ghstack land` only aim at the default branch."""

from collections.abc import Iterator

from stackviz.rules.answers import Blocker
from stackviz.rules.landing.policy import LandingPolicy
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions
from stackviz.rules.verdict.blockers.base import blocker


class ReleaseBranch(LandingPolicy):
    """No command lands it, so it is never offered."""

    def blockers(self, node: Node, tree: Tree) -> Iterator[Blocker]:
        yield blocker(
            node,
            "release_branch",
            f"has to be merged into {self.trunk} by that branch's maintainers",
            actions.wait(node, f"Wait for the maintainers of {self.trunk} to merge #{node.number}"),
            note=f"for {self.trunk}",
            waits_on="merge",
            needs_action=False,
            inherited_from=node.lowest_with("release_branch"),
        )

    def caveats(self, node: Node, path: list[Node]) -> Iterator[str]:
        default = self.repository.default_branch or "the default branch"
        yield f"No command is offered for {self.trunk}: the usual one only lands on {default}."
