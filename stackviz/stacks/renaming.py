"""A name that someone gives a stack replaces the title that the rules chose, for everyone."""

from django.db import transaction

from stackviz.stacks import repositories
from stackviz.stacks.models import Stack


@transaction.atomic
def rename(stack: Stack, name: str) -> None:
    """An empty name brings back the title of one of its PRs."""
    from stackviz.stacks.rebuild import rebuild  # slow to import

    repositories.lock(stack.repository)
    Stack.objects.filter(pk=stack.pk).update(name=name)
    rebuild(stack.repository, [member.number for member in stack.answer.pulls], quiet=True)
