"""Fetching the PRs that are due in full."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from stackviz.sources.github.ancestry import add_ancestry
from stackviz.sources.github.pulls import DETAILS, Details, fetch_details
from stackviz.stacks import repositories
from stackviz.stacks.models import Mention
from stackviz.sync import due_steps
from stackviz.sync.ci import listing
from stackviz.sync.models import Priority, PullSync
from stackviz.sync.pulls.merge_states import add_merge_states
from stackviz.sync.pulls.rows import is_first_read, note_change, store_rows
from stackviz.sync.session import RETRY_LATER, Session, polls


def fetch_due(session: Session, lowest: Priority) -> bool:
    """Fetch and store one batch of the most urgent PRs, down to this priority."""
    now = timezone.now()
    due = session.rows.filter(details_at__lte=now, priority__lte=lowest)
    size = 2 * session.remote.size(DETAILS)
    rows = list(due.order_by("priority", "details_at", "-number")[:size])
    if not rows:
        return False
    found = _fetch(session, rows, now)
    quiet = {row.number for row in rows if _is_old_news(session, row, found.get(row.number))}
    with transaction.atomic():
        repositories.lock(session.repository)
        changed = session.save([details.snapshot for details in found.values()], quiet)
        for row in rows:
            if details := found.get(row.number):
                _note_details(session, row, details, now)
            if row.number in changed:
                note_change(session, row, now, news=row.number not in quiet)
        store_rows(session, rows, now)
        _reschedule(session, rows, found, now)
        _request_named(session, rows)
        due_steps.pulls_changed(session, {row.number for row in rows if row.context_at == now})
    return True


def _fetch(session: Session, rows: list[PullSync], now: datetime) -> dict[int, Details]:
    found = fetch_details(session.remote, [row.number for row in rows], now)
    snapshots = [details.snapshot for details in found.values()]
    for number in add_ancestry(session.remote, session.repository.default_branch, snapshots):
        found[number].whole = False
    looks = [
        (row, counts, listing.reported_in_full(details.snapshot, counts))
        for row in rows
        if (details := found.get(row.number))
        and details.summary
        and (counts := details.summary.counts)
    ]
    read = listing.read_checks(session, looks, now)
    for row, counts, _ in looks:
        found[row.number].snapshot.checks = read.get(row.number)
        found[row.number].whole &= row.check_counts == str(counts)
    add_merge_states(session, snapshots)
    return found


def _is_old_news(session: Session, row: PullSync, details: Details | None) -> bool:
    """Read whole only now, though it has not changed since the repository was first followed."""
    updated_at, began_at = details and details.snapshot.updated_at, session.state.began_at
    return is_first_read(row) and not (updated_at and began_at and updated_at > began_at)


def _note_details(session: Session, row: PullSync, details: Details, now: datetime) -> None:
    stale_before = session.state.stale_before
    if not row.fetched_at or (stale_before and row.fetched_at < stale_before):
        row.context_at = now
    row.fetched_at = row.summarized_at = now
    row.open = False
    if summary := details.summary:
        listed = summary.listed
        row.watched = (row.watched if row.head_sha == listed.head_sha else {}) | summary.watched
        row.open, row.updated_at, row.head_sha = listed.open, listed.updated_at, listed.head_sha


def _reschedule(
    session: Session, rows: list[PullSync], found: dict[int, Details], began_at: datetime
) -> None:
    """An answer with holes is asked for once more, and then at each scan."""
    fetched = session.rows.filter(pk__in=[row.pk for row in rows])
    whole = [number for number, details in found.items() if details.whole]
    again = [number for number, details in found.items() if details.just_changed]
    holed = fetched.exclude(number__in=whole)
    holed.filter(incomplete=True).update(details_at=None)
    holed.filter(incomplete=False).update(details_at=began_at + RETRY_LATER, incomplete=True)
    fetched.filter(number__in=whole).update(incomplete=False)
    done = fetched.filter(number__in=whole).exclude(asked_at__gt=began_at)
    done.filter(number__in=again).update(details_at=began_at + max(polls(1), timedelta(seconds=3)))
    done.exclude(number__in=again).update(details_at=None)


def _request_named(session: Session, rows: list[PullSync]) -> None:
    for priority in sorted({row.priority for row in rows}):
        sources = [row.number for row in rows if row.priority == priority]
        mentions = Mention.objects.filter(repository=session.repository, source__in=sources)
        wanted = Priority.NAMED if priority == Priority.SCAN else priority
        session.request_unseen(mentions, "target", wanted)
