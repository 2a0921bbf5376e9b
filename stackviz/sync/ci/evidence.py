"""Slow reading that explains a PR: why its jobs failed, and whether the trunk's did."""

from datetime import datetime

from django.db.models import Q
from django.utils import timezone
from msgspec.structs import replace

from stackviz.rules.ci import jobs
from stackviz.rules.ci.classifiers.drci import JUDGING_TIME
from stackviz.snapshot import Checks, FailedCheck, PullSnapshot
from stackviz.sources.github.client import optional
from stackviz.sources.github.errors import RateLimited
from stackviz.sources.github.runs import fetch_commit_checks, fetch_excerpt
from stackviz.stacks.models import PullRequest
from stackviz.sync.ci.listing import drci_report
from stackviz.sync.session import RETRY_LATER, Session, polls

_BATCH = 100
_LOGS_A_STEP = 6


def fetch_due(session: Session, only: Q) -> bool:
    """Pass over the PRs that need nothing, and stop after the first that costs a request."""
    due = session.rows.filter(only, evidence_at__lte=timezone.now()).order_by(
        "evidence_at", "-number"
    )
    done, requests = [], session.client.requests
    for number, quiet in due.values_list("number", "quiet")[:_BATCH]:
        pull = session.repository.pulls.filter(number=number, stack__isnull=False).first()
        if pull and (again_at := _gather(session, pull, quiet)):
            session.rows.filter(number=number).update(evidence_at=again_at)
            return True
        done.append(number)
        if session.client.requests > requests:
            break
    return session.rows.filter(number__in=done).update(evidence_at=None) > 0


def _gather(session: Session, pull: PullRequest, quiet: bool) -> datetime | None:
    """Returns when to come back, if need be. None of this is worth failing a sync for."""
    try:
        with optional():
            if pull.snapshot and pull.state == "open" and pull.answer.ci.failures:
                return _explain_failures(session, pull, pull.snapshot, quiet)
            return None
    except RateLimited as error:
        if not error.rest_only:
            raise
        return error.until
    # News should not settle on a failure that its logs would have excused.
    return timezone.now() + (RETRY_LATER if quiet else polls(1))


def _explain_failures(
    session: Session, pull: PullRequest, stored: PullSnapshot, quiet: bool
) -> datetime | None:
    if not (stored.checks and stored.checks.failed):
        return None
    failures = pull.answer.ci.failures
    bare = {failure.id for failure in failures if failure.blocking and not failure.excerpt}
    unread = [check for check in stored.checks.failed if check.id in bare and _is_unread(check)]
    on_trunk = None if drci_report(stored) else _trunk_checks(session, pull, stored)
    if on_trunk:
        families = {jobs.family(check.name) for check in stored.checks.failed}
        alike = (check for check in on_trunk.failed or [] if jobs.family(check.name) in families)
        unread += filter(_is_unread, alike)
    wanted = [check.id for check in unread if check.id and check.id not in session.excerpts]
    try:
        for job_id in wanted[:_LOGS_A_STEP]:
            session.excerpts[job_id] = fetch_excerpt(session.remote, job_id)
    finally:
        found = PullSnapshot(
            number=pull.number,
            observed_at=timezone.now(),
            checks=_with_excerpts(stored.checks, session.excerpts),
            trunk_checks=on_trunk and _with_excerpts(on_trunk, session.excerpts),
        )
        session.save([found], quiet={pull.number} if quiet else set())
    if len(wanted) > _LOGS_A_STEP:
        return timezone.now()
    if any(failure.category == "unjudged" for failure in failures):
        return timezone.now() + JUDGING_TIME
    return timezone.now() + RETRY_LATER if on_trunk and on_trunk.running_count else None


def _is_unread(check: FailedCheck) -> bool:
    return check.excerpt is None and check.outcome == "failed"


def _with_excerpts(checks: Checks, excerpts: dict[int, str]) -> Checks:
    failed = [replace(c, excerpt=excerpts.get(c.id or 0, c.excerpt)) for c in checks.failed or []]
    return replace(checks, failed=failed)


def _trunk_checks(session: Session, pull: PullRequest, stored: PullSnapshot) -> Checks | None:
    """The failures of the trunk commit under this PR's stack."""
    if not (sha := _trunk_commit(session, pull)):
        return None
    if sha not in session.trunk_checks:
        session.trunk_checks[sha] = fetch_commit_checks(session.remote, sha)
    if not (checks := session.trunk_checks[sha]):
        return None
    known = stored.trunk_checks.failed or [] if stored.trunk_checks else []
    excerpts = {
        check.id: check.excerpt for check in known if check.id and check.excerpt is not None
    }
    return _with_excerpts(replace(checks, passed=None, running=None, skipped=[]), excerpts)


def _trunk_commit(session: Session, pull: PullRequest) -> str | None:
    snapshot = pull.snapshot
    while snapshot and not snapshot.ancestry and pull.parent:
        pull = session.repository.pulls.get(number=pull.parent)
        snapshot = pull.snapshot
    footing = snapshot.ancestry or snapshot if snapshot else None
    return footing.base_sha if footing else None
