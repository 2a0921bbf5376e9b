"""Muted and snoozed stacks."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Q, QuerySet
from django.utils import timezone

from stackviz.notify.models import Mute


def active() -> QuerySet[Mute]:
    return Mute.objects.filter(Q(until=None) | Q(until__gt=timezone.now()))


def notes_for(stack_ids: Iterable[int]) -> dict[int, list[Mute]]:
    """The mutes that carry a note, by stack."""
    notes = defaultdict(list)
    for mute in active().filter(stack__in=stack_ids).exclude(note="").order_by("pk"):
        notes[mute.stack_id].append(mute)
    return dict(notes)
