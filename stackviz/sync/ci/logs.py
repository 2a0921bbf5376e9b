"""Which of a PR's logs are worth reading, and how much of them is kept."""

import time
from collections.abc import Iterable, Iterator
from datetime import timedelta

from msgspec.structs import replace

from stackviz.rules.answers import CI
from stackviz.rules.ci import jobs
from stackviz.rules.ci.classifiers.base import EXCUSED
from stackviz.rules.ci.errors import logged_error
from stackviz.snapshot import Checks, FailedCheck
from stackviz.sources.github.job_logs import read_errors
from stackviz.sources.github.remote import Remote

MOST_LOGS = 200  # of one commit: more would tell little, and use up the hour's requests
_MOST_FOR_LINES = 20
_MOST_CONSEQUENCES = 10
_LINES_KEPT = 100_000  # characters, for one commit
_STEP_TIME = timedelta(seconds=3)


class LogReader:
    """Reads logs for one step of a sync, which has to stay short."""

    def __init__(self, remote: Remote) -> None:
        self.remote, self.count = remote, 0
        self._deadline = time.monotonic() + _STEP_TIME.total_seconds()

    @property
    def out_of_time(self) -> bool:
        return self.count > 0 and time.monotonic() > self._deadline

    def read(self, checks: Iterable[FailedCheck], *, with_logs: bool = True) -> bool:
        """Fills in their errors. Returns whether there was time for all of them."""
        for check in checks:
            if self.out_of_time:
                return False
            read_errors(self.remote, check, with_log=with_logs)
            self.count += 1
        return True


def is_unread(check: FailedCheck) -> bool:
    return check.errors is None and check.id is not None and check.outcome != "awaiting_approval"


def unexplained(checks: Checks, ci: CI, *, classified: bool) -> list[FailedCheck]:
    """The jobs whose errors can change an answer, one of each kind first."""
    specific = {cause.key for cause in ci.causes if not cause.generic}
    settled = {
        failure.id
        for failure in ci.failures
        if (classified and (failure.cause in specific or failure.category in EXCUSED))
        or failure.category == "consequence"
    }
    failed = checks.failed or []
    cancelled = {check.id for check in failed if check.outcome == "cancelled"}
    # What looks like a collector may have an error of its own.
    settled -= {f.id for f in ci.failures if f.category == "consequence" and f.id not in cancelled}
    wanted = [check for check in failed if is_unread(check) and check.id not in settled]
    first_of_family = {jobs.family(check.name): check.id for check in reversed(wanted)}
    firsts = set(first_of_family.values())
    wanted.sort(key=lambda check: (check.id in cancelled, check.id not in firsts))
    return _within_limit(checks, wanted + ([] if classified else rerun_attempts(checks)))


def rerun_attempts(checks: Checks) -> list[FailedCheck]:
    return _within_limit(checks, [*filter(is_unread, checks.earlier)])


def cancelled_by_others(checks: Checks, ci: CI) -> list[FailedCheck]:
    """Only their annotations can show that they timed out, or lost their runner, after all."""
    ids = {failure.id for failure in ci.failures if failure.category == "consequence"}
    found = [c for c in checks.failed or [] if c.id in ids and c.outcome == "cancelled"]
    return [*filter(is_unread, found[:_MOST_CONSEQUENCES])]


def without_lines(checks: Checks, ci: CI) -> list[FailedCheck]:
    """A job for each cause of which only Dr. CI's line is known."""
    unread = {check.name: check for check in checks.failed or [] if is_unread(check)}
    bare = (cause for cause in ci.causes[:_MOST_FOR_LINES] if not cause.log)
    names = dict.fromkeys(cause.jobs[0] for cause in bare)
    return [unread[name] for name in names if name in unread]


def _within_limit(checks: Checks, wanted: list[FailedCheck]) -> list[FailedCheck]:
    read = sum(check.errors is not None for check in _all_failed(checks))
    return wanted[: max(MOST_LOGS - read, 0)]


def _all_failed(checks: Checks) -> Iterator[FailedCheck]:
    yield from checks.failed or []
    yield from checks.earlier


def trim_lines(checks: Checks, budget: int = _LINES_KEPT) -> None:
    """Keep each error's lines once, as far as there is room."""
    kept = set()
    for check in checks.failed or []:
        for error in check.errors or []:
            size = sum(map(len, error.lines))
            key = size and logged_error(check.name, error).key
            if key in kept or size > budget:
                error.lines, error.telling = [], None
            elif size:
                kept.add(key)
                budget -= size
    for check in checks.earlier:
        check.errors = check.errors and [replace(e, lines=[], telling=None) for e in check.errors]
