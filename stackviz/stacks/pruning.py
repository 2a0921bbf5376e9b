"""Forget the CI detail of PRs that finished long ago. Lands and reverts are kept for good."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone
from msgspec.structs import replace

from stackviz.stacks import failure_history, repositories, store
from stackviz.stacks.encoding import to_json
from stackviz.stacks.models import PullRequest, Repository

# GitHub's own checks and logs expire after as long.
KEEP_CI_DETAIL = timedelta(days=90)


def prune(now: datetime | None = None) -> int:
    """Only what was synced is pruned: an import is something that a person chose to keep."""
    now = now or timezone.now()
    failure_history.prune(now)
    cutoff = now - KEEP_CI_DETAIL
    pruned = 0
    for repository in Repository.objects.filter(followed=True):
        old = repository.pulls.filter(ci_detail_until__lt=cutoff)
        while batch := list(old.values_list("pk", flat=True)[: store.BATCH]):
            pruned += _prune_batch(repository, batch, cutoff)
    return pruned


@transaction.atomic
def _prune_batch(repository: Repository, pks: list[int], cutoff: datetime) -> int:
    repositories.lock(repository)
    pulls = list(PullRequest.objects.filter(pk__in=pks, ci_detail_until__lt=cutoff))
    for pull in pulls:
        observed = pull.observations
        observed.ci_frozen = True
        observed.pushes = [replace(push, causes=[]) for push in observed.pushes]
        PullRequest.objects.filter(pk=pull.pk).update(observations_json=to_json(observed))
    bare = [
        replace(p.snapshot, checks=None, trunk_checks=None, files=None) for p in pulls if p.snapshot
    ]
    store.overwrite(repository, bare)
    return len(pulls)
