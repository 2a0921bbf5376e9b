"""Causes of CI failures across a repository's open stacks."""

from collections import defaultdict

from django.db.models import Count, F, Min, Q, QuerySet, Sum, Window
from django.db.models.functions import RowNumber
from msgspec import Struct

from stackviz.reports.failure_trends import Flake, Trend, flakiest, trends
from stackviz.reports.trunk import Trunk, TrunkState
from stackviz.snapshot import Incident
from stackviz.stacks import search
from stackviz.stacks.models import CauseHit, Repository, Stack

_EXAMPLES = 4
_RECENT_STACKS = 20


class Example(Struct):
    pull: int
    author: str


class CauseSummary(Struct):
    """One cause across the open stacks. A stack counts once, under its lowest PR that has it."""

    key: str
    text: str
    test: str | None
    blame: str  # unknown, unless it is the same on every stack
    stacks: int
    blocks: int  # of those stacks
    authors: int
    jobs: int
    infra: bool
    examples: list[Example]
    history: Trend | None  # in the whole repository, on PRs and on the trunk


class Failures(Struct):
    trunk: TrunkState
    causes: list[CauseSummary]  # one page, those that block the most stacks first
    next_offset: int | None
    unexplained_stacks: int  # with failures that have no usable error line
    flakiest: list[Flake]  # in the whole repository


def hits(repository: Repository, stacks: QuerySet[Stack] | None = None) -> QuerySet[CauseHit]:
    found = CauseHit.objects.filter(repository=repository)
    return found if stacks is None else found.filter(stack__in=stacks.order_by().values("id"))


def failures(
    repository: Repository, found: QuerySet[CauseHit], limit: int, offset: int = 0
) -> Failures:
    """Generic errors are not ranked: that two jobs ended with "exit code 1" does not link them."""
    totals = (
        found.filter(generic=False)
        .values("key")
        .annotate(
            error=Min("text"),
            test_name=Min("test"),
            first_blame=Min("blame"),
            blames=Count("blame", distinct=True),
            stacks=Count("stack"),
            blocks=Count("stack", filter=Q(blocking=True)),
            authors=Count("author", distinct=True, filter=~Q(author="")),
            job_count=Sum("jobs"),
            infra_hits=Count("stack", filter=Q(infra=True)),
        )
        .order_by("-blocks", "-stacks", "-authors", "-job_count", "key")
    )
    rows = list(totals[offset : offset + limit + 1])
    keys = [row["key"] for row in rows[:limit]]
    examples, history = _examples(found, keys), trends(repository, keys)
    causes = [
        CauseSummary(
            key=row["key"],
            text=row["error"],
            test=row["test_name"] or None,
            blame=row["first_blame"] if row["blames"] == 1 else "unknown",
            stacks=row["stacks"],
            blocks=row["blocks"],
            authors=row["authors"],
            jobs=row["job_count"],
            infra=bool(row["infra_hits"]),
            examples=examples[row["key"]],
            history=history.get(row["key"]),
        )
        for row in rows[:limit]
    ]
    return Failures(
        trunk=Trunk.read(repository).state(),
        causes=causes,
        next_offset=offset + limit if len(rows) > limit else None,
        unexplained_stacks=found.filter(generic=True).values("stack").distinct().count(),
        flakiest=flakiest(repository),
    )


def _examples(found: QuerySet[CauseHit], keys: list[str]) -> dict[str, list[Example]]:
    rank = Window(RowNumber(), partition_by=F("key"), order_by=["-blocking", "-pull"])
    first = found.filter(key__in=keys).annotate(rank=rank).filter(rank__lte=_EXAMPLES)
    examples = defaultdict(list)
    for key, pull, author in first.order_by("rank").values_list("key", "pull", "author"):
        examples[key].append(Example(pull, author))
    return examples


def incidents(repository: Repository) -> list[Incident]:
    """Blocking ones first. Without GitHub's own list, those that Dr. CI names on recent PRs."""
    found = repository.incidents
    if found is None:
        recent = search.stacks([repository], search.Query())[:_RECENT_STACKS]
        named = (each for stack in recent for each in stack.answer.incidents)
        found = list({incident.title: incident for incident in named}.values())
    return sorted(found, key=lambda incident: not incident.blocking)
