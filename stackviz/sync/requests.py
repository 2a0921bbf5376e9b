"""Asking for sync work. Nothing here talks to GitHub or to the broker."""

from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from stackviz.stacks import repositories
from stackviz.stacks.batching import batched
from stackviz.stacks.models import Repository
from stackviz.sync.models import DueStep, Priority, PullSync, RepositorySync, ServerToken

MAX_NUMBER = 2**31 - 1  # GraphQL's Int
LOG_LINES = "log lines"  # the name of a step
_CHUNK = 500


@transaction.atomic
def follow(name: str) -> Repository:
    """Start syncing a repository. If GitHub does not know it, the first poll lets it go again."""
    repository = repositories.ensure(repositories.parse_name(name))
    repositories.update(repository, followed=True, sync_error="")
    if not RepositorySync.objects.filter(pk=repository.pk, loaded=True).exists():
        repositories.update(repository, sync_progress="Connecting to GitHub", in_first_sync=True)
    RepositorySync.objects.update_or_create(
        repository=repository, defaults={"poll_at": None, "retry_at": None}
    )
    return repository


def unfollow(repository: Repository) -> None:
    repositories.update(
        repository, followed=False, sync_error="", sync_progress="", sync_warning=""
    )


def request_pulls(
    repository: Repository,
    numbers: Iterable[int],
    priority: int = Priority.NEWS,
    at: datetime | None = None,
) -> None:
    """Have these PRs fetched, or fetched again, by `at` (now, unless given)."""
    now = timezone.now()
    at = at or now
    wanted = sorted({number for number in numbers if 0 < number <= MAX_NUMBER})
    for chunk in batched(wanted, _CHUNK):
        rows = PullSync.objects.filter(repository=repository, number__in=chunk)
        with transaction.atomic():
            repositories.lock(repository)
            PullSync.objects.bulk_create(
                (PullSync(repository=repository, number=number) for number in chunk),
                ignore_conflicts=True,
            )
            rows.filter(Q(details_at=None) | Q(priority__gt=priority)).update(priority=priority)
            rows.exclude(details_at__lte=at).update(details_at=at)
            rows.update(requests=F("requests") + 1)


def request_logs(repository: Repository, number: int) -> None:
    """Have the log lines fetched for those causes of a PR that have only Dr. CI's line."""
    if repository.followed:
        step = DueStep(repository=repository, step=LOG_LINES, number=number, due_at=timezone.now())
        DueStep.objects.bulk_create([step], ignore_conflicts=True)


@transaction.atomic
def request_summaries(
    repository: Repository, which: Q, at: datetime | None = None, *, relist: bool = False
) -> None:
    """Have these open PRs' checks looked at, and with `relist` listed even if the counts stand."""
    at = at or timezone.now()
    repositories.lock(repository)
    rows = PullSync.objects.filter(which, repository=repository, open__in=[True])
    rows.exclude(summary_at__lte=at).update(summary_at=at)
    rows.update(requests=F("requests") + 1, **({"check_counts": ""} if relist else {}))


def request_poll(repository: Repository, at: datetime | None = None) -> None:
    at = at or timezone.now()
    RepositorySync.objects.filter(pk=repository.pk, poll_at__gt=at).update(poll_at=at)


def token_owner() -> str:
    """The login behind the server's token; empty until a sync has asked, and for an App."""
    return ServerToken.objects.values_list("login", flat=True).first() or ""
