"""Who has approved a PR, who objects, and whether that is enough."""

from dataclasses import dataclass

from stackviz.formats.bots import is_bot
from stackviz.rules.facts import PullFacts
from stackviz.rules.landing.policy import LandingPolicy
from stackviz.snapshot import Review

VERDICTS = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")
_OUTSIDERS = {"NONE", "FIRST_TIMER", "FIRST_TIME_CONTRIBUTOR", "MANNEQUIN"}


@dataclass
class Approval:
    approvers: list[str]
    objections: list[Review]
    lacking: str | None = None  # a clause that says what review is still needed
    unchecked: str | None = None  # what had to be taken on trust

    @property
    def granted(self) -> bool:
        return self.lacking is None


def read_approval(facts: PullFacts, policy: LandingPolicy) -> Approval:
    pull = facts.pull
    opinions = _opinions(pull.reviews or [])
    approvals = [review for review in opinions if review.state == "APPROVED"]
    objections = [review for review in opinions if review.state == "CHANGES_REQUESTED"]
    by_insider = not all(map(_is_outsider, approvals))
    approval = Approval(
        approvers=[review.author for review in approvals if review.author],
        objections=[review for review in objections if not (by_insider and _is_outsider(review))],
    )
    if pull.review_decision == "CHANGES_REQUESTED" and not approval.objections:
        approval.objections = [Review(author=None, state="CHANGES_REQUESTED")]
    if not approval.approvers and pull.review_decision != "APPROVED":
        unknown = pull.reviews is None and not pull.review_decision
        if policy.requires_review:
            approval.lacking = "has no known approval" if unknown else "needs a review"
        return approval
    need = policy.review_need(approval.approvers)
    approval.lacking, approval.unchecked = need.lacking, need.unchecked
    if approval.granted and _dr_ci_wants_more(facts, approvals):
        approval.lacking, approval.unchecked = "needs another approval according to Dr. CI", None
    trusted = by_insider or need.approvers_checked or pull.review_decision == "APPROVED"
    if approval.granted and not trusted:
        approval.unchecked = "whether the approver, who seems to be an outsider, has write access"
    return approval


def _dr_ci_wants_more(facts: PullFacts, approvals: list[Review]) -> bool:
    """Dr. CI can see the teams that merge rules name. Its word ends with a newer approval."""
    said_at = facts.report_at
    newer = any(said_at and r.submitted_at and r.submitted_at > said_at for r in approvals)
    return facts.stage == "needs_approval" and not newer


def _opinions(reviews: list[Review]) -> list[Review]:
    """Each reviewer's last word."""
    return list({review.author: review for review in reviews if review.state in VERDICTS}.values())


def _is_outsider(review: Review) -> bool:
    """Anyone can review a public PR, and neither GitHub nor the merge bot heeds a passer-by.

    A private member of the organisation looks the same, so such a review is never simply dropped.
    """
    return review.association in _OUTSIDERS and not is_bot(review.author)
