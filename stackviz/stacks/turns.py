"""What one person can do for a stack now, and how much that would unblock."""

from collections.abc import Iterator, Sequence

from django.db.models import QuerySet

from stackviz.rules.answers import Action, StackAnswer
from stackviz.stacks.models import Repository, StackTerm


def steps_of(stack: StackAnswer, login: str) -> list[Action]:
    """Their own steps and their teams', the most important first."""
    return [action for name, action in _turns(stack) if name == login.lower()]


def unblocked_by_person(stack: StackAnswer) -> dict[str, int]:
    """For each login or team that has a step, the most PRs that one of their steps moves on."""
    held = _held_by_pull(stack)
    most: dict[str, int] = {}
    for name, action in _turns(stack):
        count = len(stack.landable) if action.kind == "land" else held.get(action.pull, 1)
        most[name] = max(most.get(name, 0), count)
    return most


def waiting_for(login: str, repositories: Sequence[Repository]) -> QuerySet[StackTerm]:
    """A row for each stack in which they have a step: what unblocks most, then the oldest."""
    turns = StackTerm.objects.filter(
        repository__in=[each.pk for each in repositories],
        open__in=[True],  # as a list, so that the index reaches the term
        term=f"turn:{login.lower()}",
    )
    return turns.order_by("-unblocks", "stack__since", "stack")


def _turns(stack: StackAnswer) -> Iterator[tuple[str, Action]]:
    """Nobody waits for a stack of drafts."""
    if stack.verdict == "draft":
        return
    teams = {each.name: each.members for member in stack.pulls for each in member.reviewers}
    authors = {member.number: (member.author or "").lower() for member in stack.pulls}
    for action in stack.actions:
        if action.actor and action.kind != "wait":
            members = {name.lower() for name in teams.get(action.actor, [])}
            for name in [action.actor.lower(), *sorted(members - {authors.get(action.pull)})]:
                yield name, action


def _held_by_pull(stack: StackAnswer) -> dict[int, int]:
    """Each open PR counts itself and the open PRs above it."""
    held = {member.number: 1 for member in stack.pulls if member.state == "open"}
    for member in reversed(stack.pulls):
        if member.number in held and member.parent in held:
            held[member.parent] += held[member.number]
    return held
