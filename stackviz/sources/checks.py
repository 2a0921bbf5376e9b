"""One commit's check runs and statuses, reduced to the attempts that count."""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from stackviz.snapshot import Checks, FailedCheck, Record

DRCI_CHECK = "Dr.CI"

_FAILURES: dict[str, Literal["failed", "cancelled", "awaiting_approval"]] = {
    "FAILURE": "failed",
    "ERROR": "failed",
    "TIMED_OUT": "failed",
    "STARTUP_FAILURE": "failed",
    "CANCELLED": "cancelled",
    "STALE": "cancelled",
    "ACTION_REQUIRED": "awaiting_approval",
}
_SKIPPED = {"SKIPPED", "NEUTRAL"}
_JOB_ID = re.compile(r"(?:/jobs?|(?<!/actions)/runs)/([0-9]{1,18})\b")
_WORKFLOW_RUN_ID = re.compile(r"/actions/runs/([0-9]{1,18})\b")


class Run(Record, kw_only=True):
    """A check run, or a commit status with its context as `name` and its state as `conclusion`."""

    name: str
    workflow: str | None = None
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


def summarize_checks(sha: str | None, runs: Iterable[Run]) -> Checks:
    """Keep the latest attempt of each job. A result that we do not know counts as running."""
    latest: dict[tuple[str, str], Run] = {}
    for run in _without_superseded_workflows(list(runs)):
        key = run.full_name, run.trigger
        if key not in latest or _replaces(run, latest[key]):
            latest[key] = run
    gravest = {run.full_name: run for run in sorted(latest.values(), key=_gravity)}
    passed, failed, running, skipped, summary = [], [], [], [], None
    for name, run in gravest.items():
        if run.name == DRCI_CHECK:
            summary = run.summary
        elif run.result == "SUCCESS":
            passed.append(name)
        elif run.result in _FAILURES:
            failed.append(_failure(run))
        elif run.result in _SKIPPED:
            skipped.append(name)
        else:
            running.append(name)
    return Checks(
        sha=sha,
        passed_count=len(passed),
        failed_count=len(failed),
        running_count=len(running),
        passed=sorted(passed),
        failed=sorted(failed, key=lambda failure: failure.name),
        running=sorted(running),
        skipped=sorted(skipped),
        drci_summary=summary or None,
    )


def _gravity(run: Run) -> int:
    """Which event's run speaks for a job. A cancelled one says less than one that finished."""
    if run.result in _SKIPPED:
        return 0
    return {"CANCELLED": 1, "SUCCESS": 2}.get(run.result, 4 if run.result in _FAILURES else 3)


def _without_superseded_workflows(runs: list[Run]) -> list[Run]:
    """Drop a cancelled workflow run that a newer one replaced: its jobs can have other names."""
    keys = [((run.workflow, run.trigger), _id_in(_WORKFLOW_RUN_ID, run.url) or 0) for run in runs]
    newest: dict[tuple[str | None, str], int] = defaultdict(int)
    cancelled = set()
    for run, (workflow, run_id) in zip(runs, keys, strict=True):
        if run.result != "SKIPPED":
            newest[workflow] = max(newest[workflow], run_id)
        if run.result == "CANCELLED" and run.workflow and run_id:
            cancelled.add((workflow, run_id))
    superseded = {(workflow, run_id) for workflow, run_id in cancelled if run_id < newest[workflow]}
    return [run for run, key in zip(runs, keys, strict=True) if key not in superseded]


def _replaces(run: Run, earlier_in_list: Run) -> bool:
    other = earlier_in_list
    if (run.result == "SKIPPED") != (other.result == "SKIPPED"):
        return other.result == "SKIPPED"  # a label can start a workflow that skips every job
    if run.started_at and other.started_at and run.started_at != other.started_at:
        return run.started_at > other.started_at
    if run.job_id and other.job_id and run.job_id != other.job_id:
        return run.job_id > other.job_id
    if run.finished_at and other.finished_at:
        return run.finished_at >= other.finished_at
    return True


def _failure(run: Run) -> FailedCheck:
    linked = (run.url or "").startswith(("https://", "http://"))
    return FailedCheck(
        name=run.full_name,
        outcome=_FAILURES[run.result],
        id=run.job_id,
        url=run.url if linked else None,
        finished_at=run.finished_at,
    )


def _id_in(pattern: re.Pattern[str], url: str | None) -> int | None:
    match = pattern.search(url or "")
    return int(match[1]) if match else None
