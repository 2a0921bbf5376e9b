"""A review that is still to be asked for, given or answered."""

from stackviz.rules import words
from stackviz.rules.answers import Action, Blocker
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions
from stackviz.rules.verdict.blockers.base import blocker


def changes_requested(node: Node, tree: Tree) -> Blocker | None:
    if not (objections := node.approval.objections):
        return None
    who = sorted(review.author for review in objections if review.author)
    return blocker(
        node,
        "changes_requested",
        "has changes requested" + (f" by {words.listing(who)}" if who else ""),
        actions.for_author("respond", node, tree, f"Answer the review of #{node.number}"),
        note="changes requested",
        waits_on="author",
        reasons=who,
        since=objections[0].submitted_at,
    )


def draft(node: Node, tree: Tree) -> Blocker | None:
    if not node.facts.draft:
        return None
    step = f"Mark #{node.number} ready for review"
    command = f"gh pr ready {actions.pull_url(node, tree)}" if node.facts.pull.draft else None
    return blocker(
        node,
        "draft",
        "is a draft",
        actions.for_author("request_review", node, tree, step, command),
        note="draft",
        waits_on="author",
        needs_action=False,
    )


def review(node: Node, tree: Tree) -> Blocker | None:
    if not node.approval.lacking:
        return None
    if asked := next(iter(node.facts.pull.review_requests or []), None):
        step, url = f"Review #{node.number}", f"{actions.pull_url(node, tree)}/files"
        action = Action(kind="review", pull=node.number, text=step, actor=asked, url=url)
    else:
        step = f"Find a reviewer for #{node.number}"
        action = actions.for_author("request_review", node, tree, step)
    return blocker(
        node,
        "review",
        node.approval.lacking,
        action,
        note="needs review",
        waits_on="review",
        needs_action=False,
        actor=asked,
        since=node.facts.pull.created_at,
    )
