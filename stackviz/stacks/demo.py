"""Puts the invented repository through the same store and rules as a real one."""

from datetime import timedelta

from django.apps import apps
from django.db import transaction
from django.utils import timezone

from stackviz.sources.demo import NAME
from stackviz.sources.demo.rounds import APPROVER_TEAMS, CI_LABELS, INCIDENTS, MERGE_RULES, rounds
from stackviz.stacks import repositories, store, trunk, trunk_state
from stackviz.stacks.encoding import to_json
from stackviz.stacks.models import UNDATED, PullRequest, Repository, Stack
from stackviz.stacks.rebuild import rebuild_due

# After this its running merges would soon time out, and "yesterday" would drift.
FRESH_FOR = timedelta(hours=4)
_NEWS_OF = timedelta(days=1)  # in the inbox


def load() -> Repository:
    """Store the demo, dated from now, unless a recent copy is stored already."""
    repository = repositories.ensure(NAME, demo=True, private=False)
    if _is_fresh(repository):
        return repository
    with transaction.atomic():
        repository = repositories.lock(repository)
        if not _is_fresh(repository):  # another process may have filled it meanwhile
            _empty(repository)
            _fill(repository)
            # What is still empty is from the stories of an older version.
            repository.pulls.filter(answer_json="").delete()
            repository.stacks.filter(answer_json="").delete()
    repository.refresh_from_db()
    return repository


def _is_fresh(repository: Repository) -> bool:
    return repository.synced_at is not None and timezone.now() - repository.synced_at < FRESH_FOR


def _empty(repository: Repository) -> None:
    """Forget all but which PR is in which stack, so that URLs, names and watches last."""
    places = list(repository.pulls.values("number", "stack_id", "position"))
    for relation in Repository._meta.related_objects:
        if relation.related_model is not Stack:
            rows = relation.related_model._default_manager  # type: ignore[union-attr]
            rows.filter(**{relation.field.name: repository}).delete()
    apps.get_model("notify", "StackNews").objects.filter(stack__repository=repository).delete()
    PullRequest.objects.bulk_create(PullRequest(repository=repository, **each) for each in places)
    repository.stacks.update(
        open=False, verdict="", answer_json="", since=UNDATED, look_again_at=None
    )


def _fill(repository: Repository) -> None:
    now = timezone.now()
    repositories.update(
        repository,
        default_branch="main",
        merge_bot=True,
        merge_rules=MERGE_RULES,
        approver_teams=APPROVER_TEAMS,
        ci_labels=CI_LABELS,
        incidents_json=to_json(INCIDENTS),
        synced_at=None,
    )
    for at, pulls, commits in rounds(now):
        store.save_pulls(repository, pulls, quiet=at < now - _NEWS_OF, now=at)
        trunk.save_commits(repository, [each.commit for each in commits], quiet=True, now=at)
        trunk_state.save_states(repository, [each.state for each in commits])
        trunk_state.save_checks(repository, [c.checks for c in commits[: trunk_state.RECENT]])
    rebuild_due(quiet=True, repository=repository)
    repositories.update(repository, synced_at=now)
