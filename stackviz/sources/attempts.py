"""Which of a commit's check runs count, when jobs are run again and workflows run twice."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from stackviz.formats.skipped_jobs import SkippedJobs
from stackviz.snapshot import Outcome, Record

FAILURES: dict[str, Outcome] = {
    "FAILURE": "failed",
    "ERROR": "failed",
    "TIMED_OUT": "timed_out",
    "STARTUP_FAILURE": "not_started",
    "CANCELLED": "cancelled",
    "STALE": "cancelled",
    "ACTION_REQUIRED": "awaiting_approval",
}
_JOB_ID = re.compile(r"(?:/jobs?|(?<!/actions)/runs)/([0-9]{1,18})\b")
_WORKFLOW_RUN_ID = re.compile(r"/actions/runs/([0-9]{1,18})\b")
_CANCELLING = timedelta(minutes=6)  # GitHub gives a cancelled job five minutes to stop
_NEWEST_COMPARED = 20


class Run(Record, kw_only=True):
    """A check run, or a commit status with its context as `name` and its state as `conclusion`."""

    name: str
    workflow: str | None = None
    workflow_id: str | None = None  # two workflows can have one name
    workflow_run: int | None = None
    trigger: str = ""  # a workflow runs apart for each event, such as `push` and `pull_request`
    status: str | None = None
    conclusion: str | None = None
    id: int | None = None
    url: str | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None
    summary: str | None = None  # only the `Dr.CI` run's is read

    @property
    def full_name(self) -> str:
        return f"{self.workflow} / {self.name}" if self.workflow else self.name

    @property
    def result(self) -> str:
        """The conclusion in upper case, or "" while the run goes on."""
        finished = (self.status or "COMPLETED").upper() == "COMPLETED"
        return (self.conclusion or "").upper() if finished else ""

    @property
    def job_id(self) -> int | None:
        return self.id or _id_in(_JOB_ID, self.url)

    @property
    def run_id(self) -> int | None:
        return self.workflow_run or _id_in(_WORKFLOW_RUN_ID, self.url)


@dataclass
class Attempts:
    counted: list[Run] = field(default_factory=list)  # a job can have several, side by side
    superseded: list[Run] = field(default_factory=list)  # they count, beside a newer workflow run
    earlier: list[Run] = field(default_factory=list)  # replaced by a later attempt


@dataclass
class _WorkflowRun:
    jobs: list[Run]

    @cached_property
    def ran(self) -> set[str]:
        return {job.name for job in self.jobs if job.result != "SKIPPED"}

    @cached_property
    def cancelled(self) -> list[Run]:
        return [job for job in self.jobs if job.result == "CANCELLED"]

    @cached_property
    def started_at(self) -> datetime | None:
        return min((job.started_at for job in self.jobs if job.started_at), default=None)

    @cached_property
    def _skipped(self) -> SkippedJobs:
        return SkippedJobs(job.name for job in self.jobs if job.result == "SKIPPED")

    def skips(self, job: Run) -> bool:
        return job.name not in self.ran and job.name in self._skipped

    def replaces(self, older: "_WorkflowRun") -> bool:
        first = self.jobs[0]
        if first.trigger != older.jobs[0].trigger:
            return False
        if older.cancelled:
            return not self._began_before(older.cancelled, _CANCELLING)
        same_workflow = first.workflow_id or not self.ran.isdisjoint(older.ran)
        return bool(same_workflow) and not self._began_before(older.jobs)

    def _began_before(self, jobs: list[Run], margin: timedelta = timedelta()) -> bool:
        """Whether it is known to have begun before these jobs ended."""
        start = self.started_at
        return start is not None and any(
            job.finished_at > start + margin if job.finished_at else not job.result for job in jobs
        )


def sort_attempts(runs: list[Run]) -> Attempts:
    workflows: dict[str | None, list[Run]] = defaultdict(list)
    for run in runs:
        workflows[run.workflow_id or run.workflow].append(run)
    found = Attempts()
    for workflow, jobs in workflows.items():
        newest = max(job.run_id or 0 for job in jobs)  # where a saved file gives a job no link
        by_id: dict[tuple[int, str], list[Run]] = defaultdict(list)
        for job in jobs:
            by_id[job.run_id or newest if workflow else 0, job.trigger].append(job)
        oldest_first = [_WorkflowRun(_last_attempts(by_id[key], found)) for key in sorted(by_id)]
        for index, workflow_run in enumerate(oldest_first, 1):
            # A label can start a run that skips every job.
            newer = [each for each in oldest_first[index:][-_NEWEST_COMPARED:] if each.ran]
            _sort_jobs(workflow_run, newer, found)
    return found


def _sort_jobs(older: _WorkflowRun, newer: list[_WorkflowRun], found: Attempts) -> None:
    """A newer run replaces an older one, except for the jobs that it skips."""
    replacing = [each for each in newer if each.replaces(older)]
    for job in older.jobs:
        if all(each.skips(job) for each in replacing):
            found.counted.append(job)
            if any(job.result == "CANCELLED" or not each.skips(job) for each in newer):
                found.superseded.append(job)
        elif not older.cancelled:
            found.earlier.append(job)


def _last_attempts(runs: list[Run], found: Attempts) -> list[Run]:
    """Of one workflow run's jobs. The attempts that they replaced are added to `found`."""
    by_name: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        by_name[run.name].append(run)
    kept: list[Run] = []
    for attempts in by_name.values():
        last = attempts[0]
        for run in attempts[1:]:
            last = run if _is_later(run, last) else last
        for run in attempts:
            (kept if run is last or _overlap(run, last) else found.earlier).append(run)
    return kept


def _is_later(run: Run, earlier_in_list: Run) -> bool:
    other = earlier_in_list
    if (run.result == "SKIPPED") != (other.result == "SKIPPED"):
        return other.result == "SKIPPED"
    if run.started_at and other.started_at and run.started_at != other.started_at:
        return run.started_at > other.started_at
    if run.job_id and other.job_id and run.job_id != other.job_id:
        return run.job_id > other.job_id
    if run.finished_at and other.finished_at:
        return run.finished_at >= other.finished_at
    return True


def _overlap(run: Run, later: Run) -> bool:
    """A job is run again only once it has ended, so these are two jobs with one name."""
    if (run.started_at, run.finished_at) == (later.started_at, later.finished_at):
        return False
    return bool(run.finished_at and later.started_at and later.started_at < run.finished_at)


def _id_in(pattern: re.Pattern[str], url: str | None) -> int | None:
    match = pattern.search(url or "")
    return int(match[1]) if match else None
