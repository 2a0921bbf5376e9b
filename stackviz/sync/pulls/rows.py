"""Keeping each PR's PullSync row in step with what was read."""

from datetime import datetime, timedelta

from stackviz.sources.github.summaries import ListedPull
from stackviz.sync.models import PullSync
from stackviz.sync.session import Session, polls

_HOT_POLLS = 2
_HOT_WHILE_RUNNING = timedelta(hours=6)  # after that, the job is stuck
_HOT_AFTER_A_CHANGE = timedelta(minutes=30)  # Dr. CI reports within this time
_SEEN = [
    *("open", "updated_at", "head_sha", "watched", "check_counts", "running", "failing", "quiet"),
    *("fetched_at", "summarized_at", "listed_at", "moved_at", "context_at"),
]


def differs(row: PullSync, entry: ListedPull) -> bool:
    seen = row.open, row.updated_at, row.head_sha
    return seen != (entry.open, entry.updated_at, entry.head_sha)


def is_first_read(row: PullSync) -> bool:
    return row.quiet and (row.incomplete or not row.fetched_at)


def note_change(session: Session, row: PullSync, now: datetime, *, news: bool) -> None:
    row.context_at = now
    row.quiet &= not (news and session.state.loaded)


def store_rows(session: Session, rows: list[PullSync], began_at: datetime) -> None:
    PullSync.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["repository", "number"], update_fields=_SEEN
    )
    hot = [row.pk for row in rows if _is_hot(row, began_at)]
    answered = session.rows.filter(pk__in=[row.pk for row in rows]).exclude(asked_at__gt=began_at)
    answered.filter(pk__in=hot).update(summary_at=began_at + polls(_HOT_POLLS))
    answered.exclude(pk__in=hot).update(summary_at=None)


def _is_hot(row: PullSync, now: datetime) -> bool:
    window = _HOT_WHILE_RUNNING if row.running else _HOT_AFTER_A_CHANGE
    return row.open and any(at and now < at + window for at in (row.moved_at, row.updated_at))
