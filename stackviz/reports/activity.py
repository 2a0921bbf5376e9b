"""How much landed and was reverted, week by week."""

from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

from django.db.models import Case, Count, When
from msgspec import Struct

from stackviz.reports import durations, feed
from stackviz.reports.coverage import Coverage, coverage_of
from stackviz.stacks.models import Repository

WEEKS = 12
_WEEK = timedelta(weeks=1)


class Week(Struct):
    """From a Monday, in UTC."""

    start: datetime
    lands: int
    reverts: int
    whole: bool  # False where the history that was read begins or ends within it


class Activity(Struct):
    """PRs landed and reverted since `since`. The counts are null while the history is loading."""

    coverage: Coverage
    since: datetime | None = None
    lands: int | None = None
    reverts: int | None = None
    weeks: list[Week] = []
    revert_classes: dict[str, int] = {}  # the commonest first; "" for reverts with no class
    time_to_land: durations.Durations | None = None


def activity(repository: Repository, logins: Collection[str] | None = None) -> Activity:
    found = feed.landings(repository, logins)
    coverage = coverage_of(repository)
    if not coverage.since or not coverage.until:
        return Activity(coverage)
    newest = found.order_by("-at").values_list("at", flat=True).first()
    starts = _mondays(coverage.since, max(coverage.until, newest or coverage.since))
    since = max(starts[0], coverage.since)
    recent = found.filter(at__gte=since)
    week = Case(*(When(at__gte=at, then=n) for n, at in reversed(list(enumerate(starts)))))
    counts: Counter[tuple[int, str]] = Counter()
    classes: Counter[str] = Counter()
    rows = recent.values_list(week, "kind", "revert_class").annotate(count=Count("*"))
    for n, kind, revert_class, count in rows.order_by("revert_class"):
        counts[n, kind] += count
        if kind == "reverted":
            classes[revert_class] += count
    seconds = recent.values_list("seconds_open", flat=True)
    return Activity(
        coverage=coverage,
        since=since,
        lands=counts.total() - classes.total(),
        reverts=classes.total(),
        weeks=[
            Week(
                start,
                counts[n, "landed"],
                counts[n, "reverted"],
                whole=since <= start and start + _WEEK <= coverage.until,
            )
            for n, start in enumerate(starts)
        ],
        revert_classes=dict(classes.most_common()),
        time_to_land=durations.summarise(each for each in seconds if each is not None),
    )


def _mondays(first: datetime, last: datetime) -> list[datetime]:
    last = max(first, last).astimezone(UTC)
    day = last.replace(hour=0, minute=0, second=0, microsecond=0)
    monday = day - timedelta(days=day.weekday())
    starts = [monday - n * _WEEK for n in reversed(range(WEEKS))]
    return [start for start in starts if start + _WEEK > first]
