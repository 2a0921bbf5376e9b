"""A revert that has not been answered."""

from stackviz.rules import words
from stackviz.rules.answers import Blocker
from stackviz.rules.history.pushes import standing_setback
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions
from stackviz.rules.verdict.blockers.base import blocker


def reverted(node: Node, tree: Tree) -> Blocker | None:
    revert = standing_setback(node, "reverted")
    # A label alone does not say when, so a push may have answered it long ago.
    if not revert or (revert.inferred and not revert.at):
        return None
    along = tree.nodes.get(revert.via or 0)
    if along and (lower := along.blocker("reverted")):
        return blocker(
            node,
            "reverted",
            f"was reverted along with #{along.number}",
            lower.action,
            note=f"reverted with #{along.number}",
            waits_on="revert",
            since=revert.at,
            inherited_from=along.number,
        )
    text = "was reverted"
    text += f" by {revert.actor}" if revert.actor else ""
    if why := ": ".join(filter(None, [revert.revert_class, words.quote(revert.reason)])):
        text += f" ({why})"
    fix = actions.fix(node, tree, f"Fix #{node.number} and land it again")
    return blocker(node, "reverted", text, fix, note="reverted", waits_on="revert", since=revert.at)
