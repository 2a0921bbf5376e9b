"""What stands in a PR's way. One function finds each kind, and gives the step that clears it."""

from collections.abc import Callable
from typing import get_args

from stackviz.rules.answers import Blocker, BlockerKind
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict.blockers import ci, landing, reverts, review, unread

# These apply to every PR. Its landing policy adds its own.
BLOCKERS: list[Callable[[Node, Tree], Blocker | None]] = [
    reverts.reverted,
    landing.merge_failed,
    ci.ci_failure,
    landing.conflict,
    landing.out_of_sync,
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
    found = [blocker for rule in BLOCKERS if (blocker := rule(node, tree))]
    found += node.policy.blockers(node, tree)
    return sorted(found, key=lambda blocker: _MOST_PRESSING_FIRST.index(blocker.kind))
