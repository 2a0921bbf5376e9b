"""How syncing is doing. Errors and the last poll are on each Repository."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import msgspec
from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Coalesce
from django.utils import timezone

from stackviz.sources.github import refusals
from stackviz.sources.github.limits import Limits
from stackviz.stacks.models import Repository
from stackviz.sync import budget
from stackviz.sync.models import Priority, PullSync, RepositorySync, ServerToken


@dataclass(frozen=True)
class Health:
    login: str
    points_left: int | None  # None where GitHub sets no limit, and once the figure has expired
    points_reset_at: datetime | None
    paused_until: datetime | None
    missing: dict[str, str]  # by repository, a line on the parts that GitHub refuses
    backlog: int  # PRs with work due


def health() -> Health:
    now = timezone.now()
    token = ServerToken.objects.first() or ServerToken()
    points = budget.allowances(token).get("graphql")
    due = Q(details_at__lte=now) | Q(context_at__lte=now)
    states = RepositorySync.objects.filter(repository__followed=True).select_related("repository")
    lines = {state.repository.name: missing(state) for state in states}
    return Health(
        login=token.login,
        points_left=points.left if points else None,
        points_reset_at=points.reset_at if points else None,
        paused_until=budget.paused_until(token),
        missing={name: line for name, line in lines.items() if line},
        backlog=PullSync.objects.filter(due, repository__followed=True).count(),
    )


def missing(state: RepositorySync) -> str:
    return refusals.describe(msgspec.json.decode(state.limits_json, type=Limits))


def stalled() -> list[Repository]:
    """Followed repositories that have missed their poll by minutes, other than for a rate limit."""
    now = timezone.now()
    if budget.paused_until(ServerToken.objects.first() or ServerToken()):
        return []
    patience = timedelta(seconds=settings.POLL_SECONDS + 120)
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
