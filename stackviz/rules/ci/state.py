"""One CI state for a PR's head. Check runs say what fails now, and Dr. CI says of which kind."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import replace

from stackviz.formats.drci import Report, ReportedJob
from stackviz.rules import words
from stackviz.rules.answers import CI, CIState, Failure
from stackviz.rules.branches import same_commit
from stackviz.rules.ci import jobs
from stackviz.rules.ci.causes import group_causes, signature
from stackviz.rules.facts import PullFacts, RepositoryFacts
from stackviz.rules.landing.policy import LandingPolicy
from stackviz.snapshot import Checks, FailedCheck

# Dr. CI sweeps every 15 minutes.
JUDGING_TIME = timedelta(minutes=20)
_HARMLESS = {"flaky", "broken_trunk", "unstable", "unjudged", "crcr", "ai_suppressed", "above"}
_NO_CHECK_RUN = {"above", "crcr"}  # these jobs ran on another PR, or in another repository


@dataclass
class CIResult:
    ci: CI
    untested: bool
    changes_at: datetime | None = None  # when a job has waited too long for Dr. CI


def read_ci(
    facts: PullFacts, repository: RepositoryFacts, policy: LandingPolicy, now: datetime
) -> CIResult:
    report = _current_report(facts)
    checks = facts.checks if facts.checks and _total(facts.checks) else None
    reported = _reported_jobs(facts, report)
    deadlines: list[datetime] = []
    if checks and (checks.failed is not None or not checks.failed_count):
        failures = list(_reconcile(facts, checks, reported, now, deadlines))
    else:
        failures = [_failure(job) for job in reported]
    for failure in failures:
        failure.blocking = policy.blocks(failure.job, excused=not failure.blocking)
    ci = CI(
        sha=facts.head_sha,
        pending=checks.running_count if checks else report.pending if report else 0,
        passed=facts.checks.passed_count if facts.checks else None,
        incidents=repository.incidents or [],
        failures=sorted(failures, key=lambda failure: not failure.blocking),
        causes=group_causes(failures, repository.name),
    )
    if facts.report:
        ci.report_sha, ci.report_at = facts.report.sha, facts.report_at
        ci.report_outdated = bool(ci.report_sha) and not report
        if repository.incidents is None:
            ci.incidents = facts.report.incidents
    doubt = _doubt(ci, facts, report, policy)
    ci.state, ci.note = _state(ci, doubt)
    return CIResult(ci, doubt is not None, min(deadlines, default=None))


def _total(checks: Checks) -> int:
    return checks.passed_count + checks.failed_count + checks.running_count


def _current_report(facts: PullFacts) -> Report | None:
    return facts.report if facts.report and same_commit(facts.report.sha, facts.head_sha) else None


def _reported_jobs(facts: PullFacts, report: Report | None) -> list[ReportedJob]:
    """The check run's JSON decides. The comment adds links, and the kinds that it lacks."""
    commented = report.jobs if report else []
    if facts.summary is None or not facts.checks:
        return commented
    by_name = {job.name: job for job in commented}
    merged = [
        replace(known, category=job.category, excerpt=job.excerpt or known.excerpt)
        if (known := by_name.get(job.name))
        else job
        for job in facts.summary
    ]
    summarised = {job.name for job in merged}
    unlisted = _NO_CHECK_RUN | {"unknown", "ai_suppressed"}
    return merged + [j for j in commented if j.category in unlisted and j.name not in summarised]


def _failure(job: ReportedJob) -> Failure:
    return Failure(
        job=job.name,
        category=job.category,
        blocking=job.category not in _HARMLESS,
        cause=signature(job.name, job.excerpt).key,
        excerpt=job.excerpt or None,
        url=job.url,
        hud_url=job.hud_url,
        id=job.id,
        issues=job.issues,
        note=job.note,
    )


def _reconcile(
    facts: PullFacts,
    checks: Checks,
    reported: list[ReportedJob],
    now: datetime,
    deadlines: list[datetime],
) -> Iterator[Failure]:
    here = [job for job in reported if job.category != "above"]
    by_id = {job.id: job for job in here if job.id}
    by_name = {job.name: job for job in here}
    matched = set()
    for check in checks.failed or []:
        named = (by_name[name] for name in jobs.spellings(check.name) if name in by_name)
        job = by_id.get(check.id or 0) or next(named, None)
        if job:
            matched.add(job.name)
        else:
            job = ReportedJob(name=check.name, category=_categorise(check, facts, now, deadlines))
        yield _failure(
            replace(
                job,
                name=check.name,
                excerpt=_better_excerpt(check, job),
                url=check.url or job.url,
                id=check.id or job.id,
            )
        )
    # A saved list of checks can be partial, so only a job that it shows as mended is dropped.
    mended = jobs.all_spellings([*(checks.passed or []), *(checks.running or []), *checks.skipped])
    for job in reported:
        held = job.category == "awaiting_approval"  # it has no run, so no count includes it
        absent = (checks.passed is not None or held) and job.name not in mended
        if job.category == "above" or (
            job.name not in matched and (absent or job.category in _NO_CHECK_RUN)
        ):
            yield _failure(job)


def _better_excerpt(check: FailedCheck, job: ReportedJob) -> str | None:
    if check.excerpt and signature(check.name, job.excerpt).generic:
        return check.excerpt
    return job.excerpt


def _categorise(
    check: FailedCheck, facts: PullFacts, now: datetime, deadlines: list[datetime]
) -> str:
    """The category of a failure that Dr. CI has said nothing about."""
    if check.outcome == "awaiting_approval":
        return check.outcome
    cancelled = check.outcome == "cancelled"
    if facts.report is None and facts.summary is None:
        return "cancelled" if cancelled else "broken_trunk" if _on_trunk(check, facts) else "new"
    if "unstable" in check.name:
        return "unstable"
    if jobs.is_never_flaky(check.name):
        return "cancelled" if cancelled else "new"
    finished = check.finished_at or facts.pull.updated_at
    if finished and now < finished + JUDGING_TIME:
        deadlines.append(finished + JUDGING_TIME)
        return "unjudged"
    return "cancelled" if cancelled else "unclassified"


def _on_trunk(check: FailedCheck, facts: PullFacts) -> bool:
    trunk, error = facts.pull.trunk_checks, signature(check.name, check.excerpt)
    return not error.generic and any(
        jobs.family(other.name) == jobs.family(check.name)
        and signature(other.name, other.excerpt).key == error.key
        for other in (trunk.failed or [] if trunk else [])
    )


def _state(ci: CI, doubt: str | None) -> tuple[CIState, str | None]:
    if any(failure.blocking for failure in ci.failures):
        return "failing", None
    if unjudged := sum(failure.category == "unjudged" for failure in ci.failures):
        return "pending", f"Dr. CI has yet to judge {words.count(unjudged, 'failed job')}."
    if ci.pending:
        return "pending", None
    return "unknown" if doubt else "passing", doubt


def _doubt(ci: CI, facts: PullFacts, report: Report | None, policy: LandingPolicy) -> str | None:
    """Why the absence of failures is not yet a pass."""
    checks = facts.checks
    if checks is None:
        if report:
            return None if report.understood else "Dr. CI's comment is in an unknown form."
        if ci.report_outdated:
            return "Dr. CI's report is for an older commit."
        if facts.pull.checks and facts.pull.checks.unavailable:
            return (
                "CI is unavailable: the token may not read checks. Use a classic token or an App."
            )
        return "No CI result is known for this commit."
    if not _total(checks):
        return "No checks ran on this commit, or they have expired."
    if checks.failed is None and checks.failed_count > len(ci.failures):
        return f"{words.count(checks.failed_count, 'check')} failed, and not all are listed yet."
    finished = [*(checks.passed or []), *(check.name for check in checks.failed or [])]
    if checks.passed is not None and all(map(jobs.is_about_the_pull, finished)):
        return "No check that tests code has run on this commit."
    if missing := policy.missing_checks:
        return f"Mandatory checks have not run: {words.listing(missing)}."
    return None
