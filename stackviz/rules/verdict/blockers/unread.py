"""Something that GitHub would not tell may stand in the way."""

from stackviz.rules.answers import Blocker
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions
from stackviz.rules.verdict.blockers.base import blocker


def unread_parts(node: Node, tree: Tree) -> Blocker | None:
    if not (unread := node.facts.pull.unread) or node.ci.state == "unknown":
        return None
    return blocker(
        node,
        "ci_unknown",
        f"cannot be judged, because GitHub did not give: {', '.join(unread)}",
        actions.wait(node, f"Check #{node.number} on GitHub"),
        note="not fully read",
        waits_on="ci",
        needs_action=False,
    )
