"""When a PR's checks are worth listing by name. Their counts come free with every look."""

from datetime import datetime

from django.utils import timezone

from stackviz.formats.drci import Report, parse_report
from stackviz.rules.branches import same_commit
from stackviz.snapshot import Checks, PullSnapshot
from stackviz.sources.github.pull_parts.check_counts import CheckCounts
from stackviz.sources.github.runs import fetch_checks, fetch_workflows
from stackviz.sync.models import PullSync
from stackviz.sync.session import Session, polls

FEW = 20  # so few may all be CLA and label checks, which only their names can tell
_RELIST_POLLS = 5


def drci_report(snapshot: PullSnapshot) -> Report | None:
    reports = (parse_report(comment.author, comment.body) for comment in snapshot.comments or [])
    return next(filter(None, reports), None)


def reported_in_full(snapshot: PullSnapshot, counts: CheckCounts) -> bool:
    """Whether Dr. CI's comment accounts for every failure that GitHub counts."""
    report = drci_report(snapshot)
    if not (report and report.understood and same_commit(report.sha, snapshot.head_sha)):
        return False
    here = [
        job for job in report.jobs if job.category not in ("above", "crcr", "awaiting_approval")
    ]
    return len(here) == counts.checks.failed_count


def needs_names(row: PullSync, counts: CheckCounts, *, reported: bool) -> bool:
    if counts.total is None or 0 < counts.total <= FEW:
        return True
    listed_before = row.listed_at is not None and row.head_sha == counts.checks.sha
    failures_unknown = counts.checks.failed_count > 0 and (listed_before or not reported)
    # Counts cannot show that a required job never ran, or that a workflow could not start.
    may_pass = counts.open and not counts.checks.running_count
    return counts.total > 0 and (row.names_wanted or failures_unknown or may_pass)


def can_wait(session: Session, row: PullSync, counts: CheckCounts) -> bool:
    """A long list is not read again each time one more job passes."""
    return (
        not session.complete
        and row.check_counts.startswith(counts.headline)
        and counts.checks.running_count > 0
        and (counts.total or 0) > FEW
        and row.listed_at is not None
        and timezone.now() < row.listed_at + polls(_RELIST_POLLS)
    )


def read_checks(
    session: Session, looks: list[tuple[PullSync, CheckCounts, bool]], now: datetime
) -> dict[int, Checks]:
    """Takes each PR's row, its counts, and whether its failures are known without a list.

    Notes on the rows what was read. A list that did not come is asked for at the next look.
    """
    heads = {
        row.number: counts.checks.sha or ""
        for row, counts, reported in looks
        if needs_names(row, counts, reported=reported)
    }
    found = fetch_checks(session.remote, heads)
    jobless = {
        row.number: counts.checks.sha or ""
        for row, counts, _ in looks
        if counts.open and counts.total == 0
    }
    workflows = fetch_workflows(session.remote, jobless)
    for row, counts, _ in looks:
        if row.number not in heads:
            found[row.number] = workflows.get(row.number, counts.checks)
        if row.number in found:
            if row.check_counts != str(counts) and (
                row.check_counts or counts.checks.running_count
            ):
                row.moved_at = now
            row.check_counts, row.running = str(counts), found[row.number].running_count > 0
            row.failing = found[row.number].failed_count > 0
            row.listed_at = now if row.number in heads or not counts.total else None
        elif row.check_counts != str(counts) and counts.state != "SUCCESS":
            found[row.number] = counts.checks  # better than an earlier list that may be green
    return found
