"""A repository's lands and reverts: the feed, and the figures above it."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, QuerySet, When
from django.utils import timezone

from stackviz.stacks import upgrading
from stackviz.stacks.models import Landing, Repository, TrunkCommit
from stackviz.web.reports import charts

WEEKS = 12
PAGE_SIZE = 60  # PRs, in fewer rows
_TOGETHER = timedelta(minutes=10)
_WEEK = timedelta(weeks=1)
_CHART_HEIGHT = 130  # for the tallest land bar and the deepest revert bar together
_LABEL_HEIGHT = 18


@dataclass
class Entry:
    """PRs that landed together, or were reverted together. Bottom first."""

    rows: list[Any]

    @property
    def lead(self) -> Any:
        """A merge is asked of the top PR, and a revert of the bottom one."""
        if self.rows[0].kind == "landed":
            return self.rows[-1]
        return next((row for row in self.rows if _carrier(row) == row.number), self.rows[0])

    @property
    def others(self) -> list[tuple[int, str]]:
        """Their numbers and titles, top first. Those outside the scope have only a number."""
        lead = self.lead
        taken = lead.event.others if lead.kind == "reverted" else []
        titles = dict.fromkeys(taken, "") | {row.number: row.title for row in self.rows}
        return [(number, title) for number, title in titles.items() if number != lead.number][::-1]

    def takes(self, row: Any) -> bool:
        first = self.rows[0]
        related = row.stack_id == first.stack_id or _carrier(row) == _carrier(first)
        return related and row.kind == first.kind and first.at - row.at <= _TOGETHER


class Week(NamedTuple):
    start: datetime
    lands: int
    reverts: int
    top: int
    land_height: int
    revert_height: int
    bottom: int


def _carrier(row: Any) -> int:
    return row.event.via or row.number


def landings(repository: Repository, logins: list[str] | None) -> QuerySet[Landing]:
    upgrading.finish([repository])
    found = Landing.objects.filter(repository=repository)
    return found if logins is None else found.filter(author__in=logins)


def feed(found: QuerySet[Landing], offset: int) -> tuple[list[Entry], int | None]:
    """A page of the feed, newest first, and the offset of the next."""
    rows = found.annotate(
        number=F("pull__number"),
        stack_id=F("pull__stack"),
        position=F("pull__position"),
        state=F("pull__state"),
    ).order_by("-at", "pull__stack", "-id")[offset : offset + PAGE_SIZE + 1]
    entries: list[Entry] = []
    for row in rows:
        if entries and entries[-1].takes(row):
            entries[-1].rows.append(row)
        else:
            entries.append(Entry([row]))
    more = len(rows) > PAGE_SIZE
    if more and len(entries) > 1:
        entries.pop()  # it may go on past the page's end
    for entry in entries:
        entry.rows.sort(key=lambda row: row.position)
    return entries, offset + sum(len(entry.rows) for entry in entries) if more else None


def figures(repository: Repository, found: QuerySet[Landing]) -> dict[str, Any] | None:
    starts = _week_starts(repository)
    if not starts:
        return None
    recent = found.filter(at__gte=starts[0])
    week = Case(*(When(at__gte=at, then=n) for n, at in reversed(list(enumerate(starts)))))
    counts: Counter[tuple[int, str]] = Counter()
    classes: Counter[str] = Counter()
    for n, kind, name, count in recent.values_list(week, "kind", "revert_class").annotate(
        count=Count("*")
    ):
        counts[n, kind] += count
        if kind == "reverted":
            classes[name or "no class"] += count
    waits = recent.filter(seconds_open__isnull=False).values_list("seconds_open", flat=True)
    seconds = sorted(map(int, waits))  # type: ignore[arg-type]
    reverts = classes.total()
    lands = counts.total() - reverts
    return {
        "weeks": _weeks(starts, counts),
        "lands": lands,
        "reverts": reverts,
        "revert_rate": f"{reverts / lands:.1%}" if lands else None,
        "classes": charts.bars(dict(classes.most_common(8))),
        "times": charts.bars(charts.by_band(seconds)) if seconds else [],
        "median": charts.span(median(seconds)) if seconds else None,
        "nine_in_ten": charts.span(seconds[(len(seconds) * 9 - 1) // 10]) if seconds else None,
    }


def _week_starts(repository: Repository) -> list[datetime]:
    """Mondays in UTC. Weeks before the stored history are unknown, not empty, so are left out."""
    times = landings(repository, None).order_by("at").values_list("at", flat=True)
    # A stack's list can name a PR that landed long before the trunk's history was read.
    commits = TrunkCommit.objects.filter(repository=repository).order_by("committed_at")
    first = commits.values_list("committed_at", flat=True).first() or times.first()
    last = times.last()
    if not first or not last:
        return []
    now = timezone.now()
    end = now if now - last < (WEEKS - 1) * _WEEK else last
    monday = (end - timedelta(days=end.weekday())).replace(
        hour=0, minute=0, second=0, microsecond=0
    )
    starts = [monday - n * _WEEK for n in reversed(range(WEEKS))]
    return [start for start in starts if start + _WEEK > first]


def _weeks(starts: list[datetime], counts: Counter[tuple[int, str]]) -> list[Week]:
    """Lands rise from a line and reverts hang under it, on one scale."""
    pairs = [(counts[n, "landed"], counts[n, "reverted"]) for n in range(len(starts))]
    most_lands, most_reverts = map(max, zip(*pairs, strict=True))
    scale = _CHART_HEIGHT / (most_lands + most_reverts or 1)
    line = _LABEL_HEIGHT + (round(most_lands * scale) if most_lands else 2)
    weeks = []
    for start, (lands, reverts) in zip(starts, pairs, strict=True):
        up, down = (max(2, round(count * scale)) if count else 0 for count in (lands, reverts))
        weeks.append(Week(start, lands, reverts, line - up, up, down, line + 1))
    return weeks
