"""One commit's check runs and statuses, reduced to a result for each job."""

from collections.abc import Iterable

from stackviz.formats.logs import Explanation
from stackviz.snapshot import Checks, FailedCheck, LoggedError
from stackviz.sources.attempts import FAILURES, Run, sort_attempts

__all__ = ["DRCI_CHECK", "Run", "set_errors", "summarize_checks"]

DRCI_CHECK = "Dr.CI"

_SKIPPED = {"SKIPPED", "NEUTRAL"}


def set_errors(check: FailedCheck, found: Explanation) -> None:
    """Keep what the job's log says."""
    check.more_errors = found.omitted > 0
    check.errors = [
        LoggedError(
            headline=failure.headline,
            identity=failure.identity,
            kind=failure.kind.value,
            generic=failure.generic,
            test=failure.test,
            reproduce=failure.reproduce,
            lines=list(failure.lines),
            telling=failure.telling,
        )
        for failure in found.failures
    ]


def summarize_checks(sha: str | None, runs: Iterable[Run]) -> Checks:
    """A result that we do not know counts as running."""
    attempts = sort_attempts(list(runs))
    superseded = set(map(id, attempts.superseded))
    ranked = sorted(attempts.counted, key=lambda run: (_gravity(run), id(run) not in superseded))
    gravest = {run.full_name: run for run in ranked}
    passed, failed, running, skipped, summary = [], [], [], [], None
    for name, run in gravest.items():
        if run.name == DRCI_CHECK:
            summary = run.summary
        elif run.result == "SUCCESS":
            passed.append(name)
        elif run.result in FAILURES:
            failed.append(_failure(run, superseded=id(run) in superseded))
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
        neutral=sorted(name for name in skipped if gravest[name].result == "NEUTRAL"),
        earlier=[
            _failure(run)
            for run in attempts.earlier
            if run.result == "FAILURE" and run.job_id and run.full_name in gravest
        ],
        drci_summary=summary or None,
    )


def _gravity(run: Run) -> int:
    """Which of several runs speaks for a job. A cancelled one says less than one that finished."""
    if run.result in _SKIPPED:
        return 0
    return {"CANCELLED": 1, "SUCCESS": 2}.get(run.result, 4 if run.result in FAILURES else 3)


def _failure(run: Run, *, superseded: bool = False) -> FailedCheck:
    linked = (run.url or "").startswith(("https://", "http://"))
    # Outside Actions, this conclusion is an app's way to fail.
    of_an_app = run.result == "ACTION_REQUIRED" and not (run.workflow or run.workflow_id)
    return FailedCheck(
        name=run.full_name,
        outcome="failed" if of_an_app else FAILURES[run.result],
        id=run.job_id,
        run_id=run.run_id,
        url=run.url if linked else None,
        started_at=run.started_at,
        finished_at=run.finished_at,
        superseded=superseded,
    )
