"""Causes of CI failures across a repository's open stacks."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, F, Min, Q, QuerySet, Sum, Window
from django.db.models.functions import RowNumber

from stackviz.snapshot import Incident
from stackviz.stacks import search
from stackviz.stacks.models import CauseHit, Repository, Stack
from stackviz.web.reports import charts

PAGE_SIZE = 40
_EXAMPLES = 4
_RECENT = 20


def hits(repository: Repository, stacks: QuerySet[Stack] | None) -> QuerySet[CauseHit]:
    """`stacks` narrows them to a scope."""
    found = CauseHit.objects.filter(repository=repository)
    return found if stacks is None else found.filter(stack__in=stacks.order_by().values("id"))


def ranked(found: QuerySet[CauseHit], offset: int) -> tuple[list[Any], int | None]:
    """A page of causes, those that hit the most stacks first, and the offset of the next.

    Generic errors are left out: that two jobs ended with "exit code 1" links them in no way.
    """
    totals = (
        found.filter(generic=False)
        .values("key")
        .annotate(
            stacks=Count("stack"),
            authors=Count("author", distinct=True, filter=~Q(author="")),
            job_count=Sum("jobs"),
            blocks=Count("stack", filter=Q(blocking=True)),
            infra_hits=Count("stack", filter=Q(infra=True)),
            error=Min("text"),
        )
        .order_by("-stacks", "-authors", "-blocks", "-job_count", "key")
    )
    page: list[Any] = list(totals[offset : offset + PAGE_SIZE + 1])
    causes = page[:PAGE_SIZE]
    examples = _examples(found, [cause["key"] for cause in causes])
    for cause in causes:
        cause["examples"] = examples[cause["key"]]
        cause["more"] = cause["stacks"] - len(cause["examples"])
        cause["bar"] = charts.percent(cause["stacks"], causes[0]["stacks"])
        cause["blocks_bar"] = charts.percent(cause["blocks"], causes[0]["stacks"])
    return causes, offset + PAGE_SIZE if len(page) > PAGE_SIZE else None


def _examples(found: QuerySet[CauseHit], keys: list[str]) -> dict[str, list[tuple[int, str]]]:
    rank = Window(RowNumber(), partition_by=F("key"), order_by=["-blocking", "-pull"])
    first = found.filter(key__in=keys).annotate(rank=rank).filter(rank__lte=_EXAMPLES)
    examples = defaultdict(list)
    for key, pull, author in first.order_by("rank").values_list("key", "pull", "author"):
        examples[key].append((pull, author))
    return examples


def listed(found: QuerySet[CauseHit], offset: int) -> tuple[list[Any], int | None]:
    """A page of single hits, each with its PR as the stack shows it."""
    page = found.select_related("stack").order_by("-blocking", "-pull", "key")
    rows = list(page[offset : offset + PAGE_SIZE + 1])
    pairs = [
        (hit, next(member for member in hit.stack.answer.pulls if member.number == hit.pull))
        for hit in rows[:PAGE_SIZE]
    ]
    return pairs, offset + PAGE_SIZE if len(rows) > PAGE_SIZE else None


def incidents(repository: Repository) -> tuple[list[Incident], bool]:
    """The active incidents, and whether they are only what Dr. CI last listed on recent PRs."""
    found = repository.incidents
    hearsay = found is None
    if found is None:
        recent = search.stacks([repository], search.Query())
        named = (each for stack in recent[:_RECENT] for each in stack.answer.incidents)
        found = list({incident.title: incident for incident in named}.values())
    return sorted(found, key=lambda incident: not incident.blocking), hearsay
