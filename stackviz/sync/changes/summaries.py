"""Watching open PRs for the changes that `updatedAt` does not show, such as check results."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from stackviz.snapshot import PullSnapshot
from stackviz.sources.github.summaries import SUMMARY, Summary, fetch_summaries
from stackviz.stacks import repositories
from stackviz.sync import due_steps
from stackviz.sync.ci import listing
from stackviz.sync.models import PullSync
from stackviz.sync.pulls.merge_states import add_merge_states
from stackviz.sync.pulls.rows import is_first_read, is_outdated, note_change, store_rows
from stackviz.sync.requests import request_pulls
from stackviz.sync.session import Session, polls

_RERUN_WITHIN = timedelta(days=3)  # a weekend


def next_batch(session: Session, requests: int = 1) -> list[PullSync]:
    """Hot PRs first. The rest of the batch is free, so the others take turns to fill it.

    Half of those places go to recent failures, whose jobs someone may re-run without a push.
    """
    size = requests * session.remote.size(SUMMARY)
    hot = session.open_rows.filter(summary_at__isnull=False)
    rows = list(hot.order_by("summary_at", "summarized_at", "-number")[:size])
    cold = session.open_rows.filter(summary_at=None).order_by("summarized_at", "-number")
    warm = cold.filter(failing=True, updated_at__gt=timezone.now() - _RERUN_WITHIN)
    rows += warm[: (size - len(rows)) // 2]
    return [*rows, *cold.exclude(pk__in=[row.pk for row in rows])[: size - len(rows)]]


def bring_forward(session: Session) -> None:
    """Those due before the next poll go with this one, so that what they find shares requests."""
    now = timezone.now()
    soon = session.open_rows.filter(summary_at__gt=now, summary_at__lt=now + polls(1))
    if soon.exists():
        with transaction.atomic():
            repositories.lock(session.repository)
            soon.update(summary_at=now)


def fetch_due(session: Session) -> bool:
    now = timezone.now()
    due = session.open_rows.filter(summary_at__lte=session.began_at if session.complete else now)
    if not (session.state.loaded and due.exists()):
        return False
    # The lists of checks that two requests call for mostly fit into one.
    rows = next_batch(session, requests=2 if due.count() > session.remote.size(SUMMARY) else 1)
    save(session, rows, fetch_summaries(session.remote, [row.number for row in rows]), now)
    return True


def save(
    session: Session, rows: list[PullSync], summaries: Iterable[Summary], began_at: datetime
) -> None:
    """Store new check results, and queue the PRs that changed in any other way."""
    by_number = {row.number: row for row in rows}
    first_read = {row.number for row in rows if is_first_read(row)}
    outdated, looks, counted = [], [], set()
    for summary in summaries:
        row, counts = by_number[summary.listed.number], summary.counts
        counted |= {row.number} if counts else set()
        if is_outdated(row, summary):
            outdated.append(row.number)
        elif (
            counts
            and str(counts) != row.check_counts
            and not listing.can_wait(session, row, counts)
        ):
            looks.append((row, counts, row.check_counts.startswith(counts.headline)))
    found = listing.read_checks(session, looks, began_at)
    now = timezone.now()
    snapshots = [PullSnapshot(number=n, observed_at=now, checks=new) for n, new in found.items()]
    add_merge_states(session, snapshots)
    with transaction.atomic():
        repositories.lock(session.repository)
        changed = session.save(snapshots, quiet=first_read)
        for number in session.unsaved & found.keys():
            by_number[number].check_counts = ""
        # A list of checks that did not come is tried again as part of the details.
        outdated += [row.number for row, counts, _ in looks if row.check_counts != str(counts)]
        for row in rows:
            row.summarized_at = began_at
            if row.number in counted and row.number not in outdated and not row.incomplete:
                row.current_at = began_at
            if row.number in changed:
                note_change(session, row, began_at, news=row.number not in first_read)
        store_rows(session, rows, began_at)
        request_pulls(session.repository, [n for n in outdated if not _waits(by_number[n])])
        due_steps.pulls_changed(session, changed)


def _waits(row: PullSync) -> bool:
    """GitHub fails on it, and it has its time for the next try."""
    return row.incomplete and row.details_at is not None
