"""What the history of failures says of a repository's causes, for its reports."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from django.db.models import Count, Max, Min, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone

from stackviz.rules.ci import jobs
from stackviz.rules.ci.history import TrunkRun
from stackviz.stacks.failure_history import recent_trunk_runs
from stackviz.stacks.models import FailureSighting, Repository

DAYS = 14
OnTrunk = Literal["failing", "fixed", "passing", "unknown"]


@dataclass(frozen=True)
class Trend:
    first_seen: datetime
    last_seen: datetime
    per_day: list[int]  # the commits that had it, oldest day first, ending today
    reruns_passed: int
    trunk: OnTrunk  # among the trunk's latest commits


@dataclass(frozen=True)
class Flake:
    key: str
    text: str
    test: str  # empty where the error names none
    flaked: int  # commits on which it passed on a re-run, or that the classifier excused
    reruns_passed: int
    pulls: int
    last_seen: datetime


def trends(repository: Repository, keys: Collection[str]) -> dict[str, Trend]:
    """For one page of causes. Generic ones have no history."""
    seen = _sightings(repository).filter(key__in=keys)
    days = [timezone.localdate() - timedelta(days=ago) for ago in reversed(range(DAYS))]
    lately = seen.filter(at__gte=timezone.now() - timedelta(days=DAYS + 1))
    counts: dict[str, dict[object, int]] = defaultdict(dict)
    for key, day, count in lately.values_list("key", TruncDate("at")).annotate(Count("pk")):
        counts[key][day] = count
    runs = recent_trunk_runs(repository)
    totals = seen.values_list("key").annotate(
        Min("at"), Max("at"), Min("job"), reruns=Count("pk", filter=Q(passed_on_rerun=True))
    )
    return {
        key: Trend(
            first,
            last,
            [counts[key].get(day, 0) for day in days],
            reruns,
            _on_trunk(key, job, runs),
        )
        for key, first, last, job, reruns in totals
    }


def _on_trunk(key: str, job: str, runs: list[TrunkRun]) -> OnTrunk:
    state: OnTrunk = "unknown"
    families = {jobs.family(job)}
    for run in runs:
        if failing := {name for name, errors in run.failed.items() if key in dict(errors)}:
            state, families = "failing", failing
        elif families <= run.passed:
            state = "fixed" if state in ("failing", "fixed") else "passing"
    return state


def flakiest(repository: Repository, most: int = 10) -> list[Flake]:
    lately = _sightings(repository).filter(at__gte=timezone.now() - timedelta(days=DAYS))
    flaky = lately.filter(Q(passed_on_rerun=True) | Q(called_flaky=True), infra=False)
    totals = flaky.values_list("key").annotate(
        Min("text"),
        Min("test"),
        flaked=Count("pk"),
        reruns=Count("pk", filter=Q(passed_on_rerun=True)),
        pulls=Count("pull", distinct=True),
        last=Max("at"),
    )
    return [Flake(*values) for values in totals.order_by("-flaked", "-last", "key")[:most]]


def _sightings(repository: Repository) -> QuerySet[FailureSighting]:
    return FailureSighting.objects.filter(repository=repository).order_by()
