"""How syncing is doing. Errors and the last poll are on each Repository."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from stackviz.stacks.models import Repository
from stackviz.sync.models import Priority, PullSync, ServerToken


@dataclass(frozen=True)
class Health:
    login: str
    points_left: int | None  # None where GitHub sets no limit, and once the figure has expired
    points_reset_at: datetime | None
    paused_until: datetime | None
    backlog: int  # PRs with work due


def health() -> Health:
    now = timezone.now()
    account = ServerToken.objects.first() or ServerToken()
    current = account.points_reset_at is not None and account.points_reset_at > now
    paused = account.paused_until is not None and account.paused_until > now
    due = Q(details_at__lte=now) | Q(context_at__lte=now)
    return Health(
        login=account.login,
        points_left=account.points_left if current else None,
        points_reset_at=account.points_reset_at if current else None,
        paused_until=account.paused_until if paused else None,
        backlog=PullSync.objects.filter(due, repository__followed=True).count(),
    )


def stalled() -> list[Repository]:
    """Followed repositories that have missed several polls, other than for a rate limit."""
    now = timezone.now()
    if ServerToken.objects.filter(paused_until__gt=now).exists():
        return []
    patience = timedelta(seconds=max(5 * settings.POLL_SECONDS, 300))
    followed = Repository.objects.filter(followed=True).order_by("key")
    # A first sync can take longer than that, so there any step counts.
    return list(
        followed.alias(at=Coalesce("synced_at", "sync__stepped_at")).filter(at__lt=now - patience)
    )


def mid_pass() -> set[int]:
    """Ids of repositories with changes that were noticed, and are about to be stored."""
    waiting = PullSync.objects.filter(
        details_at__lte=timezone.now(),
        priority=Priority.NEWS,
        repository__followed=True,
        repository__sync_error="",
    )
    return set(waiting.values_list("repository", flat=True).distinct())
