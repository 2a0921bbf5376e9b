"""Watching, muting and snoozing single stacks."""

from collections import defaultdict
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Model, Q, QuerySet
from django.utils import timezone

from stackviz.accounts.models import Person
from stackviz.notify.models import Mute, Watch
from stackviz.stacks import repositories
from stackviz.stacks.models import Repository, Stack
from stackviz.stacks.signals import StackChange


def active() -> QuerySet[Mute]:
    return Mute.objects.filter(Q(until=None) | Q(until__gt=timezone.now()))


@transaction.atomic
def watch(person: Person, stack: Stack) -> None:
    unmute(person, stack)
    Watch.objects.get_or_create(person=person, stack=stack)


@transaction.atomic
def unwatch(person: Person, stack: Stack) -> None:
    Watch.objects.filter(person=person, stack=stack).delete()
    _invalidate_own_pages(person)


@transaction.atomic
def mute(person: Person, stack: Stack, by: str, note: str, length: timedelta | None) -> None:
    if note:
        _invalidate_everyones_pages(stack)
    unmute(person, stack)
    fields = {"by": by, "note": note, "until": timezone.now() + length if length else None}
    Mute.objects.update_or_create(person=person, stack=stack, defaults=fields)


@transaction.atomic
def unmute(person: Person, stack: Stack) -> None:
    own = Mute.objects.filter(person=person, stack=stack)
    if own.exclude(note="").exists():
        _invalidate_everyones_pages(stack)
    own.delete()
    _invalidate_own_pages(person)


def end_snoozes() -> None:
    for ended in Mute.objects.filter(until__lte=timezone.now()).select_related("person", "stack"):
        unmute(ended.person, ended.stack)


def _invalidate_own_pages(person: Person) -> None:
    Person.objects.filter(pk=person.pk).update(version=F("version") + 1)


def _invalidate_everyones_pages(stack: Stack) -> None:
    """A mute's note is shown to everyone."""
    version = repositories.lock(stack.repository).version + 1
    Repository.objects.filter(pk=stack.repository_id).update(version=version)
    Stack.objects.filter(pk=stack.pk).update(version=version)


def follow_reshaping(changes: list[StackChange]) -> None:
    """Copy watches and mutes to the stack that absorbed theirs, or that split off from it."""
    came_from = {number: change.stack.pk for change in changes for number in change.former_pulls}
    heirs = defaultdict(set)
    for change in changes:
        split_off = [] if change.former_pulls else change.after.pulls
        sources = [came_from[member.number] for member in split_off if member.number in came_from]
        for source in (*change.absorbed, *sources):
            heirs[source].add(change.stack.pk)
    if not heirs:
        return
    models: list[type[Model]] = [Watch, Mute]
    for model in models:
        copies = [
            model(**row | {"id": None, "stack_id": heir})
            for row in model._default_manager.filter(stack__in=heirs).values()
            for heir in heirs[row["stack_id"]]
        ]
        model._default_manager.bulk_create(copies, ignore_conflicts=True)
