"""What has been learnt of GitHub's limits for one repository: batch sizes, and refused parts."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Literal, TypeVar

from django.utils import timezone

from stackviz.snapshot import Record
from stackviz.sources.github.reads import Read

T = TypeVar("T")
Cause = Literal["scope", "forbidden", "unsupported", "timeout", "failing"]

_FAILURES_TO_DROP = 3
_FIRST_PAUSE, _LONGEST_PAUSE = timedelta(minutes=5), timedelta(hours=6)
_FORGOTTEN_AFTER = timedelta(days=2)
_MOST_SUBJECTS = 20


class Refusal(Record, kw_only=True):
    cause: Cause
    scope: str = ""  # the one that GitHub asks for
    since: datetime
    seen_at: datetime
    subjects: list[str] = []  # what it failed for, such as PR numbers; empty for everything
    failures: int = 0  # in a row
    drops: int = 0
    dropped_until: datetime | None = None  # None while it is still asked for


class Limits(Record, kw_only=True):
    batch_sizes: dict[str, int] = {}
    refusals: dict[str, Refusal] = {}  # by the name of the part
    gap_since: datetime | None = None  # a part works again, and PRs read since then lack it

    @property
    def dropped(self) -> set[str]:
        return {name for name, refusal in self.refusals.items() if refusal.dropped_until}

    def drop(self, part: Read, cause: Cause, scope: str = "") -> None:
        """Leave a part out of all queries, for longer each time."""
        refusal = self._refusal(part, cause, scope)
        pause = min(_FIRST_PAUSE * 2 ** min(refusal.drops, 10), _LONGEST_PAUSE)
        refusal.dropped_until = timezone.now() + pause
        refusal.drops += 1
        refusal.subjects = []

    def failed(self, part: Read, cause: Cause, subjects: Collection[str], *, costly: bool) -> None:
        """One odd PR must not cost the others a part, so only repeated, costly failures drop it."""
        refusal = self._refusal(part, cause)
        refusal.subjects = sorted({*refusal.subjects, *subjects})[-_MOST_SUBJECTS:]
        refusal.failures += len(subjects) if costly else 0
        if refusal.failures >= _FAILURES_TO_DROP and not refusal.dropped_until:
            self.drop(part, cause)

    def worked(self, part: Read, subjects: Collection[str] = ()) -> None:
        if not (refusal := self.refusals.get(part.name)) or refusal.dropped_until:
            return
        refusal.failures = 0
        refusal.subjects = [subject for subject in refusal.subjects if subject not in subjects]
        if not refusal.subjects:
            del self.refusals[part.name]
            if refusal.drops:
                self.gap_since = min(refusal.since, self.gap_since or refusal.since)

    def retry(self, *, early: bool = False) -> bool:
        """Ask again for the parts whose pause is over. Returns whether there are any.

        `early` adds those that are quick to try, because the token may have changed.
        """
        now, any_due = timezone.now(), False
        for name, refusal in list(self.refusals.items()):
            if until := refusal.dropped_until:
                waiting = now < until <= now + _LONGEST_PAUSE
                if not waiting or (early and refusal.cause != "timeout"):
                    refusal.dropped_until, any_due = None, True
            elif refusal.seen_at < now - _FORGOTTEN_AFTER:
                del self.refusals[name]
        return any_due

    def with_changes(self, before: "Limits", after: "Limits") -> "Limits":
        return Limits(
            batch_sizes=_with_changes(self.batch_sizes, before.batch_sizes, after.batch_sizes),
            refusals=_with_changes(self.refusals, before.refusals, after.refusals),
            gap_since=self.gap_since if before.gap_since == after.gap_since else after.gap_since,
        )

    def _refusal(self, part: Read, cause: Cause, scope: str = "") -> Refusal:
        now = timezone.now()
        refusal = self.refusals.setdefault(part.name, Refusal(cause=cause, since=now, seen_at=now))
        refusal.cause, refusal.scope, refusal.seen_at = cause, scope, now
        return refusal


def _with_changes(stored: dict[str, T], before: dict[str, T], after: dict[str, T]) -> dict[str, T]:
    kept = {name: value for name, value in stored.items() if name in after or name not in before}
    return kept | {name: value for name, value in after.items() if before.get(name) != value}
