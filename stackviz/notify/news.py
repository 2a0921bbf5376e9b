"""Keeping each stack's news, in the verdict's own transaction, until it has settled."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

import msgspec
from django.conf import settings
from django.db import transaction
from django.utils import timezone

from stackviz.notify import changes, mutes, outbox, wording
from stackviz.notify.changes import Clock, Told
from stackviz.notify.models import StackNews
from stackviz.notify.notice import Notice
from stackviz.snapshot import Record
from stackviz.stacks import repositories
from stackviz.stacks.encoding import to_json
from stackviz.stacks.models import Repository
from stackviz.stacks.signals import Rebuild, StackChange

_LONGEST_WAIT = 5  # settling delays, for a stack that never comes to rest
_PATIENCE = timedelta(minutes=1)
_BATCH = 500


class Pending(Record, kw_only=True):
    notices: list[Notice]
    told: dict[int, Told]  # once they are out
    since: datetime
    changed_at: datetime


def _pending(row: StackNews) -> Pending:
    return msgspec.json.decode(row.pending_json, type=Pending)


def record(rebuild: Rebuild, **_: Any) -> None:
    repository, now = rebuild.repository, timezone.now()
    quiet = rebuild.quiet or not (repository.followed or repository.demo)
    clock = Clock(now, last_look=repository.synced_at or now)
    ids = [pk for change in rebuild.changes for pk in (change.stack.pk, *change.absorbed)]
    stored = StackNews.objects.in_bulk(ids)
    told: dict[int, Told] = {}
    waiting: dict[int, Pending] = {}  # by PR number
    for row in stored.values():
        told |= msgspec.json.decode(row.told_json, type=dict[int, Told])
        if row.pending_json:
            pending = _pending(row)
            waiting |= dict.fromkeys(pending.told, pending)
    rows = [_row(change, told, waiting, clock, quiet) for change in rebuild.changes]
    StackNews.objects.bulk_create(
        [row for row in rows if _differs(row, stored.get(row.pk))],
        update_conflicts=True,
        unique_fields=["stack"],
        update_fields=["told_json", "pending_json", "due_at"],
    )
    mutes.follow_reshaping(rebuild.changes)
    if repository.demo and not quiet:
        _settle(repository, datetime.max.replace(tzinfo=now.tzinfo))


def _differs(row: StackNews, stored: StackNews | None) -> bool:
    return not stored or (row.told_json, row.pending_json) != (
        stored.told_json,
        stored.pending_json,
    )


def _row(
    change: StackChange,
    told: dict[int, Told],
    waiting: dict[int, Pending],
    clock: Clock,
    quiet: bool,
) -> StackNews:
    """Judge against what was last said, not against the last rebuild: news can undo itself."""
    news = changes.compare(told, change.after, change.pulls, clock)
    earlier = next((waiting[number] for number in news.told if number in waiting), None)
    notices = wording.notices(news, change.after, change.pulls) if earlier or not quiet else []
    if quiet and earlier:  # a quiet rebuild adds no news, and must lose none
        events = {notice.event for notice in earlier.notices}
        notices = [notice for notice in notices if notice.event in events]
    if not notices:
        return StackNews(stack=change.stack, told_json=to_json(news.told))
    pending = Pending(notices=notices, told=news.told, since=clock.now, changed_at=clock.now)
    if earlier:
        pending.since = earlier.since
        if _gist(earlier.notices) == _gist(notices):
            pending.changed_at = earlier.changed_at
    delay = timedelta(seconds=settings.NOTIFY_DELAY_SECONDS)
    return StackNews(
        stack=change.stack,
        told_json=to_json({number: told[number] for number in news.told if number in told}),
        pending_json=to_json(pending),
        due_at=min(pending.changed_at + delay, pending.since + _LONGEST_WAIT * delay)
        if delay
        else pending.changed_at,
    )


def _gist(notices: list[Notice]) -> list[tuple[list[str], str]]:
    return [(notice.events, notice.headline) for notice in notices]


def settle(until: datetime, busy: Collection[int] = ()) -> None:
    """Turn the news that is due into messages. A `busy` repository's may wait a little longer."""
    due = StackNews.objects.filter(due_at__lte=until)
    due = due.exclude(stack__repository__in=busy, due_at__gt=until - _PATIENCE)
    for repository in Repository.objects.filter(pk__in=due.values("stack__repository")):
        with transaction.atomic():
            _settle(repositories.lock(repository), until)


def _settle(repository: Repository, until: datetime) -> None:
    rows = StackNews.objects.filter(stack__repository=repository, due_at__isnull=False)
    waiting = [(row, _pending(row)) for row in rows.select_related("stack").order_by("due_at")]
    due = {row.pk for row, _ in waiting if row.due_at and row.due_at <= until}
    # An incident reaches its stacks in several transactions: when one is due, all are.
    incidents = {n.incident for row, news in waiting if row.pk in due for n in news.notices} - {
        None
    }
    settled = [
        (row, news)
        for row, news in waiting
        if row.pk in due or all(notice.incident in incidents for notice in news.notices)
    ]
    outbox.post(repository, [(row.stack, n) for row, news in settled for n in news.notices])
    for row, news in settled:
        row.told_json, row.pending_json, row.due_at = to_json(news.told), "", None
    fields = ["told_json", "pending_json", "due_at"]
    StackNews.objects.bulk_update([row for row, _ in settled], fields, _BATCH)
