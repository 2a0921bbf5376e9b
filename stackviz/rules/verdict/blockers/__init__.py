"""What stands in a PR's way. One function finds each kind, and gives the step that clears it."""

from collections.abc import Callable

from stackviz.rules.answers import Blocker
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict.blockers import ci, landing, reverts, review

# The most pressing first: a PR's first blocker is the one that its stack's sentence names.
BLOCKERS: list[Callable[[Node, Tree], Blocker | None]] = [
    reverts.reverted,
    landing.merge_failed,
    ci.ci_failure,
    landing.conflict,
    landing.out_of_sync,
    review.changes_requested,
    landing.too_many_unrelated,
    landing.missing_label,
    landing.incident,
    review.draft,
    review.review,
    ci.ci_pending,
    ci.ci_unknown,
]


def find_blockers(node: Node, tree: Tree) -> list[Blocker]:
    """Call it bottom first: a blocker can refer to the parent's."""
    return [blocker for rule in BLOCKERS if (blocker := rule(node, tree))]
