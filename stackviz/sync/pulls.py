"""Fetching the PRs that are due, and watching open ones for what `updatedAt` does not show."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from stackviz.snapshot import PullSnapshot
from stackviz.sources.github import queries
from stackviz.sources.github.ancestry import add_ancestry
from stackviz.sources.github.pulls import Details, fetch_details
from stackviz.sources.github.pulses import Entry, Pulse, fetch_pulses
from stackviz.stacks import repositories
from stackviz.stacks.models import Mention
from stackviz.sync import checks
from stackviz.sync.models import Priority, PullSync
from stackviz.sync.requests import request_pulls
from stackviz.sync.session import RETRY_LATER, Session, polls

_HOT_POLLS = 2
_HOT_WHILE_RUNNING = timedelta(hours=6)  # after that, the job is stuck
_HOT_AFTER_A_CHANGE = timedelta(minutes=30)  # Dr. CI reports within this time
_RERUN_WITHIN = timedelta(days=3)  # a weekend
_SEEN = [
    *("open", "updated_at", "head_sha", "edited_at", "conflicting", "tally", "running", "failing"),
    *("quiet", "fetched_at", "pulsed_at", "listed_at", "moved_at", "context_at", "evidence_at"),
]


def differs(row: PullSync, entry: Entry) -> bool:
    seen = row.open, row.updated_at, row.head_sha
    return seen != (entry.open, entry.updated_at, entry.head_sha)


def fetch_due(session: Session, lowest: Priority) -> bool:
    """Fetch and store one batch of the most urgent PRs, down to this priority."""
    now = timezone.now()
    due = session.rows.filter(details_at__lte=now, priority__lte=lowest)
    size = 2 * session.remote.size(queries.DETAILS)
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
                _note_change(session, row, now, news=row.number not in quiet)
        _store_rows(session, rows, now)
        _reschedule(session, rows, found, now)
        _request_named(session, rows)
    return True


def _fetch(session: Session, rows: list[PullSync], now: datetime) -> dict[int, Details]:
    found = fetch_details(session.remote, [row.number for row in rows])
    snapshots = [details.snapshot for details in found.values()]
    for number in add_ancestry(session.remote, session.repository.default_branch, snapshots):
        found[number].whole = False
    looks = [
        (row, tally, checks.reported_in_full(details.snapshot, tally))
        for row in rows
        if (details := found.get(row.number)) and details.pulse and (tally := details.pulse.tally)
    ]
    read = checks.read_checks(session, looks, now)
    for row, _, _ in looks:
        found[row.number].snapshot.checks = read.get(row.number)
        found[row.number].whole &= row.number in read
    return found


def _is_old_news(session: Session, row: PullSync, details: Details | None) -> bool:
    """Read whole only now, though it has not changed since the repository was first followed."""
    updated_at, began_at = details and details.snapshot.updated_at, session.state.began_at
    return _is_unmet(row) and not (updated_at and began_at and updated_at > began_at)


def _is_unmet(row: PullSync) -> bool:
    return row.quiet and (row.incomplete or not row.fetched_at)


def _note_details(session: Session, row: PullSync, details: Details, now: datetime) -> None:
    stale_before = session.state.stale_before
    if not row.fetched_at or (stale_before and row.fetched_at < stale_before):
        row.context_at = row.evidence_at = now
    row.fetched_at = row.pulsed_at = now
    row.open = False
    if pulse := details.pulse:
        entry = pulse.entry
        still = row.conflicting and row.head_sha == entry.head_sha
        row.conflicting = still if pulse.conflicting is None else pulse.conflicting
        row.open, row.updated_at, row.head_sha = entry.open, entry.updated_at, entry.head_sha
        row.edited_at = pulse.edited_at


def _note_change(session: Session, row: PullSync, now: datetime, *, news: bool) -> None:
    row.context_at = row.evidence_at = now
    row.quiet &= not (news and session.state.loaded)


def _store_rows(session: Session, rows: list[PullSync], began_at: datetime) -> None:
    PullSync.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["repository", "number"], update_fields=_SEEN
    )
    hot = [row.pk for row in rows if _is_hot(row, began_at)]
    answered = session.rows.filter(pk__in=[row.pk for row in rows]).exclude(asked_at__gt=began_at)
    answered.filter(pk__in=hot).update(pulse_at=began_at + polls(_HOT_POLLS))
    answered.exclude(pk__in=hot).update(pulse_at=None)


def _is_hot(row: PullSync, now: datetime) -> bool:
    window = _HOT_WHILE_RUNNING if row.running else _HOT_AFTER_A_CHANGE
    return row.open and any(at and now < at + window for at in (row.moved_at, row.updated_at))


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


def next_pulses(session: Session) -> list[PullSync]:
    """Hot PRs first. The rest of the batch is free, so the others take turns to fill it.

    Half of those places go to recent failures, whose jobs someone may re-run without a push.
    """
    size = session.remote.size(queries.PULSE)
    hot = session.open_rows.filter(pulse_at__isnull=False)
    rows = list(hot.order_by("pulse_at", "pulsed_at", "-number")[:size])
    cold = session.open_rows.filter(pulse_at=None).order_by("pulsed_at", "-number")
    warm = cold.filter(failing=True, updated_at__gt=timezone.now() - _RERUN_WITHIN)
    rows += warm[: (size - len(rows)) // 2]
    return [*rows, *cold.exclude(pk__in=[row.pk for row in rows])[: size - len(rows)]]


def pulse_due(session: Session) -> bool:
    now = timezone.now()
    due = session.open_rows.filter(pulse_at__lte=session.began_at if session.complete else now)
    if not (session.state.loaded and due.exists()):
        return False
    rows = next_pulses(session)
    take_pulses(session, rows, fetch_pulses(session.remote, [row.number for row in rows]), now)
    return True


def take_pulses(
    session: Session, rows: list[PullSync], pulses: Iterable[Pulse], began_at: datetime
) -> None:
    """Store new check results, and queue the PRs that changed in any other way."""
    by_number = {row.number: row for row in rows}
    outdated, looks = [], []
    for pulse in pulses:
        row, tally = by_number[pulse.entry.number], pulse.tally
        edited = pulse.edited_at not in (None, row.edited_at)
        if differs(row, pulse.entry) or edited or pulse.conflicting not in (None, row.conflicting):
            outdated.append(row.number)
        elif tally and str(tally) != row.tally and not checks.can_wait(session, row, tally):
            looks.append((row, tally, row.tally.startswith(tally.headline)))
    found = checks.read_checks(session, looks, began_at)
    now = timezone.now()
    snapshots = [PullSnapshot(number=n, observed_at=now, checks=new) for n, new in found.items()]
    with transaction.atomic():
        repositories.lock(session.repository)
        unmet = {row.number for row in rows if _is_unmet(row)}
        changed = session.save(snapshots, quiet=unmet)
        for row in rows:
            row.pulsed_at = began_at
            if row.number in changed:
                _note_change(session, row, began_at, news=row.number not in unmet)
        _store_rows(session, rows, began_at)
        request_pulls(session.repository, outdated)
