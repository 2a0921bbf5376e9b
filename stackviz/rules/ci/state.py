"""One CI state for a PR's head."""

from dataclasses import dataclass, field
from datetime import datetime

from stackviz.rules import words
from stackviz.rules.answers import CI, CIState, RevertChecklist
from stackviz.rules.ci import jobs
from stackviz.rules.ci.causes import SharedError, group_errors, ranked_causes
from stackviz.rules.ci.classifiers import choose_classifier
from stackviz.rules.ci.classifiers.base import EXCUSED, Classifier, FailedJob
from stackviz.rules.ci.consequences import deferral_gates, find_consequences, has_no_ci_title
from stackviz.rules.facts import PullFacts, RepositoryFacts
from stackviz.rules.landing.policy import LandingPolicy


@dataclass
class CIResult:
    """The answer, and what the rules that look at the whole stack need beside it."""

    ci: CI
    untested: bool
    classifier: str | None = None  # its name
    errors: dict[str, SharedError] = field(default_factory=dict)  # by cause
    changes_at: datetime | None = None  # when a job has waited too long for Dr. CI
    missing_workflows: list[str] = field(default_factory=list)  # that ran on the bottom PR
    after_revert: RevertChecklist | None = None
    outdated_gates: list[FailedJob] = field(default_factory=list)  # failed for an earlier title
    not_the_stacks: set[str] = field(default_factory=set)  # causes that are shown to be the trunk's


def read_ci(
    facts: PullFacts, repository: RepositoryFacts, policy: LandingPolicy, now: datetime
) -> CIResult:
    classifier = choose_classifier(facts, policy, now)
    failed = classifier.failed_jobs()
    heeded = bool(classifier.name) or not policy.excuses_only_classified
    for job in failed:
        job.blocking = policy.blocks(job.name, excused=heeded and job.category in EXCUSED)
    find_consequences(failed)
    gates = deferral_gates(failed, facts)
    stopped = set(gates)
    failed = sorted((job for job in failed if job not in stopped), key=lambda job: not job.blocking)
    errors, checks = group_errors(failed), facts.checks
    ci = CI(
        sha=facts.head_sha,
        pending=checks.running_count if checks else 0,
        passed=checks.passed_count if checks else None,
        incidents=repository.incidents or [],
        failures=[job.as_failure() for job in failed],
        causes=ranked_causes(errors),
        deferred=bool(gates),
    )
    classifier.add_report(ci)
    outdated = gates if _is_for_an_earlier_title(gates, facts) else []
    doubt = _why_deferred(gates, facts) if gates else _doubt(failed, classifier)
    ci.state, ci.note = _state(ci, doubt)
    deadline = min(classifier.deadlines, default=None)
    return CIResult(
        ci, doubt is not None, classifier.name, errors, deadline, outdated_gates=outdated
    )


def _state(ci: CI, doubt: str | None) -> tuple[CIState, str | None]:
    if any(failure.blocking for failure in ci.failures):
        return "failing", doubt if ci.deferred else None
    if ci.deferred:
        return "unknown", doubt
    if unjudged := sum(failure.category == "unjudged" for failure in ci.failures):
        return "pending", f"Dr. CI has yet to judge {words.count(unjudged, 'failed job')}."
    if ci.pending:
        return "pending", None
    return "unknown" if doubt else "passing", doubt


def _is_for_an_earlier_title(gates: list[FailedJob], facts: PullFacts) -> bool:
    named = any("[no-ci]" in (job.errors[0].headline or "") for job in gates)
    return named and not has_no_ci_title(facts)


def _why_deferred(gates: list[FailedJob], facts: PullFacts) -> str:
    if has_no_ci_title(facts):
        return "CI is deferred by [no-ci] in the title. To run it, remove that and push."
    if _is_for_an_earlier_title(gates, facts):
        return "CI was deferred by [no-ci] in an earlier title. To run it, re-run its jobs or push."
    return "CI is deferred because the PR is too deep in its stack. To run it, add ciflow/trunk."


def _doubt(failed: list[FailedJob], classifier: Classifier) -> str | None:
    """Why the absence of failures is not yet a pass."""
    checks = classifier.facts.checks
    if checks is None:
        return classifier.doubt_without_checks()
    if not checks.total:
        return "No checks ran on this commit, or they have expired."
    if checks.failed is None and checks.failed_count > len(failed):
        return f"{words.count(checks.failed_count, 'check')} failed, and not all are listed yet."
    if checks.passed is None:
        may_land = classifier.facts.pull.state == "OPEN" and not checks.running_count
        return "Its checks are only counted so far, not listed." if may_land else None
    finished = [*checks.passed, *(job.name for job in failed if not job.cancelled)]
    if all(map(jobs.is_about_the_pull, finished)):
        return "No check that tests code has run on this commit."
    if missing := classifier.policy.missing_checks:
        return f"Mandatory checks have not run: {words.listing(missing)}."
    return None
