"""When a PR's checks are worth listing by name. Their counts come free with every look."""

from datetime import datetime

from django.utils import timezone

from stackviz.formats.drci import Report, parse_report
from stackviz.rules.branches import same_commit
from stackviz.snapshot import Checks, PullSnapshot
from stackviz.sources.github.pulses import Tally
from stackviz.sources.github.runs import fetch_checks
from stackviz.sync.models import PullSync
from stackviz.sync.session import Session, polls

FEW = 20  # so few may all be CLA and label checks, which only their names can tell
_RELIST_POLLS = 5


def drci_report(snapshot: PullSnapshot) -> Report | None:
    reports = (parse_report(comment.author, comment.body) for comment in snapshot.comments or [])
    return next(filter(None, reports), None)


def reported_in_full(snapshot: PullSnapshot, tally: Tally) -> bool:
    """Whether Dr. CI's comment accounts for every failure that GitHub counts."""
    report = drci_report(snapshot)
    if not (report and report.understood and same_commit(report.sha, snapshot.head_sha)):
        return False
    here = [
        job for job in report.jobs if job.category not in ("above", "crcr", "awaiting_approval")
    ]
    return len(here) == tally.checks.failed_count


def needs_names(row: PullSync, tally: Tally, *, reported: bool) -> bool:
    if tally.total is None or 0 < tally.total <= FEW:
        return True
    listed_before = row.listed_at is not None and row.head_sha == tally.checks.sha
    failures_unknown = tally.checks.failed_count > 0 and (listed_before or not reported)
    return tally.total > 0 and (row.names_wanted or failures_unknown)


def can_wait(session: Session, row: PullSync, tally: Tally) -> bool:
    """A long list is not read again each time one more job passes."""
    return (
        not session.complete
        and row.tally.startswith(tally.headline)
        and tally.checks.running_count > 0
        and (tally.total or 0) > FEW
        and row.listed_at is not None
        and timezone.now() < row.listed_at + polls(_RELIST_POLLS)
    )


def read_checks(
    session: Session, looks: list[tuple[PullSync, Tally, bool]], now: datetime
) -> dict[int, Checks]:
    """Takes each PR's row, its counts, and whether its failures are known without a list.

    Notes on the rows what was read. A PR whose list did not come keeps what is known of it.
    """
    heads = {
        row.number: tally.checks.sha or ""
        for row, tally, reported in looks
        if needs_names(row, tally, reported=reported)
    }
    found = fetch_checks(session.remote, heads)
    for row, tally, _ in looks:
        if row.number not in heads:
            found[row.number] = tally.checks
        if row.number in found:
            if row.tally != str(tally) and (row.tally or tally.checks.running_count):
                row.moved_at = now
            row.tally, row.running = str(tally), found[row.number].running_count > 0
            row.failing = found[row.number].failed_count > 0
            row.listed_at = now if row.number in heads or not tally.total else None
    return found
