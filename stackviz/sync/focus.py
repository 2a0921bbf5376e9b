"""Stacks in focus, which are looked at every few seconds: somebody is waiting on them."""

from collections.abc import Iterable
from datetime import timedelta

from django.core.cache import cache
from django.db import DatabaseError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from stackviz.stacks.models import Repository, Stack, StackTerm
from stackviz.sync.lock_timeout import PAGE_SECONDS, lock_timeout
from stackviz.sync.models import Focus
from stackviz.sync.requests import token_owner

_LASTS = timedelta(minutes=3)
_RENEWED_AFTER_SECONDS = 45
_DORMANT_AFTER = timedelta(days=3)


def mark(stack_ids: Iterable[int]) -> None:
    """These stacks are on a screen, or waited on. Call it at least every two minutes.

    Most calls cost no query, and none fails or waits for another writer.
    """
    new = [pk for pk in stack_ids if cache.add(f"focus:{pk}", True, _RENEWED_AFTER_SECONDS)]
    if not new:
        return
    until = timezone.now() + _LASTS
    try:
        with lock_timeout(PAGE_SECONDS), transaction.atomic():
            Focus.objects.bulk_create(
                [Focus(stack_id=pk, until=until) for pk in sorted(new)],
                update_conflicts=True,
                unique_fields=["stack_id"],
                update_fields=["until"],
            )
    except DatabaseError:
        cache.delete_many([f"focus:{pk}" for pk in new])  # so that the next call tries again


def marked_stacks() -> QuerySet[Stack]:
    marks = Focus.objects.filter(until__gt=timezone.now())
    return _live_stacks().filter(pk__in=marks.values("stack_id"))


def standing_stacks() -> QuerySet[Stack]:
    """The token owner's and the watched ones, except dormant ones in quiet repositories."""
    stacks = _live_stacks()
    own = StackTerm.objects.filter(
        repository__in=Repository.objects.filter(followed=True),
        open__in=[True],
        term=f"author:{token_owner().lower()}",
    )
    watched = Stack.objects.filter(watches__isnull=False)
    ids = {*own.values_list("stack", flat=True), *watched.values_list("pk", flat=True)}
    awake = Q(activity_at__gt=timezone.now() - _DORMANT_AFTER) | Q(repository__sync__signature="")
    return stacks.filter(awake, pk__in=ids)


def stacks_in_focus() -> set[int]:
    return {
        pk for s in (marked_stacks(), standing_stacks()) for pk in s.values_list("pk", flat=True)
    }


def forget_expired() -> None:
    if (expired := Focus.objects.filter(until__lt=timezone.now())).exists():
        expired.delete()


def _live_stacks() -> QuerySet[Stack]:
    return Stack.objects.filter(open=True, repository__followed=True)
