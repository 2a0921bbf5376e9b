"""Deriving the answers again when the rules have changed. Nothing of it is news.

Before a process does anything else, `start` discards what other rules derived and judges the open
stacks. A worker then does the finished ones, and a reader who needs one sooner derives it first.
"""

import logging
from collections.abc import Iterable, Iterator

from django.db import DatabaseError, transaction
from django.db.models import F

from stackviz.stacks import repositories, rules_version
from stackviz.stacks.batching import batched
from stackviz.stacks.models import DERIVED_TABLES, OUTDATED, PullRequest, Repository, Stack

logger = logging.getLogger(__name__)

_BATCH = 100


def start() -> None:
    up_to_date = {"rules_version": rules_version.current(), "upgrading": False}
    for repository in Repository.objects.exclude(**up_to_date):
        _discard_answers(repository)
        for batch in _batches(repository, open=True):
            _derive_or_hide(repository, batch)


def finish(chosen: Iterable[Repository]) -> None:
    """Call this before searching or counting finished stacks. It is usually free."""
    for repository in chosen:
        for _ in finish_in_steps(repository):
            pass


def finish_in_steps(repository: Repository) -> Iterator[None]:
    """Yields between transactions. Several processes may run it at once, and share the work."""
    if not repository.upgrading:
        return
    for batch in _batches(repository):
        _derive_or_hide(repository, batch)
        yield
    with transaction.atomic():
        locked = repositories.lock(repository)
        if locked.rules_version == rules_version.current():
            repositories.update(repository, upgrading=False)
    repository.refresh_from_db()


@transaction.atomic
def derive(repository: Repository, stack_ids: list[int]) -> None:
    """Derive those of these stacks that are still outdated."""
    from stackviz.stacks.rebuild import rebuild  # slow to import

    repositories.lock(repository)
    members = PullRequest.objects.filter(stack__in=stack_ids, stack__answer_json=OUTDATED)
    rebuild(repository, members.values_list("number", flat=True), quiet=True)


@transaction.atomic
def _discard_answers(repository: Repository) -> None:
    """Their JSON may have any shape, so it is never decoded."""
    from stackviz.stacks import trunk  # slow to import

    if repositories.lock(repository).rules_version == rules_version.current():
        return
    repository.stacks.update(answer_json=OUTDATED, look_again_at=None)
    for column in ("facts_json", "answer_json"):
        repository.pulls.exclude(**{column: ""}).update(**{column: OUTDATED})
    for model in DERIVED_TABLES:
        model._default_manager.filter(repository=repository).delete()
    Repository.objects.filter(pk=repository.pk).update(
        rules_version=rules_version.current(),
        upgrading=True,
        version=F("version") + 1,
    )
    trunk.derive_effects(repository)


def _batches(repository: Repository, **filters: bool) -> list[list[int]]:
    outdated = repository.stacks.filter(answer_json=OUTDATED, **filters)
    ids = list(outdated.order_by("-open", "-activity_at").values_list("pk", flat=True))
    return list(batched(ids, _BATCH))


def _derive_or_hide(repository: Repository, stack_ids: list[int]) -> None:
    """A stack on which the new rules crash must not keep stackviz from starting."""
    try:
        derive(repository, stack_ids)
    except (DatabaseError, repositories.OtherRules):
        raise
    except Exception:
        if len(stack_ids) > 1:
            for stack_id in stack_ids:
                _derive_or_hide(repository, [stack_id])
            return
        logger.exception("%s: stack %s cannot be judged, and is hidden.", repository, *stack_ids)
        Stack.objects.filter(pk__in=stack_ids).update(open=False, verdict="")
