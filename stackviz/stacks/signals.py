from dataclasses import dataclass

from django.dispatch import Signal

from stackviz.rules.answers import PullAnswer, StackAnswer
from stackviz.stacks.models import Repository, Stack


@dataclass(frozen=True)
class StackChange:
    stack: Stack
    former_pulls: list[int]  # its PRs until now; none for a new stack
    after: StackAnswer
    pulls: dict[int, PullAnswer]
    absorbed: list[int]  # ids of stacks that joined this one; they are deleted after the signal


@dataclass(frozen=True)
class Rebuild:
    repository: Repository
    changes: list[StackChange]
    quiet: bool  # a first sync, an import or a full rebuild: nothing here is news


# Sent with `rebuild=Rebuild(...)` inside the transaction that stores the verdicts.
stacks_changed = Signal()
