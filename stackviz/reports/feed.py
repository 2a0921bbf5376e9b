"""A repository's lands and reverts, with the PRs that one command moved told together."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.db.models import F, QuerySet

from stackviz.stacks import upgrading
from stackviz.stacks.models import Landing, Repository

PAGE_SIZE = 60  # PRs, in fewer rows
_ONE_COMMAND = timedelta(minutes=10)  # the bot handles a stack's PRs one after another
_ONE_PUSH = timedelta(minutes=1)

LandingRow = Any  # a Landing, with the columns of its PR that `newest_first` adds


@dataclass
class TrunkChange:
    """One land or one revert, of one PR or several."""

    rows: list[LandingRow]  # newest first

    @property
    def kind(self) -> str:
        return self.rows[0].kind

    @property
    def at(self) -> datetime:
        return self.rows[0].at

    @cached_property
    def bottom_first(self) -> list[LandingRow]:
        return sorted(self.rows, key=lambda row: (row.position, row.number))

    @cached_property
    def lead(self) -> LandingRow:
        """The PR that got the command: the top one of a merge, and the bottom one of a revert."""
        rows = self.bottom_first[::-1] if self.kind == "landed" else self.bottom_first
        return next((row for row in rows if _command_pull(row) == row.number), rows[0])

    @property
    def others(self) -> list[tuple[int, str]]:
        """Their numbers and titles, top first. Those outside the scope have only a number."""
        taken = self.lead.event.others if self.kind == "reverted" else []
        titles = dict.fromkeys(taken, "") | {r.number: r.title for r in self.bottom_first}
        return [pair for pair in reversed(titles.items()) if pair[0] != self.lead.number]

    def includes(self, row: LandingRow) -> bool:
        newest = self.rows[0]
        if row.kind != newest.kind or any(row.number == each.number for each in self.rows):
            return False
        if _command_pull(row) == _command_pull(newest):
            return newest.at - row.at <= _ONE_COMMAND
        # `ghstack land` and a plain push leave no word of what went together.
        no_commands = not (_has_command(row) or _has_command(newest))
        alike = (row.stack_id, row.event.actor) == (newest.stack_id, newest.event.actor)
        return no_commands and alike and newest.at - row.at <= _ONE_PUSH


def _command_pull(row: LandingRow) -> int:
    return row.event.via or row.number


def _has_command(row: LandingRow) -> bool:
    return bool(row.event.via or row.revert_class)


def landings(repository: Repository, logins: Collection[str] | None = None) -> QuerySet[Landing]:
    """`logins`, in lower case, selects by the PR's author."""
    upgrading.finish([repository])
    found = Landing.objects.filter(repository=repository)
    return found if logins is None else found.filter(author__in=logins)


def newest_first(found: QuerySet[Landing]) -> QuerySet[LandingRow]:
    return found.annotate(
        number=F("pull__number"),
        title=F("pull__title"),
        stack_id=F("pull__stack"),
        position=F("pull__position"),
        state=F("pull__state"),
    ).order_by("-at", "pull__stack", "-id")


def grouped(rows: Iterable[LandingRow]) -> list[TrunkChange]:
    """Takes rows newest first. Another stack's commit can come between those of one command."""
    changes: list[TrunkChange] = []
    recent: list[TrunkChange] = []
    for row in rows:
        recent = [change for change in recent if change.at - row.at <= _ONE_COMMAND]
        if change := next((each for each in reversed(recent) if each.includes(row)), None):
            change.rows.append(row)
        else:
            changes.append(TrunkChange([row]))
            recent.append(changes[-1])
    return changes


def page(found: QuerySet[Landing], offset: int) -> tuple[list[TrunkChange], int | None]:
    """A page of the feed, newest first, and the offset of the next."""
    rows = list(newest_first(found)[offset : offset + PAGE_SIZE + 1])
    changes = grouped(rows)
    if len(rows) <= PAGE_SIZE:
        return changes, None
    # The page ends at the last place that no change reaches across.
    place = {row.pk: index for index, row in enumerate(rows)}
    end, reached = 0, -1
    for change in changes:
        if (start := place[change.rows[0].pk]) > reached:
            end = start
        reached = max(reached, place[change.rows[-1].pk])
    end = end or PAGE_SIZE
    return grouped(rows[:end]), offset + end
