"""Puts the invented repository through the same store and rules as a real one."""

from datetime import timedelta

import msgspec
from django.db import transaction
from django.utils import timezone

from stackviz.sources.demo import NAME
from stackviz.sources.demo.rounds import INCIDENTS, MERGE_RULES, rounds
from stackviz.stacks import repositories, store, trunk
from stackviz.stacks.models import Repository

# After this its running merges would soon time out, and "yesterday" would drift.
FRESH_FOR = timedelta(hours=4)


@transaction.atomic
def load() -> Repository:
    """Store the demo, dated from now, unless a recent copy is stored already."""
    now = timezone.now()
    repository = repositories.lock(_ensure())
    if repository.synced_at:
        if now - repository.synced_at < FRESH_FOR:
            return repository
        repository.delete()
        repository = _ensure()
    repositories.update(repository, default_branch="main", merge_bot=True, merge_rules=MERGE_RULES)
    repositories.update(repository, incidents_json=msgspec.json.encode(INCIDENTS).decode())
    for at, pulls, commits in rounds(now):
        store.save_pulls(repository, pulls, quiet=at < now, now=at)
        trunk.save_commits(repository, commits, quiet=True, now=at)
    repositories.update(repository, synced_at=now)
    repository.refresh_from_db()
    return repository


def _ensure() -> Repository:
    return repositories.ensure(NAME, demo=True, private=False)
