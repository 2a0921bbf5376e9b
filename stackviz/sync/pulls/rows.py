"""Keeping each PR's PullSync row in step with what was read."""

from datetime import datetime, timedelta

from django.db.models import Q

from stackviz.sources.github.pull_parts.check_counts import REFUSED
from stackviz.sources.github.summaries import ListedPull, Summary
from stackviz.sync import freshness
from stackviz.sync.models import PullSync
from stackviz.sync.session import Session, polls

_HOT_POLLS = 2.1  # just past the second poll, which brings it forward even if it is a little late
_HOT_WHILE_RUNNING = timedelta(hours=6)  # after that, the job is stuck
_HOT_AFTER_A_CHANGE = timedelta(minutes=30)  # Dr. CI reports within this time
_SEEN = [
    *("open", "updated_at", "head_sha", "watched", "check_counts", "running", "failing", "quiet"),
    *("fetched_at", "summarized_at", "listed_at", "moved_at", "context_at", "current_at"),
]


def differs(row: PullSync, entry: ListedPull) -> bool:
    seen = row.open, row.updated_at, row.head_sha
    return seen != (entry.open, entry.updated_at, entry.head_sha)


def is_outdated(row: PullSync, summary: Summary) -> bool:
    """Whether anything has changed but the checks."""
    watched = any(row.watched.get(name, 0) != new for name, new in summary.watched.items())
    return watched or differs(row, summary.listed)


def is_first_read(row: PullSync) -> bool:
    """Ask before its checks are read."""
    return row.quiet and (row.incomplete or not row.fetched_at or REFUSED in row.check_counts)


def note_change(session: Session, row: PullSync, now: datetime, *, news: bool) -> None:
    row.context_at = now
    row.quiet &= not (news and session.state.loaded)


def store_rows(session: Session, rows: list[PullSync], began_at: datetime) -> set[int]:
    """Returns the PRs that were asked for again meanwhile. Needs the repository's lock."""
    these = session.rows.filter(pk__in=[row.pk for row in rows])
    stored = {pk: rest for pk, *rest in these.values_list("pk", "requests", "check_counts")}
    asked_again = [row for row in rows if stored[row.pk][0] != row.requests]
    for row in asked_again:
        if not stored[row.pk][1]:  # a webhook wants its checks listed
            row.check_counts = ""
    PullSync.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["repository", "number"], update_fields=_SEEN
    )
    hot = [row.pk for row in rows if is_hot(row, began_at)]
    answered = these.exclude(pk__in=[row.pk for row in asked_again])
    answered.filter(pk__in=hot).update(summary_at=began_at + polls(_HOT_POLLS))
    answered.exclude(pk__in=hot).update(summary_at=None)
    freshness.date_stacks(Q(repository=session.repository, number__in=[r.number for r in rows]))
    return {row.number for row in asked_again}


def is_hot(row: PullSync, now: datetime) -> bool:
    window = _HOT_WHILE_RUNNING if row.running else _HOT_AFTER_A_CHANGE
    return row.open and any(at and now < at + window for at in (row.moved_at, row.updated_at))
