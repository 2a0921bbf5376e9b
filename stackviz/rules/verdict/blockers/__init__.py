"""What stands in a PR's way. One function finds each kind, and gives the step that clears it."""

from collections.abc import Callable
from typing import get_args

from stackviz.rules.answers import Blocker, BlockerKind
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict.blockers import ci, landing, merges, reverts, review, unread

# These apply to every PR. Its landing policy adds its own, and a failed merge comes last.
BLOCKERS: list[Callable[[Node, Tree], Blocker | None]] = [
    reverts.reverted,
    ci.ci_failure,
    landing.conflict,
    landing.out_of_sync,
    landing.off_the_trunk,
    review.changes_requested,
    landing.missing_label,
    landing.incident,
    review.draft,
    review.review,
    ci.ci_pending,
    ci.ci_unknown,
    unread.unread_parts,
]

# A PR's first blocker is the one that its stack's sentence names.
_MOST_PRESSING_FIRST = get_args(BlockerKind)


def find_blockers(node: Node, tree: Tree) -> list[Blocker]:
    """Call it bottom first: a blocker can refer to the parent's."""
    node.blockers = [blocker for rule in BLOCKERS if (blocker := rule(node, tree))]
    node.blockers += list(node.policy.blockers(node, tree))
    node.blockers += filter(None, [merges.merge_failed(node, tree)])
    return sorted(node.blockers, key=lambda blocker: _MOST_PRESSING_FIRST.index(blocker.kind))
