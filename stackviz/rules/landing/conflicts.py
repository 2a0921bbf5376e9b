"""The conflicts with the trunk that the merge bot's merges and rebases have met."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from stackviz.formats.bots import Message
from stackviz.rules.branches import same_commit

if TYPE_CHECKING:
    from stackviz.rules.tree import Node

_GIT_RAN = ("merge_started", "merge_failed", "rebase_failed", "rebase_succeeded")


def reported_conflicts(nodes: Iterable["Node"]) -> dict[int, Message]:
    """By the PR whose commit did not apply, which can be under the one that got the command."""
    found = {}
    for node in nodes:
        if message := _standing_conflict(node):
            named = (n for n in node.ancestors() if same_commit(n.facts.orig_sha, message.sha))
            found[next(named, node).number] = message
    return found


def _standing_conflict(node: "Node") -> Message | None:
    last = next((c for c in reversed(node.facts.bot_comments) if c.message.kind in _GIT_RAN), None)
    if not last or last.message.problem != "conflict":
        return None
    answered = last.at and node.pushed_at and node.pushed_at > last.at
    return None if answered or node.policy.has_retried_since(last.at) else last.message
