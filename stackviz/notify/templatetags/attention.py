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
    # A person's version moves with their choices, and a repository's when its stacks join or split.
    key = f"attention:{person.pk}:{person.version}:{repository.pk}:{repository.version}"
    if (known := cache.get(key)) is None:
        watched = Watch.objects.filter(person=person).values_list("stack", flat=True)
        known = set(watched), {mute.stack_id: mute for mute in mutes.active().filter(person=person)}
        cache.set(key, known)
    return {"watching": stack.pk in known[0], "mute": known[1].get(stack.pk)}
