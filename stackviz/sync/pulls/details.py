"""Fetching the PRs that are due in full."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from stackviz.sources.github.ancestry import add_ancestry
from stackviz.sources.github.errors import Unavailable
from stackviz.sources.github.pulls import DETAILS, Details, fetch_details
from stackviz.stacks import repositories
from stackviz.stacks.models import Mention
from stackviz.sync import due_steps
from stackviz.sync.ci import listing
from stackviz.sync.models import Priority, PullSync
from stackviz.sync.pulls.merge_states import add_merge_states
from stackviz.sync.pulls.rows import is_first_read, note_change, store_rows
from stackviz.sync.session import Session, polls

_RETRIES = 6
_FEW = 4  # if GitHub fails on so many PRs in a row, it is not their fault


def fetch_due(session: Session, lowest: Priority) -> bool:
    """Fetch and store one batch of the most urgent PRs, down to this priority."""
    now = timezone.now()
    due = session.rows.filter(details_at__lte=now, priority__lte=lowest)
    size = max(2 * session.remote.size(DETAILS), _FEW)
    rows = list(due.order_by("priority", "details_at", "-number")[:size])
    if not rows:
        return False
    first_read = [row.number for row in rows if is_first_read(row)]
    found = _fetch(session, rows, now)
    quiet = {number for number in first_read if _is_old_news(session, found.get(number))}
    outage = not found and sum(not row.incomplete for row in rows) >= _FEW
    with transaction.atomic():
        repositories.lock(session.repository)
        changed = session.save([details.snapshot for details in found.values()], quiet)
        for row in rows:
            if row.number in session.unsaved:
                del found[row.number]
                row.check_counts = ""
            if details := found.get(row.number):
                _note_details(session, row, details, now)
            if row.number in changed:
                note_change(session, row, now, news=row.number not in quiet)
        asked_again = store_rows(session, rows, now)
        _reschedule(session, rows, found, asked_again)
        _request_named(session, rows)
        due_steps.pulls_changed(session, {row.number for row in rows if row.context_at == now})
    if outage:
        raise Unavailable("GitHub does not give the details of PRs. Try again in a few minutes.")
    return True


def _fetch(session: Session, rows: list[PullSync], now: datetime) -> dict[int, Details]:
    found = fetch_details(session.remote, [row.number for row in rows], now)
    snapshots = [details.snapshot for details in found.values()]
    for number in add_ancestry(session.remote, session.repository.default_branch, snapshots):
        found[number].whole = False
    if not session.state.loaded and any(row.priority == Priority.OWN for row in rows):
        session.save(snapshots, quiet=set())  # someone waits, and long lists of checks take a while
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


def _is_old_news(session: Session, details: Details | None) -> bool:
    """Whether it has not changed since the repository was first followed."""
    updated_at, began_at = details and details.snapshot.updated_at, session.state.began_at
    return not (updated_at and began_at and updated_at > began_at)


def _note_details(session: Session, row: PullSync, details: Details, now: datetime) -> None:
    stale_before = session.state.stale_before
    if not row.fetched_at or (stale_before and row.fetched_at < stale_before):
        row.context_at = now
    row.fetched_at = row.summarized_at = now
    if details.whole or not row.current_at:
        row.current_at = now
    row.open = False
    if summary := details.summary:
        listed = summary.listed
        row.watched = (row.watched if row.head_sha == listed.head_sha else {}) | summary.watched
        row.open, row.updated_at, row.head_sha = listed.open, listed.updated_at, listed.head_sha


def _reschedule(
    session: Session, rows: list[PullSync], found: dict[int, Details], asked_again: set[int]
) -> None:
    """An answer with holes is asked for again after 1, 2, 4 polls and so on, then at each scan."""
    now = timezone.now()
    whole = {number for number, details in found.items() if details.whole}
    holed = [row for row in rows if row.number not in whole]
    for retries in {row.retries for row in holed}:
        session.rows.filter(pk__in=[row.pk for row in holed if row.retries == retries]).update(
            details_at=now + polls(2**retries) if retries < _RETRIES else None,
            retries=min(retries + 1, _RETRIES),
            incomplete=True,
        )
    session.rows.filter(number__in=whole).update(incomplete=False, retries=0)
    done = session.rows.filter(number__in=whole - asked_again)
    again = [number for number, details in found.items() if details.just_changed]
    done.filter(number__in=again).update(details_at=now + max(polls(1), timedelta(seconds=3)))
    done.exclude(number__in=again).update(details_at=None)


def _request_named(session: Session, rows: list[PullSync]) -> None:
    for priority in sorted({row.priority for row in rows}):
        sources = [row.number for row in rows if row.priority == priority]
        mentions = Mention.objects.filter(repository=session.repository, source__in=sources)
        wanted = Priority.NAMED if priority == Priority.SCAN else priority
        session.request_unseen(mentions, "target", wanted)
