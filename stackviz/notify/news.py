"""Keeping each stack's news, in the verdict's own transaction, until it has settled."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from stackviz.notify import changes, mutes, outbox, wording
from stackviz.notify.announced import Announced
from stackviz.notify.changes import SyncTimes
from stackviz.notify.models import StackNews
from stackviz.notify.notice import Notice
from stackviz.snapshot import Record
from stackviz.stacks import repositories
from stackviz.stacks.encoding import to_json
from stackviz.stacks.models import Repository
from stackviz.stacks.signals import Rebuild, StackChange

WAIT_FOR_ORIGIN = timedelta(minutes=30)
_LONGEST_WAIT = 5  # settling delays, for a stack that never comes to rest
_WAIT_FOR_NEXT_PULL = timedelta(seconds=2)
_WAIT_FOR_SYNC = timedelta(minutes=1)
_BATCH = 500
_FIELDS = ["announced_json", "in_incident", "pending_json", "due_at", "held_until"]


class PendingNews(Record, kw_only=True):
    notices: list[Notice]
    announced: dict[int, Announced] = msgspec.field(name="told")  # once they are out
    since: datetime
    changed_at: datetime


def _pending(row: StackNews) -> PendingNews:
    return msgspec.json.decode(row.pending_json, type=PendingNews)


def _set_announced(row: StackNews, announced: dict[int, Announced]) -> None:
    row.announced_json = to_json(announced)
    row.in_incident = any(r.kind == "incident" for each in announced.values() for r in each.reasons)


def record(rebuild: Rebuild, **_: Any) -> None:
    """Receives `stacks_changed`."""
    _store(rebuild)
    mutes.follow_reshaping(rebuild.changes)
    if rebuild.repository.demo and not rebuild.quiet:
        _settle(rebuild.repository, datetime.max.replace(tzinfo=UTC))


def _store(rebuild: Rebuild) -> None:
    repository, now = rebuild.repository, timezone.now()
    quiet = rebuild.quiet or not (repository.followed or repository.demo)
    times = SyncTimes(now, previous_sync=repository.synced_at or now)
    ids = [pk for change in rebuild.changes for pk in (change.stack.pk, *change.absorbed)]
    stored = StackNews.objects.in_bulk(ids)
    # By PR number, since stacks join and split.
    announced: dict[int, Announced] = {}
    pending: dict[int, PendingNews] = {}
    for row in stored.values():
        announced |= msgspec.json.decode(row.announced_json, type=dict[int, Announced])
        if row.pending_json:
            waiting = _pending(row)
            pending |= dict.fromkeys(waiting.announced, waiting)
    rows = []
    for change in rebuild.changes:
        earlier = next((pending[number] for number in change.pulls if number in pending), None)
        sources = [stored[pk] for pk in (change.stack.pk, *change.absorbed) if pk in stored]
        held_until = min((row.held_until for row in sources if row.held_until), default=None)
        rows.append(_row(change, announced, earlier, held_until, times, quiet))
    StackNews.objects.bulk_create(
        [row for row in rows if _differs(row, stored.get(row.pk))],
        update_conflicts=True,
        unique_fields=["stack"],
        update_fields=_FIELDS,
    )


def _differs(row: StackNews, stored: StackNews | None) -> bool:
    return not stored or any(getattr(row, name) != getattr(stored, name) for name in _FIELDS)


def _row(
    change: StackChange,
    announced: dict[int, Announced],
    earlier: PendingNews | None,
    held_until: datetime | None,
    times: SyncTimes,
    quiet: bool,
) -> StackNews:
    hold = times.now < held_until if held_until else not quiet
    news = changes.compare(announced, change.after, change.pulls, times, hold)
    row = StackNews(stack=change.stack)
    if news.held or any(new.reason.origin_open for new in news.blocked if held_until):
        row.held_until = held_until or times.now + WAIT_FOR_ORIGIN
    # A quiet rebuild adds no news, and must lose none.
    under_way = {notice.event for notice in earlier.notices} if earlier else set()
    under_way |= {"blocked"} if held_until else set()
    notices = wording.notices(news, change.after, change.pulls) if under_way or not quiet else []
    notices = [notice for notice in notices if not quiet or notice.event in under_way]
    if not notices:
        _set_announced(row, news.announced)
        return row
    pending = PendingNews(
        notices=notices, announced=news.announced, since=times.now, changed_at=times.now
    )
    if earlier:
        pending.since = earlier.since
        if _gist(earlier.notices) == _gist(notices):
            pending.changed_at = earlier.changed_at
    _set_announced(row, changes.until_sent(announced, news))
    row.pending_json, row.due_at = to_json(pending), _due_at(pending)
    return row


def _gist(notices: list[Notice]) -> list[tuple[list[str], str]]:
    return [(notice.events, notice.headline) for notice in notices]


def _due_at(pending: PendingNews) -> datetime:
    if not (delay := timedelta(seconds=settings.NOTIFY_DELAY_SECONDS)):
        return pending.changed_at
    return min(pending.changed_at + delay, pending.since + _LONGEST_WAIT * delay)


def settle_unless_syncing(syncing: Collection[int]) -> None:
    """The worker's `settle`: it leaves a sync time to store the rest of a push."""
    settle(timezone.now() - _WAIT_FOR_NEXT_PULL, syncing)


def settle(until: datetime, syncing: Collection[int] = ()) -> None:
    """Turn the news that is due into messages. A repository in `syncing` may wait a little."""
    for repository in _repositories_of(_held_too_long(until)):
        with transaction.atomic():
            _end_holds(repositories.lock(repository), until)
    due = StackNews.objects.filter(due_at__lte=until)
    due = due.exclude(stack__repository__in=syncing, due_at__gt=until - _WAIT_FOR_SYNC)
    for repository in _repositories_of(due):
        with transaction.atomic():
            _settle(repositories.lock(repository), until)


def _repositories_of(rows: QuerySet[StackNews]) -> QuerySet[Repository]:
    return Repository.objects.filter(pk__in=rows.values("stack__repository"))


def _held_too_long(until: datetime) -> QuerySet[StackNews]:
    return StackNews.objects.filter(held_until__lte=until, due_at=None)


def _end_holds(repository: Repository, until: datetime) -> None:
    """Compare these stacks again, though nothing in them has changed."""
    rows = _held_too_long(until).filter(stack__repository=repository).select_related("stack")
    unchanged = [
        StackChange(
            stack=row.stack,
            former_pulls=[member.number for member in row.stack.answer.pulls],
            after=row.stack.answer,
            pulls={pull.number: pull.answer for pull in row.stack.pulls.all()},
            absorbed=[],
        )
        for row in rows
    ]
    _store(Rebuild(repository, unchanged, quiet=False))


def _settle(repository: Repository, until: datetime) -> None:
    of_repository = StackNews.objects.filter(stack__repository=repository)
    rows = of_repository.exclude(due_at=None).select_related("stack").order_by("due_at")
    waiting = {row: _pending(row) for row in rows}
    due = {row for row in waiting if row.due_at and row.due_at <= until}
    # An incident reaches its stacks in several transactions: when one is due, all are.
    incidents = {n.incident for row in due for n in waiting[row].notices if n.incident}
    settled = {
        row: pending
        for row, pending in waiting.items()
        if row in due or all(notice.incident in incidents for notice in pending.notices)
    }
    if not settled:
        return
    if incidents and not of_repository.filter(in_incident=True).exists():
        outbox.forget_incidents(repository)
    outbox.post(repository, {row.stack: pending.notices for row, pending in settled.items()})
    for row, pending in settled.items():
        _set_announced(row, pending.announced)
        row.pending_json, row.due_at = "", None
    StackNews.objects.bulk_update(settled, _FIELDS, _BATCH)
