"""How the jobs that fail on a PR ended on the trunk commit under its stack."""

from django.utils import timezone

from stackviz.rules.ci import jobs
from stackviz.snapshot import Checks
from stackviz.sources.github.runs import fetch_commit_checks
from stackviz.stacks import trunk_state
from stackviz.stacks.merging import keep_details
from stackviz.stacks.models import TrunkChecks
from stackviz.sync.ci import logs
from stackviz.sync.session import RETRY_LATER, Session


def read_base(
    session: Session, reader: logs.LogReader, sha: str, ours: Checks
) -> tuple[Checks | None, bool]:
    """Returns those jobs, and whether there was time to read all their logs."""
    row = TrunkChecks.objects.filter(repository=session.repository, sha=sha).first()
    checks = known = row.checks if row else None
    if listed := bool(sha) and not (row and known and _is_fresh(session, row)):
        checks = keep_details(fetch_commit_checks(session.remote, [sha]).get(sha), known)
    if not checks:
        return None, True
    families = {jobs.family(check.name) for check in ours.failed or []}
    failed = [check for check in checks.failed or [] if jobs.family(check.name) in families]
    unread = [c for c in failed[: logs.MOST_LOGS] if logs.is_unread(c) and c.outcome == "failed"]
    try:
        done = reader.read(unread)
    finally:
        logs.trim_lines(checks, budget=0)
        if listed or unread:
            trunk_state.save_checks(session.repository, [checks])

    def among(names: list[str] | None) -> list[str]:
        return [name for name in names or [] if jobs.family(name) in families]

    running = among(checks.running)
    narrowed = Checks(
        sha=sha,
        failed=failed,
        passed=among(checks.passed),
        running=running,
        running_count=len(running),
        skipped=among(checks.skipped),
    )
    return narrowed, done


def _is_fresh(session: Session, row: TrunkChecks) -> bool:
    if row.depth is not None:  # its counts are watched
        return row.counts == row.listed_counts
    return row.read_at >= (session.began_at if session.complete else timezone.now() - RETRY_LATER)
