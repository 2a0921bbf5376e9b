"""Slow reading that explains a PR's failures: their logs, and the trunk commit under its stack."""

from copy import deepcopy
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from stackviz.rules.ci import jobs
from stackviz.rules.ci.classifiers.drci import JUDGING_TIME
from stackviz.snapshot import Checks, FailedCheck, PullSnapshot
from stackviz.sources.github.client import optional
from stackviz.sources.github.errors import RateLimited
from stackviz.stacks import failure_history, repositories
from stackviz.stacks.merging import keep_details
from stackviz.stacks.models import PullRequest
from stackviz.sync import focus
from stackviz.sync.ci import logs
from stackviz.sync.ci.base_commit import read_base
from stackviz.sync.ci.listing import drci_report
from stackviz.sync.due_steps import PullStep
from stackviz.sync.requests import LOG_LINES
from stackviz.sync.session import RETRY_LATER, Session, polls

_AT_ONCE = timedelta(0)


def _gather(session: Session, numbers: list[int], *, lines: bool) -> dict[int, timedelta]:
    """Passes over the PRs that need nothing. None of this is worth failing a sync for."""
    reader, again = logs.LogReader(session.remote), {}
    watched = set() if lines else focus.stacks_in_focus()
    pulls = session.repository.pulls.filter(number__in=numbers, stack__isnull=False)
    for pull in pulls.order_by("-number"):
        if reader.out_of_time:
            again[pull.number] = _AT_ONCE
            continue
        delay: timedelta | None = polls(1)  # if GitHub fails
        try:
            with optional():
                delay = _explain(session, reader, pull, watched, lines=lines)
        except RateLimited as error:
            if not error.rest_only:
                raise
            later = max(error.until - timezone.now(), polls(1))
            return again | {number: later for number in numbers if number <= pull.number}
        if delay is not None:
            again[pull.number] = delay
    return again


def _explain(
    session: Session, reader: logs.LogReader, pull: PullRequest, watched: set[int], *, lines: bool
) -> timedelta | None:
    """Returns when to come back, if need be."""
    stored = pull.snapshot
    if not (stored and stored.checks and (stored.checks.failed or stored.checks.earlier)):
        return None
    checks, ci, classified = deepcopy(stored.checks), pull.answer.ci, bool(drci_report(stored))
    base, done = None, True
    try:
        if lines:
            done = reader.read(logs.without_lines(checks, ci))
        elif pull.state == "open":
            done = reader.read(logs.unexplained(checks, ci, classified=classified))
            done = done and reader.read(logs.cancelled_by_others(checks, ci), with_logs=False)
            if done and classified and pull.stack_id in watched:
                done = reader.read(logs.without_lines(checks, ci))
            elif done and classified:
                done = reader.read(_lint_that_the_trunk_fails(session, checks))
            elif done and checks.failed:
                sha = pull.stack.base_sha if pull.stack else ""
                base, done = read_base(session, reader, sha, checks)
        elif not classified and _closed_lately(stored):
            done = reader.read(logs.rerun_attempts(checks))
    finally:
        if checks != stored.checks or base not in (None, stored.trunk_checks):
            _save(session, pull.number, checks, base, quiet=lines)
    if not done or (checks != stored.checks and not lines):  # what was read may raise questions
        return _AT_ONCE
    if any(failure.category == "unjudged" for failure in ci.failures):
        return JUDGING_TIME
    return RETRY_LATER if base and base.running_count else None


def _lint_that_the_trunk_fails(session: Session, checks: Checks) -> list[FailedCheck]:
    """Only the logs can tell whether these are the trunk's: Dr. CI calls them all new."""
    linters = [check for check in checks.failed or [] if jobs.is_always_called_new(check.name)]
    if not (unread := [check for check in linters if logs.is_unread(check)]):
        return []
    red = {
        name for run in failure_history.recent_trunk_runs(session.repository) for name in run.failed
    }
    return [check for check in unread if jobs.family(check.name) in red]


def _closed_lately(pull: PullSnapshot) -> bool:
    closed_at = pull.closed_at or pull.updated_at
    return closed_at is not None and timezone.now() - closed_at < failure_history.KEEP


@transaction.atomic
def _save(session: Session, number: int, read: Checks, base: Checks | None, *, quiet: bool) -> None:
    """Adds the errors to the checks as they are by now, which another step may have changed."""
    repositories.lock(session.repository)
    pull = session.repository.pulls.filter(number=number).first()
    current = pull and pull.snapshot and pull.snapshot.checks
    if current and current.sha == read.sha and (checks := keep_details(current, read)):
        logs.trim_lines(checks)
        found = [
            PullSnapshot(
                number=number, observed_at=timezone.now(), checks=checks, trunk_checks=base
            )
        ]
        if quiet:  # that someone opened a page is no news
            session.save(found, {number})
        else:
            session.save_extras(found)


explain = PullStep(
    "evidence", partial(_gather, lines=False), states=["open", "landed", "closed"], batch=100
)
# Where Dr. CI gave the error, its lines are fetched only for someone who looks.
add_lines = PullStep(LOG_LINES, partial(_gather, lines=True), states=[], batch=20)
