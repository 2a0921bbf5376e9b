"""The checks of the trunk's latest commits, which show when a failure began and when it ended."""

from datetime import timedelta

from django.db.models import F, QuerySet
from django.utils import timezone

from stackviz.snapshot import Checks, FailedCheck
from stackviz.sources.github.client import optional
from stackviz.sources.github.errors import RateLimited
from stackviz.sources.github.runs import fetch_commit_checks
from stackviz.sources.github.trunk_states import fetch_trunk_states
from stackviz.stacks import trunk_state
from stackviz.stacks.models import CauseHit, PullRequest, TrunkChecks
from stackviz.stacks.rebuild import rebuild_due
from stackviz.sync.ci import evidence, logs
from stackviz.sync.due_steps import PeriodicStep
from stackviz.sync.session import Session

_RUNS_FOR = timedelta(hours=6)  # after that, a job is stuck
_STARTS_WITHIN = timedelta(minutes=10)
_RERUN_LOOK = timedelta(hours=1)
_LOGS_A_COMMIT = 15


def _read(session: Session) -> None:
    try:
        with optional():
            if session.state.trunk_tip and _may_have_changed(session):
                trunk_state.save_states(session.repository, fetch_trunk_states(session.remote))
            if _is_in_question(session):
                _list_jobs(session)
                _read_logs(session)
    except RateLimited as error:
        if not error.rest_only:
            raise


def _recent(session: Session) -> QuerySet[TrunkChecks]:
    rows = TrunkChecks.objects.filter(repository=session.repository, depth__isnull=False)
    return rows.order_by("depth")


def _may_have_changed(session: Session) -> bool:
    """A trunk at rest costs no request."""
    now, recent = timezone.now(), _recent(session)
    tip = recent.defer("checks_json", "run_json").first()
    if not tip or tip.sha != session.state.trunk_tip:
        return True
    if session.complete:
        return tip.read_at < session.began_at
    return (
        recent.filter(running=True, committed_at__gt=now - _RUNS_FOR).exists()
        or recent.filter(committed_at__gt=now - _STARTS_WITHIN).exists()
        or (tip.read_at < now - _RERUN_LOOK and "FAILURE" in tip.counts)
    )


def _is_in_question(session: Session) -> bool:
    """Whether any open PR has a failure that the trunk's jobs could explain."""
    return CauseHit.objects.filter(repository=session.repository, generic=False).exists()


def _list_jobs(session: Session) -> None:
    stale = _recent(session).exclude(counts=F("listed_counts")).values_list("sha", flat=True)
    _save(session, list(fetch_commit_checks(session.remote, stale).values()))


def _read_logs(session: Session) -> None:
    reader, read = logs.LogReader(session.remote), []
    try:
        for row in _recent(session):
            if (checks := row.checks) and (unread := _unread(checks)):
                read.append(checks)
                if not reader.read(unread):
                    read_latest.request(session)
                    return
    finally:
        _save(session, read)


def _unread(checks: Checks) -> list[FailedCheck]:
    failed = [check for check in checks.failed or [] if check.outcome == "failed"]
    return [*filter(logs.is_unread, [*failed, *checks.earlier][:_LOGS_A_COMMIT])]


def _save(session: Session, commits: list[Checks]) -> None:
    for checks in commits:
        logs.trim_lines(checks, budget=0)
    if changed := commits and trunk_state.save_checks(session.repository, commits):
        hits = CauseHit.objects.filter(repository=session.repository, stack__base_sha__in=changed)
        standing = PullRequest.objects.filter(stack__in=hits.values("stack"), state="open")
        evidence.explain.request(session, standing.values_list("number", flat=True))


read_latest = PeriodicStep("trunk checks", _read, every_polls=3)


def judge_again(session: Session) -> bool:
    """The stacks that share a cause with what was just read. A worker has a task for these."""
    quiet = not session.rows.filter(quiet=False).exists()
    return session.complete and rebuild_due(repository=session.repository, quiet=quiet) > 0
