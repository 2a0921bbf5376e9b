"""Reviews, and what `.github/merge_rules.yaml` asks of one PR."""

from dataclasses import dataclass, field

from stackviz.formats.bots import is_bot
from stackviz.formats.merge_rules import MergeRule
from stackviz.rules import words
from stackviz.rules.facts import PullFacts, RepositoryFacts
from stackviz.snapshot import Review

# What PyTorch's rules nearly always demand: used where the file itself is not known.
USUAL_RULE = MergeRule(
    name="usual", patterns=["*"], approved_by=[], mandatory_checks=["EasyCLA", "Lint", "pull"]
)
_OUTSIDERS = {"NONE", "FIRST_TIMER", "FIRST_TIME_CONTRIBUTOR", "MANNEQUIN"}


@dataclass
class Approval:
    approvers: list[str]
    objections: list[Review]
    lacking: str | None = None  # a clause that says what review is still needed
    rules: list[MergeRule] = field(default_factory=list)  # those that these approvals satisfy
    unchecked: str | None = None  # what had to be taken on trust

    @property
    def granted(self) -> bool:
        return self.lacking is None


def read_approval(facts: PullFacts, repository: RepositoryFacts) -> Approval:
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
        approval.lacking = "has no known approval" if unknown else _needs_review(facts)
    elif repository.merge_rules and repository.merge_bot is not False:
        _apply_rules(approval, facts, repository)
    elif pull.review_decision == "REVIEW_REQUIRED":
        approval.lacking = "needs another approval"
    elif not by_insider and pull.review_decision != "APPROVED":
        approval.unchecked = "whether the approver, who seems to be an outsider, has write access"
    return approval


def _opinions(reviews: list[Review]) -> list[Review]:
    """Each reviewer's last word."""
    decisive = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")
    return list({review.author: review for review in reviews if review.state in decisive}.values())


def _is_outsider(review: Review) -> bool:
    """Anyone can review a public PR, and neither GitHub nor the merge bot heeds a passer-by.

    A private member of the organisation looks the same, so such a review is never simply dropped.
    """
    return review.association in _OUTSIDERS and not is_bot(review.author)


def _needs_review(facts: PullFacts) -> str:
    asked = facts.pull.review_requests
    return f"needs a review from {words.listing(asked)}" if asked else "needs a review"


def _apply_rules(approval: Approval, facts: PullFacts, repository: RepositoryFacts) -> None:
    covering = _covering_rules(facts, repository)
    approvers = {login.lower() for login in approval.approvers}
    teams = {team.lower(): logins for team, logins in repository.teams.items()}

    def allowed(rule: MergeRule) -> set[str]:
        names = [name.lower() for name in rule.approved_by]
        return {login.lower() for name in names for login in teams.get(name, [name])}

    approval.rules = [r for r in covering if not r.approved_by or approvers & allowed(r)]
    if not approval.rules:
        approval.rules = [r for r in covering if any("/" in name for name in allowed(r))]
        if approval.rules:
            approval.unchecked = "whether the approver is in a team that the merge rules name"
        elif covering:
            names = words.listing([rule.name for rule in covering])
            approval.lacking = f"needs an approval that a merge rule accepts ({names})"
        else:
            approval.lacking = "changes files that no single merge rule covers"
    elif facts.pull.files is None:
        approval.unchecked = "whether the approver's merge rule covers the changed files"


def _covering_rules(facts: PullFacts, repository: RepositoryFacts) -> list[MergeRule]:
    files = facts.pull.files or []
    return [rule for rule in repository.merge_rules or [] if all(map(rule.covers, files))]


def is_mandatory(job: str, rule: MergeRule) -> bool:
    return any(part in job for part in rule.mandatory_checks)


def checks_not_run(facts: PullFacts, rule: MergeRule) -> list[str]:
    """Empty also where the names of the checks are not known."""
    checks = facts.checks
    if not checks or checks.passed is None:
        return []
    failed = [check.name for check in checks.failed or []]
    names = "\n".join([*checks.passed, *failed, *checks.skipped, *(checks.running or [])])
    return [part for part in rule.mandatory_checks if part not in names]


def missing_mandatory_checks(facts: PullFacts, repository: RepositoryFacts) -> list[str]:
    """Any one rule is enough, so this is the least that is missing."""
    if repository.merge_bot is False or not facts.checks or facts.checks.passed is None:
        return []
    rules = _covering_rules(facts, repository)
    return min((checks_not_run(facts, rule) for rule in rules), key=len, default=[])
