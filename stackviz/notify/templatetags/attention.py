from typing import Any

from django import template
from django.core.cache import cache

from stackviz.accounts.models import Person
from stackviz.notify import mutes
from stackviz.notify.models import Watch
from stackviz.stacks.models import Stack

register = template.Library()


@register.simple_tag
def attention(person: Person, stack: Stack) -> dict[str, Any]:
    repository = stack.repository
    # Every watch and mute moves the repository's version.
    key = f"attention:{person.pk}:{repository.pk}:{repository.version}"
    if (known := cache.get(key)) is None:
        theirs = {"person": person, "stack__repository": repository}
        known = (
            set(Watch.objects.filter(**theirs).values_list("stack", flat=True)),
            {mute.stack_id: mute for mute in mutes.active().filter(**theirs)},
        )
        cache.set(key, known)
    watched, muted = known
    return {"watching": stack.pk in watched, "mute": muted.get(stack.pk)}
