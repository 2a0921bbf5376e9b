"""What every failure classifier has to answer."""

from dataclasses import dataclass, field
from datetime import datetime

from stackviz.rules.answers import CI, Failure
from stackviz.rules.ci.errors import Error
from stackviz.rules.facts import PullFacts
from stackviz.rules.landing.policy import LandingPolicy
from stackviz.snapshot import FailedCheck

# The categories that are no fault of the PR, as far as its classifier knows.
EXCUSED = {
    "flaky", "broken_trunk", "unstable", "unjudged", "crcr", "ai_suppressed", "above", "superseded",
}  # fmt: skip


@dataclass(eq=False)
class FailedJob:
    check: FailedCheck
    category: str
    errors: list[Error]  # never empty
    blocking: bool = True
    caused_by: "FailedJob | None" = None  # the job whose failure cancelled or failed this one
    hud_url: str | None = None
    issues: list[int] = field(default_factory=list)
    note: str | None = None

    @property
    def name(self) -> str:
        return self.check.name

    @property
    def cancelled(self) -> bool:
        return self.check.outcome == "cancelled" or self.category == "cancelled"

    def as_failure(self) -> Failure:
        first, *others = self.caused_by.errors[:1] if self.caused_by else self.errors
        return Failure(
            job=self.name,
            category="consequence" if self.caused_by else self.category,
            blocking=self.blocking,
            cause=first.key,
            other_causes=[error.key for error in others],
            excerpt=self.errors[0].headline,
            url=self.check.url,
            hud_url=self.hud_url,
            id=self.check.id,
            issues=self.issues,
            note=self.note,
        )


class Classifier:
    # Whom to name in evidence for its categories. None if they are stackviz's own.
    name: str | None = None

    def __init__(self, facts: PullFacts, policy: LandingPolicy, now: datetime) -> None:
        self.facts, self.policy, self.now = facts, policy, now
        self.deadlines: list[datetime] = []  # when time alone changes a category

    def failed_jobs(self) -> list[FailedJob]:
        raise NotImplementedError

    def add_report(self, ci: CI) -> None:
        """Fill in what else it knows about the head."""

    def doubt_without_checks(self) -> str | None:
        """Why no failure is not a pass, when the head's checks are not known."""
        checks = self.facts.pull.checks
        if checks and checks.unavailable:
            return (
                "CI is unavailable: the token may not read checks. Use a classic token or an App."
            )
        return "No CI result is known for this commit."
