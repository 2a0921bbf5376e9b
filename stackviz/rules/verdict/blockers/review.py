"""A review that is still to be asked for, given or answered."""

from datetime import datetime

from stackviz.rules import words
from stackviz.rules.answers import Action, Blocker, Reviewer, Wait
from stackviz.rules.review.requests import latest
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions, reviews
from stackviz.rules.verdict.blockers.base import blocker


def changes_requested(node: Node, tree: Tree) -> Blocker | None:
    """It stands until its reviewers approve, but needs the author only until it is answered."""
    if not (objections := node.approval.objections):
        return None
    who = sorted(review.author for review in objections if review.author)
    text = "has changes requested" + (f" by {words.listing(who)}" if who else "")
    awaited = [reviewer for reviewer in node.awaited_reviewers if reviewer.name in who]
    if who and len(awaited) == len(who):
        return blocker(
            node,
            "changes_requested",
            f"waits for {words.listing(who)} to review it again",
            reviews.review(node, awaited[0]),
            note="changes to review",
            waits_on="review",
            needs_action=False,
            reasons=who,
            since=_first_turn(awaited),
        )
    unanswered = node.unanswered_reviewers
    return blocker(
        node,
        "changes_requested",
        text,
        reviews.respond(node, unanswered),
        note="changes requested",
        waits_on="author",
        reasons=who,
        since=_first_turn(unanswered) or objections[0].submitted_at,
    )


def draft(node: Node, tree: Tree) -> Blocker | None:
    if not node.facts.draft:
        return None
    step = f"Mark #{node.number} ready for review"
    command = f"gh pr ready {node.policy.url}" if node.facts.pull.draft else None
    return blocker(
        node,
        "draft",
        "is a draft",
        actions.for_author("request_review", node, step, command),
        note="draft",
        waits_on="author",
        needs_action=False,
    )


def review(node: Node, tree: Tree) -> Blocker | None:
    if not (lacking := node.approval.lacking):
        return None

    def waiting(text: str, step: Action, note: str, on: Wait, since: datetime | None) -> Blocker:
        fields = {"note": note, "waits_on": on, "since": since, "needs_action": False}
        return blocker(node, "review", text, step, **fields)

    pull, stage = node.facts.pull, node.facts.stage
    opened_at = pull.created_at
    if unanswered := node.unanswered_reviewers:
        if not node.approval.objections:
            lacking = f"has comments from {_names(unanswered)} to answer"
        step = reviews.respond(node, unanswered)
        return waiting(lacking, step, "comments to answer", "author", _first_turn(unanswered))
    if awaited := node.awaited_reviewers:
        joint = "from" if lacking == "needs a review" else "and waits for"
        text, step = f"{lacking} {joint} {_names(awaited)}", reviews.review(node, awaited[0])
        return waiting(text, step, "needs review", "review", _first_turn(awaited))
    if stage == "in_progress":
        step = actions.for_author("request_review", node, f"Get #{node.number} ready for review")
        text = "is still in progress according to Dr. CI"
        return waiting(text, step, "in progress", "author", node.changed_at)
    if stage == "needs_issue":
        step = actions.for_author("respond", node, f"Link #{node.number} to an issue")
        text = "needs an actionable issue before it is reviewed"
        return waiting(text, step, "needs an issue", "author", opened_at)
    if pull.unnamed_requests or stage == "ready":
        asked = "a team that the token cannot see" if pull.unnamed_requests else "a maintainer"
        text, step = f"waits for a review from {asked}", reviews.review(node)
        return waiting(text, step, "needs review", "review", opened_at)
    since = latest(opened_at, *(reviewer.reviewed_at for reviewer in node.reviewers))
    return waiting(lacking, reviews.request_review(node), "needs review", "review", since)


def _names(reviewers: list[Reviewer]) -> str:
    return words.listing([reviewer.name for reviewer in reviewers])


def _first_turn(reviewers: list[Reviewer]) -> datetime | None:
    return min((r.turn.since for r in reviewers if r.turn and r.turn.since), default=None)
