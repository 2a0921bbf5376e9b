"""Puts the invented repository through the same store and rules as a real one."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from stackviz.sources.demo import NAME
from stackviz.sources.demo.rounds import INCIDENTS, MERGE_RULES, rounds
from stackviz.stacks import repositories, store, trunk
from stackviz.stacks.encoding import to_json
from stackviz.stacks.models import Repository

# After this its running merges would soon time out, and "yesterday" would drift.
FRESH_FOR = timedelta(hours=4)


def load() -> Repository:
    """Store the demo, dated from now, unless a recent copy is stored already."""
    repository = _ensure()
    if _is_fresh(repository):
        return repository
    with transaction.atomic():
        # Another process may have replaced or filled it meanwhile.
        stored = Repository.objects.select_for_update().filter(pk=repository.pk).first()
        if stored and not _is_fresh(stored):
            stored.delete()
            _fill(_ensure())
    return _ensure()


def _ensure() -> Repository:
    return repositories.ensure(NAME, demo=True, private=False)


def _is_fresh(repository: Repository) -> bool:
    return repository.synced_at is not None and timezone.now() - repository.synced_at < FRESH_FOR


def _fill(repository: Repository) -> None:
    now = timezone.now()
    repositories.update(repository, default_branch="main", merge_bot=True, merge_rules=MERGE_RULES)
    repositories.update(repository, incidents_json=to_json(INCIDENTS))
    for at, pulls, commits in rounds(now):
        store.save_pulls(repository, pulls, quiet=at < now, now=at)
        trunk.save_commits(repository, commits, quiet=True, now=at)
    repositories.update(repository, synced_at=now)
