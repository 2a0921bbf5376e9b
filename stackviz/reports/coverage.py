"""The stretch of a repository's history that has been read. Outside it, a count means nothing."""

from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone
from msgspec import Struct

from stackviz.stacks.models import Landing, Repository, TrunkCommit
from stackviz.sync.models import Priority, PullSync, RepositorySync


class Coverage(Struct, frozen=True):
    """The time for which lands and reverts are known."""

    since: datetime | None  # None while loading, and where nothing has a date
    until: datetime | None
    loading: bool = False
    imported: bool = False  # only the saved PRs are known, and not the whole repository


def coverage_of(repository: Repository) -> Coverage:
    sync = RepositorySync.objects.filter(repository=repository, began_at__isnull=False).first()
    if sync and sync.began_at and not _is_loading(sync):
        since = min(sync.began_at, timezone.now()) - timedelta(days=sync.closed_days)
        return Coverage(since, repository.synced_at or sync.polled_at)
    if sync or (repository.followed and not repository.synced_at):
        return Coverage(None, None, loading=True)
    # A stack's list can name a PR that landed long before the first stored commit.
    commits = TrunkCommit.objects.filter(repository=repository).order_by("committed_at")
    times = (
        Landing.objects.filter(repository=repository).order_by("at").values_list("at", flat=True)
    )
    first = commits.values_list("committed_at", flat=True).first() or times.first()
    until = repository.synced_at if repository.demo else times.last()
    return Coverage(first, until, imported=not (repository.demo or repository.followed))


def _is_loading(sync: RepositorySync) -> bool:
    """The trunk's commits are read first, then the list of closed PRs, and then each of those."""
    if not sync.loaded or sync.closed_days < settings.HISTORY_DAYS:
        return True
    return PullSync.objects.filter(
        repository=sync.repository_id,
        details_at__lte=timezone.now(),
        priority=Priority.HISTORY,
        fetched_at=None,
    ).exists()
