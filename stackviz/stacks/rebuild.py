"""Judge the stacks around some PRs again, and store the answers that changed."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import InterfaceError, OperationalError, transaction
from django.utils import timezone
from msgspec.json import decode

from stackviz.rules.answers import Event
from stackviz.rules.facts import Observations, PullFacts
from stackviz.rules.judge import Judge
from stackviz.rules.order.grouping import StoredPlace
from stackviz.stacks import failure_history, landing, repositories, unnamed_lands
from stackviz.stacks.batching import batched
from stackviz.stacks.models import PullRequest, Repository, Stack, TrunkEffect
from stackviz.stacks.neighbourhood import StoredPull, neighbourhood
from stackviz.stacks.saving import Saver

logger = logging.getLogger(__name__)

_DUE_BATCH = 100
_RETRY_AFTER = timedelta(minutes=10)


def rebuild(
    repository: Repository,
    numbers: Iterable[int],
    *,
    quiet: bool = False,
    now: datetime | None = None,
) -> None:
    if not (touched := set(numbers)):
        return
    now = now or timezone.now()
    with transaction.atomic(savepoint=False):
        locked = repositories.lock(repository)
        repositories.require_current_rules(locked)
        around = neighbourhood(locked, touched)
        rows = around.rows
        observations = defaultdict(Observations, {n: row.observed for n, row in rows.items()})
        stored = {n: _stored_place(row, observations[n]) for n, row in rows.items() if row.stack_id}
        pulls = {number: row.facts for number, row in rows.items() if row.facts_json}
        judge = Judge(
            landing.repository_facts(locked),
            pulls,
            _commits(locked, rows, pulls),
            observations,
            stored,
            now,
            around.archived,
        )
        stacks = judge.stacks()
        Saver(locked, rows, now).save(stacks, observations, quiet)
        failures = [each for stack in stacks for each in stack.failures if each.pull in touched]
        failure_history.record(locked, failures, now)
        repository.version = locked.version
        any_landed = any(judge.states.get(number, "landed") == "landed" for number in touched)
        if any_landed and landing.learn_habits(locked):
            rebuild_due(quiet=True, repository=repository)  # the repository did not change


def _stored_place(row: StoredPull, observed: Observations) -> StoredPlace:
    stays = observed.seen_open or row.archived
    return StoredPlace(row.stack_id or 0, row.position, row.state, row.parent, stays)


def _commits(
    repository: Repository, numbers: Iterable[int], pulls: dict[int, PullFacts]
) -> dict[int, list[Event]]:
    effects = TrunkEffect.objects.filter(repository=repository, number__in=list(numbers))
    events = defaultdict(list)
    for number, text in effects.order_by("pk").values_list("number", "event_json"):
        events[number].append(decode(text, type=Event))
    unnamed = [
        facts
        for number, facts in pulls.items()
        if not any(event.kind == "landed" for event in events.get(number, []))
    ]
    for number, event in unnamed_lands.find(repository, unnamed):
        events[number].append(event)
    return events


def rebuild_due(
    *, quiet: bool = False, repository: Repository | None = None, now: datetime | None = None
) -> int:
    """Rebuild the stacks whose time has come, in short transactions. Returns how many."""
    now = now or timezone.now()
    due = Stack.objects.filter(look_again_at__lte=now)
    stacks = defaultdict(list)
    for pk, owner_pk in due.values_list("pk", "repository"):
        if not repository or owner_pk == repository.pk:
            stacks[owner_pk].append(pk)
    for owner in Repository.objects.filter(pk__in=stacks):
        silent = quiet or owner.in_first_sync  # what one stack's logs say about another is no news
        for batch in batched(stacks[owner.pk], _DUE_BATCH):
            _rebuild_stacks(owner, batch, silent, now)
    return sum(map(len, stacks.values()))


def _rebuild_stacks(repository: Repository, pks: list[int], quiet: bool, now: datetime) -> None:
    """A stack that cannot be judged is put off, so that it holds up no other."""
    members = PullRequest.objects.filter(stack__in=pks).values_list("number", flat=True)
    try:
        with transaction.atomic():
            rebuild(repository, members, quiet=quiet, now=now)
    except (OperationalError, InterfaceError, repositories.OtherRules):
        raise
    except Exception:
        if half := len(pks) // 2:
            for each in pks[:half], pks[half:]:
                _rebuild_stacks(repository, each, quiet, now)
        else:
            logger.exception("Stack %d of %s cannot be judged", pks[0], repository)
            Stack.objects.filter(pk__in=pks).update(look_again_at=now + _RETRY_AFTER)
