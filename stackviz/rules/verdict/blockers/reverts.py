"""A revert that has not been answered."""

from stackviz.rules import words
from stackviz.rules.answers import Blocker, RevertChecklist
from stackviz.rules.history.pushes import last_setback
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions
from stackviz.rules.verdict.blockers.base import blocker


def reverted(node: Node, tree: Tree) -> Blocker | None:
    revert, checklist = last_setback(node, "reverted"), node.ci_result.after_revert
    # A label alone does not say when, so a push may have answered it long ago.
    if not revert or not checklist or (revert.inferred and not revert.at):
        return None
    if checklist.since in ("changed", "unknown"):
        return _untried(node, checklist)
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
    if along and along.state == "open" and checklist.since == "rebased":
        return None  # it only came off with the other, which has been fixed
    text = "was reverted"
    text += f" by {revert.actor}" if revert.actor else ""
    if why := ": ".join(filter(None, [revert.revert_class, words.quote(revert.reason)])):
        text += f" ({why})"
    if checklist.since == "rebased":
        text += " with only a rebase since"
    fix = actions.fix(node, f"Fix #{node.number} and land it again")
    return blocker(
        node,
        "reverted",
        text,
        fix,
        note="reverted",
        quotation=words.clip(revert.reason or ""),
        waits_on="revert",
        since=revert.at,
    )


def _untried(node: Node, checklist: RevertChecklist) -> Blocker | None:
    """A change answers a revert, unless a label would run the broken job and is not there."""
    for job in checklist.jobs:
        if job.now == "not_run" and job.label and not node.facts.has_label(job.label.lower()):
            return blocker(
                node,
                "reverted",
                f"has not run the job for which it was reverted ({words.clip(job.name)})",
                actions.label(node, f"Add {job.label} to #{node.number}", job.label),
                note="reverted, not retested",
                waits_on="revert",
            )
    return None
