"""Check runs say what fails now, and Dr. CI says of which kind."""

from collections.abc import Iterator
from dataclasses import replace as amended
from datetime import timedelta
from functools import cached_property

from msgspec.structs import replace

from stackviz.formats.drci import Report, ReportedJob
from stackviz.rules.answers import CI
from stackviz.rules.branches import same_commit
from stackviz.rules.ci import jobs
from stackviz.rules.ci.classifiers.base import Classifier, FailedJob
from stackviz.rules.ci.errors import Error, error_in_line, errors_of
from stackviz.snapshot import Checks, FailedCheck

JUDGING_TIME = timedelta(minutes=20)  # Dr. CI sweeps every 15 minutes
_NO_CHECK_RUN = {"above", "crcr"}  # these jobs ran on another PR, or in another repository


class DrCI(Classifier):
    name = "Dr. CI"

    @cached_property
    def report(self) -> Report | None:
        """Its comment, if that is about the head."""
        report = self.facts.report
        return report if report and same_commit(report.sha, self.facts.head_sha) else None

    def add_report(self, ci: CI) -> None:
        facts = self.facts
        if self.report and not (facts.checks and facts.checks.total):
            ci.pending = self.report.pending
        if facts.report:
            ci.report_sha, ci.report_at = facts.report.sha, facts.report_at
            ci.report_outdated = bool(ci.report_sha) and not self.report
            if self.policy.repository.incidents is None:
                ci.incidents = facts.report.incidents

    def doubt_without_checks(self) -> str | None:
        if self.report:
            return None if self.report.understood else "Dr. CI's comment is in an unknown form."
        if self.facts.report and self.facts.report.sha:
            return "Dr. CI's report is for an older commit."
        return super().doubt_without_checks()

    def failed_jobs(self) -> list[FailedJob]:
        checks, reported = self.facts.checks, self._reported_jobs()
        if checks and checks.total and (checks.failed is not None or not checks.failed_count):
            return list(self._reconcile(checks, reported))
        return [self._job(job, FailedCheck(name=job.name)) for job in reported]

    def _reported_jobs(self) -> list[ReportedJob]:
        """The check run's JSON decides. The comment adds links, and the kinds that it lacks."""
        commented = self.report.jobs if self.report else []
        if self.facts.summary is None or not self.facts.checks:
            return commented
        by_name = {job.name: job for job in commented}
        merged = [
            replace(known, category=job.category, excerpt=job.excerpt or known.excerpt)
            if (known := by_name.get(job.name))
            else job
            for job in self.facts.summary
        ]
        summarised = {job.name for job in merged}
        unlisted = _NO_CHECK_RUN | {"unknown", "ai_suppressed"}
        return merged + [
            job for job in commented if job.category in unlisted and job.name not in summarised
        ]

    def _reconcile(self, checks: Checks, reported: list[ReportedJob]) -> Iterator[FailedJob]:
        here = [job for job in reported if job.category != "above"]
        by_id = {job.id: job for job in here if job.id}
        by_name = {job.name: job for job in here}
        matched = set()
        for check in checks.failed or []:
            named = (by_name[name] for name in jobs.spellings(check.name) if name in by_name)
            if job := by_id.get(check.id or 0) or next(named, None):
                matched.add(job.name)
            else:
                job = ReportedJob(name=check.name, category=self._unlisted_category(check))
            yield self._job(job, check)
        unmatched = [job for job in reported if job.category == "above" or job.name not in matched]
        if not unmatched:
            return
        # A saved list of checks can be partial, so a job is dropped only if it has a newer result.
        cleared = jobs.all_spellings(
            [*(checks.passed or []), *(checks.running or []), *checks.skipped]
        )
        for job in unmatched:
            held = job.category == "awaiting_approval"  # it has no run, so no count includes it
            absent = (checks.passed is not None or held) and job.name not in cleared
            if absent or job.category in _NO_CHECK_RUN:
                yield self._job(job, FailedCheck(name=job.name))

    def _unlisted_category(self, check: FailedCheck) -> str:
        """For a failure that Dr. CI has said nothing about."""
        if check.outcome == "awaiting_approval":
            return check.outcome
        if "unstable" in check.name:
            return "unstable"
        cancelled = check.outcome == "cancelled"
        reported = self.facts.summary is not None or (self.report and self.report.understood)
        ignorable = reported and self.policy.ignores_unlisted_cancellations
        if ignorable and check.superseded:
            return "superseded"
        certain = check.outcome == "not_started" or jobs.is_never_flaky(check.name)
        if certain and not (cancelled and ignorable):
            return "cancelled" if cancelled else "new"
        finished = check.finished_at or self.facts.pull.updated_at
        if finished and self.now < finished + JUDGING_TIME:
            self.deadlines.append(finished + JUDGING_TIME)
            return "unjudged"
        if not cancelled:
            return "unclassified"
        # A report from before the cancellation does not leave it out on purpose.
        seen = not (check.finished_at and self.facts.report_at) or (
            self.facts.report_at >= check.finished_at
        )
        return "superseded" if ignorable and seen else "cancelled"

    def _job(self, job: ReportedJob, check: FailedCheck) -> FailedJob:
        return FailedJob(
            replace(check, url=check.url or job.url, id=check.id or job.id),
            job.category,
            self._errors(check, job.excerpt),
            hud_url=job.hud_url,
            issues=job.issues,
            note=job.note,
        )

    def _errors(self, check: FailedCheck, line: str | None) -> list[Error]:
        """Its line stays the cause once the log is read, unless the log says more."""
        repository = self.policy.repository.name
        if not (check.errors or check.excerpt):
            return [error_in_line(check.name, line, repository)]
        told, logged = error_in_line(check.name, line, repository), errors_of(check, repository)
        first = logged[0]
        if not line or (told.generic and not first.generic) or told.key in {e.key for e in logged}:
            return sorted(logged, key=lambda error: error.key != told.key)
        return [
            amended(
                told,
                lines=first.lines,
                telling=first.telling,
                reproduce=told.reproduce or first.reproduce,
                logged_keys=() if told.test else tuple(e.key for e in logged if not e.generic),
            )
        ]
