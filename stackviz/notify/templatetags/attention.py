from typing import Any

from django import template

from stackviz.accounts.models import Person
from stackviz.notify import mutes
from stackviz.notify.models import Watch
from stackviz.stacks.models import Stack

register = template.Library()


@register.simple_tag
def attention(person: Person, stack: Stack) -> dict[str, Any]:
    return {
        "watching": Watch.objects.filter(person=person, stack=stack).exists(),
        "mute": mutes.active().filter(person=person, stack=stack).first(),
    }
