"""Finding PRs and their stack, with a new read of GitHub when the stored data will not do."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import timedelta

from django.conf import settings

from stackviz.cli.readers.base import Reader, Wanted
from stackviz.errors import UserError
from stackviz.stacks import public

SERVER_PATIENCE_SECONDS = 5
_LONGEST_FRESH_SECONDS = 60


@dataclass
class Found:
    repo: str
    pulls: list[public.Pull] = field(default_factory=list)
    stack: public.Stack | None = None  # of the last open PR, or else of the last PR
    problem: UserError | None = None  # why GitHub could not be read

    def narrowed(self, reader: Reader, pulls: list[public.Pull]) -> "Found":
        known = [pull for pull in pulls if pull.state != "unknown"]
        last = [pull for pull in known if pull.state == "open"][-1:] or known[-1:]
        stack = reader.stack(self.repo, last[0].stack) if last and last[0].stack else None
        return replace(self, repo=pulls[0].repo if pulls else self.repo, pulls=pulls, stack=stack)

    def missing(self, wanted: Wanted) -> list[int]:
        """The wanted numbers that are not stored, or were only named by another PR."""
        known = {pull.number for pull in self.pulls if pull.state != "unknown"}
        return [number for number in wanted.numbers if number not in known]

    @property
    def warning(self) -> str:
        return f"This is the stored data. {self.problem}"

    def error(self, reader: Reader, number: int) -> UserError:
        if not self.problem:
            return reader.not_stored(self.repo, number)
        return UserError(f"#{number} of {self.repo} is not stored here. {self.problem}")


def stored(reader: Reader, wanted: Wanted) -> Found:
    """The PRs come in the order of the wanted numbers."""
    order = {number: index for index, number in enumerate(wanted.numbers)}
    pulls = sorted(reader.pulls(wanted), key=lambda pull: (order.get(pull.number, -1), pull.number))
    return Found(wanted.repo).narrowed(reader, pulls)


def open_pulls(reader: Reader, stack: public.Stack) -> list[public.Pull]:
    """Bottom first."""
    numbers = stack.open_numbers
    pulls = reader.pulls(Wanted(stack.repo, numbers=numbers))
    return sorted(pulls, key=lambda pull: numbers.index(pull.number))


def look_up(
    reader: Reader,
    wanted: Wanted,
    is_behind: Callable[[list[public.Pull]], object] | None = None,
) -> Found:
    """`is_behind` lets the caller say that it knows of something newer than these PRs' data."""

    def is_lacking(found: Found) -> bool:
        return bool(found.missing(wanted) or (is_behind and is_behind(found.pulls)))

    found = stored(reader, wanted)
    if not (is_lacking(found) or _is_old(reader, found)) or not reader.can_refresh(wanted.repo):
        return found
    try:
        also = [pull.number for pull in found.pulls if pull.state == "open"]  # perhaps closed since
        reader.refresh(replace(wanted, numbers=sorted({*wanted.numbers, *also})))
    except UserError as error:
        return replace(stored(reader, wanted), problem=error)
    # A server cannot be asked to look for a branch, so only numbers are worth waiting for.
    waits = reader.refreshes_in_background and (wanted.numbers or found.pulls)
    deadline = time.monotonic() + (SERVER_PATIENCE_SECONDS if waits else 0)
    while is_lacking(found := stored(reader, wanted)) and time.monotonic() < deadline:
        time.sleep(0.5)
    return found


def _is_old(reader: Reader, found: Found) -> bool:
    fresh = timedelta(seconds=min(settings.POLL_SECONDS, _LONGEST_FRESH_SECONDS))
    others = {pull.stack for pull in found.pulls if pull.stack}
    others -= {found.stack.id} if found.stack else set()
    stacks = [found.stack, *(reader.stack(found.repo, pk) for pk in others)]
    return any(not s or not s.synced_at or reader.now() - s.synced_at > fresh for s in stacks)
