"""Follows a stack until it stops waiting."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from time import monotonic, sleep
from typing import Literal

from django.conf import settings

from stackviz.cli.checkout.matching import LocalStack
from stackviz.cli.readers import Reader, Wanted
from stackviz.cli.readers.base import TryLater
from stackviz.cli.readers.lookup import Found, stored
from stackviz.cli.targets import Targets
from stackviz.errors import UserError
from stackviz.rules.history.wording import numbers
from stackviz.stacks import public

Until = Literal["landable", "ci", "landed"]
Outcome = Literal["can_land", "landed", "needs_action", "timeout"]

_SHORTEST_PAUSE_SECONDS = 2
_LONGEST_PAUSE_SECONDS = 15
# After this, a head that differs from the one pushed here is taken to be the real one.
_LONGEST_LAG = timedelta(minutes=2)
_LONGEST_OUTAGE = timedelta(hours=1)


@dataclass
class WaitResult:
    outcome: Outcome
    stack: public.Stack | None
    doubt: str | None = None  # why the stack may be out of date, at a timeout


def outcome_of(stack: public.Stack, until: Until) -> Outcome | None:
    """None while there is reason to wait."""
    if stack.verdict == "landed":
        return "landed"
    if stack.verdict in ("blocked", "closed"):
        return "needs_action"
    if stack.verdict == "landing":
        return None
    states = {pull.ci_state for pull in stack.pulls if pull.state == "open"}
    awaits_ci = bool(states & {"pending", "unknown"})
    if stack.verdict == "ready":
        return None if until == "landed" or (until == "ci" and awaits_ci) else "can_land"
    if stack.verdict == "draft":
        return None if awaits_ci and "failing" not in states else "needs_action"
    if stack.waits_on == "author" or (until == "ci" and not awaits_ci):
        return "needs_action"
    return None


class Waiter:
    """`words` name the PR, as for `show`. With none, it is the checkout's stack."""

    def __init__(self, reader: Reader, targets: Targets, words: list[str]) -> None:
        self._reader = reader
        self._started = reader.now()
        self._failing_since: datetime | None = None
        self._has_refreshed = False
        self.local: LocalStack | None = None
        if words:
            [target, *others] = targets.parse(words)
            if others:
                raise UserError("Name one PR. Its whole stack is followed.")
            self._wanted = Wanted(target.repo, numbers=[target.number])
            self._pushes = targets.pushes
        else:
            local = self.local = targets.local_stack()
            if not local.numbers:
                raise local.found.problem or UserError(local.nothing_submitted)
            self._wanted = Wanted(local.found.repo, numbers=local.numbers)
            self._pushes = local.pushes
        self._is_live = reader.can_refresh(self._wanted.repo)
        self._found = Found(self._wanted.repo)

    def wait(
        self, until: Until, timeout: float | None, report: Callable[[str], None]
    ) -> WaitResult:
        deadline = monotonic() + (float("inf") if timeout is None else timeout)
        pause = float(_SHORTEST_PAUSE_SECONDS)
        doubt: str | None = None
        wanted_since = self._started
        while True:
            doubt = self._read_again(wanted_since, must_read=bool(doubt))
            stack = self._found.stack
            if self.local:
                self.local.found = self._found
            if stack and not doubt and (outcome := outcome_of(stack, until)):
                return WaitResult(outcome, stack)
            if (left := deadline - monotonic()) <= 0:
                return WaitResult("timeout", stack, doubt)
            report(doubt or (stack.summary if stack else ""))
            if not self._reader.refreshes_in_background:  # a server keeps it current by itself
                wanted_since = self._reader.now()
                pause = min(pause * 1.5, _LONGEST_PAUSE_SECONDS)
            sleep(min(pause, left, max(settings.POLL_SECONDS, 0.2)))

    def _read_again(self, wanted_since: datetime, must_read: bool) -> str | None:
        """Read the stack again. Returns why its data cannot be trusted yet, if it cannot."""
        try:
            self._found = stored(self._reader, self._wanted)
            # A worker on this machine may have read it meanwhile, which costs less.
            if self._is_live and (must_read or not self._is_read_since(wanted_since)):
                self._reader.refresh(self._with_its_stack())
                self._has_refreshed = True
                self._found = stored(self._reader, self._wanted)
            doubt = self._doubt()
        except TryLater as error:
            self._failing_since = self._failing_since or self._reader.now()
            if self._reader.now() - self._failing_since > _LONGEST_OUTAGE:
                raise
            return str(error)
        self._failing_since = None
        return doubt

    def _doubt(self) -> str | None:
        found, reader = self._found, self._reader
        is_early = self._is_live and reader.now() - self._started < _LONGEST_LAG
        if missing := found.missing(self._wanted):
            if is_early and reader.refreshes_in_background:
                return f"Waiting for the server to read {numbers(missing)}."
            if not found.stack:
                raise found.error(reader, missing[0])
        if not self._is_live:
            return None
        if not self._is_read_since(self._started):
            repository = reader.repository(found.repo)
            return (repository and repository.sync_error) or "Waiting for a new read of GitHub."
        if is_early and self._pushes:
            pulls = reader.pulls(self._with_its_stack())
            if unseen := self._pushes.unseen(pulls):
                return f"Waiting for GitHub to show the push to {numbers(unseen)}."
        return None

    def _is_read_since(self, moment: datetime) -> bool:
        stack = self._found.stack
        if stack and stack.verdict in ("landed", "closed"):  # only open PRs date a stack
            return self._has_refreshed
        return bool(stack and stack.synced_at and stack.synced_at >= moment)

    def _with_its_stack(self) -> Wanted:
        also = self._found.stack.open_numbers if self._found.stack else []
        return Wanted(self._wanted.repo, numbers=sorted({*self._wanted.numbers, *also}))
