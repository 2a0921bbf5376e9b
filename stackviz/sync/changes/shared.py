"""What the polls that cover several repositories have in common."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import TypeVar

import msgspec
from django.db.models import QuerySet

from stackviz.sources.github import across
from stackviz.sources.github.client import Client
from stackviz.sources.github.limits import Limits
from stackviz.sources.github.reads import Batch
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.results import Result
from stackviz.sync import budget
from stackviz.sync.models import RepositorySync, ServerToken

K = TypeVar("K", bound=Hashable)


def healthy() -> QuerySet[RepositorySync]:
    """A repository in trouble is left to its own task."""
    return RepositorySync.objects.filter(
        repository__followed=True, repository__sync_error="", loaded=True, failures=0
    )


def look(
    client: Client,
    batch: Batch,
    states: Mapping[int, RepositorySync],
    fields: Mapping[tuple[int, K], str],
) -> dict[tuple[int, K], Result]:
    """Keys start with a repository's id. Those that lack the same parts share their requests."""
    limits = {pk: msgspec.json.decode(s.limits_json, type=Limits) for pk, s in states.items()}
    groups = defaultdict(list)
    for key in fields:
        groups[frozenset(limits[key[0]].dropped)].append(key)
    stored = budget.server_token().batch_sizes
    sizes = dict(stored)
    results: dict[tuple[int, K], Result] = {}
    for keys in groups.values():
        shared = Limits(batch_sizes=sizes, refusals=limits[keys[0][0]].refusals)
        results |= across.look(Remote(client, "", shared), batch, {k: fields[k] for k in keys})
    if sizes != stored:
        ServerToken.objects.update(batch_sizes=sizes)
    return results
