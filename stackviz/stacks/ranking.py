"""The stacks that match a filter, in order, kept current at the cost of what changed.

Counting a filter's matches has to visit them all. A board that stays open would do that after
every sync, so each process remembers the matches and looks only at stacks with a newer version.
"""

import heapq
import secrets
import threading
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache

from django.core.cache import cache

from stackviz.stacks import search
from stackviz.stacks.models import Repository, Stack

_REMEMBERED = 64
_MOST_CHANGES = 500  # with more, one fresh search is cheaper

_Key = tuple[float, ...]  # sorts as the query does, and ends in the stack's id


class Ranking:
    """Never changed once made, so that threads can share it."""

    def __init__(self, groups: dict[str, list[_Key]], places: dict[int, tuple[str, _Key]]) -> None:
        self._groups, self._places = groups, places

    def count(self, verdict: str) -> int:
        return len(self._groups.get(verdict, ()))

    def verdict_of(self, stack_id: int) -> str | None:
        return self._places[stack_id][0] if stack_id in self._places else None

    def ids(self, verdict: str | None = None) -> Iterator[int]:
        keys = self._groups.get(verdict, []) if verdict else heapq.merge(*self._groups.values())
        return (int(key[-1]) for key in keys)

    @classmethod
    def of(cls, places: dict[int, tuple[str, _Key]]) -> "Ranking":
        groups = defaultdict(list)
        for verdict, key in places.values():
            groups[verdict].append(key)
        return cls({verdict: sorted(keys) for verdict, keys in groups.items()}, places)

    def updated(self, changed: list[int], matching: dict[int, tuple[str, _Key]]) -> "Ranking":
        if not matching and self._places.keys().isdisjoint(changed):
            return self
        groups = {verdict: keys.copy() for verdict, keys in self._groups.items()}
        places = self._places.copy()
        for verdict, key in filter(None, (places.pop(stack_id, None) for stack_id in changed)):
            del groups[verdict][bisect_left(groups[verdict], key)]
        for verdict, key in matching.values():
            insort(groups.setdefault(verdict, []), key)
        places.update(matching)
        return Ranking(groups, places)


class _Slot:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.versions: dict[int, int] = {}
        self.ranking = Ranking({}, {})


@lru_cache(maxsize=_REMEMBERED)
def _slot(*identity: object) -> _Slot:
    return _Slot()


def ranking(repositories: Sequence[Repository], query: search.Query) -> Ranking:
    # Held by reference, since Django's cache would pickle it, but forgotten with that cache.
    epoch = cache.get_or_set("ranking", secrets.token_hex, timeout=None)
    slot = _slot(epoch, tuple(repository.pk for repository in repositories), query)
    with slot.lock:
        changed = _changed_since(slot.versions, repositories)
        if changed is None:
            slot.ranking = Ranking.of(_places(repositories, query))
        elif changed:
            slot.ranking = slot.ranking.updated(changed, _places(repositories, query, changed))
        slot.versions = {repository.pk: repository.version for repository in repositories}
        return slot.ranking


def _changed_since(
    versions: dict[int, int], repositories: Sequence[Repository]
) -> list[int] | None:
    """None when the search must be run afresh."""
    changed: list[int] = []
    for repository in repositories:
        known = versions.get(repository.pk, -1)
        if not repository.removal_version <= known <= repository.version:
            return None
        if known < repository.version:
            newer = Stack.objects.filter(repository=repository, version__gt=known)
            changed += newer.values_list("id", flat=True)[: _MOST_CHANGES + 1]
    return changed if len(changed) <= _MOST_CHANGES else None


def _places(
    repositories: Sequence[Repository], query: search.Query, among: list[int] | None = None
) -> dict[int, tuple[str, _Key]]:
    order = search.SORTS[query.sort]
    signs = [-1 if column.startswith("-") else 1 for column in order]
    stacks = search.matching(repositories, query, among)
    rows = stacks.values_list("verdict", *(column.lstrip("-") for column in order))
    verdicts = set(query.verdicts)
    return {
        values[-1]: (verdict, tuple(map(_ordinal, signs, values)))
        for verdict, *values in rows
        if verdict in verdicts
    }


def _ordinal(sign: int, value: datetime | int) -> float:
    return sign * (value.timestamp() if isinstance(value, datetime) else value)
