"""Asking about one repository, in batches that shrink when GitHub struggles and then grow back."""

import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from stackviz.sources.github import queries
from stackviz.sources.github.answer import Answer, Json, dig, next_cursor, nodes
from stackviz.sources.github.client import Client
from stackviz.sources.github.errors import Overloaded, Unavailable, Unreadable
from stackviz.sources.github.queries import Batch

K = TypeVar("K", bound=Hashable)

SLOW_SECONDS = 6  # a timeout, at 10, costs extra points
_TRIES = 4  # for a part of an answer that came with holes


@dataclass
class Part:
    """What an answer holds about one of the things that were asked."""

    value: Json | None
    errors: list[Json]
    damaged: bool = False
    at: datetime | None = None

    @classmethod
    def of(cls, answer: Answer, root: str, index: int) -> "Part":
        path = root, f"a{index}"
        damaged = dig(answer.data, root) is None or answer.damaged(*path)
        return cls(dig(answer.data, *path), answer.errors_under(*path), damaged, answer.at)

    def has_error(self, kind: str) -> bool:
        return any(error.get("type") == kind for error in self.errors)


@dataclass
class Remote:
    client: Client
    name: str

    def size(self, batch: Batch) -> int:
        return self.client.batch_sizes.get(batch.name, batch.largest)

    def ask(self, query: str, **variables: Any) -> Answer:
        return self._readable(self.client.graphql(query, **self._names, **variables))

    def ask_once(self, query: str) -> Answer:
        return self._readable(self.client.graphql_once(query, self._names))

    def ask_sized(
        self, batch: Batch, wanted: int, build: Callable[[int], tuple[str, Json]]
    ) -> tuple[Answer, int]:
        """Ask for up to `wanted` items. Returns the answer, and how many were asked for."""

        def attempt() -> tuple[Answer, int]:
            size = min(wanted, self.size(batch))
            query, variables = build(size)
            began = time.monotonic()
            try:
                answer = self.client.graphql_once(query, self._names | variables)
            except Overloaded:
                self._resize(batch, size // 2)
                raise
            if answer.too_big or time.monotonic() - began > SLOW_SECONDS:
                self._resize(batch, size // 2)
            else:
                self._resize(batch, self.size(batch) + 1 + self.size(batch) // 8)
            return self._readable(answer), size

        return self.client.persist(attempt)

    def page(
        self, batch: Batch, build: Callable[[int], tuple[str, Json]], *path: str
    ) -> tuple[Answer, list[Json], str | None]:
        """One page of the repository's connection at `path`: the answer, its items, its cursor."""
        for _ in range(_TRIES):
            answer, _size = self.ask_sized(batch, batch.largest, build)
            connection = dig(answer.data, "repository", *path)
            if nodes(connection) is not None and not answer.damaged("repository"):
                break
        if (items := dig(connection, "nodes")) is None or (items and not any(items)):
            raise Unavailable("GitHub's answers are incomplete. Try again in a few minutes.")
        return answer, [item for item in items if item], next_cursor(connection)

    def each(self, batch: Batch, fields: Mapping[K, str]) -> dict[K, Part]:
        """Ask for a field of the repository for each key. One that stays damaged says so."""
        waiting, parts = list(fields), {}
        tries: Counter[K] = Counter()

        def build(size: int) -> tuple[str, Json]:
            return queries.batched(batch, [fields[key] for key in waiting[:size]]), {}

        while waiting:
            try:
                answer, size = self.ask_sized(batch, len(waiting), build)
            except Overloaded:
                self.ask(queries.IDENTITY)  # raises if the fault is GitHub's, not this batch's
                if self.size(batch) == 1:
                    parts[waiting.pop(0)] = Part(None, [], damaged=True)
                continue
            asked, waiting = waiting[:size], waiting[size:]
            for index, key in enumerate(asked):
                parts[key] = Part.of(answer, "repository", index)
                tries[key] += not answer.too_big or size == 1
                if parts[key].damaged and tries[key] < _TRIES:
                    waiting.append(key)
        return parts

    def each_paged(
        self,
        batch: Batch,
        keys: Iterable[K],
        field: Callable[[K, str | None], str],
        more: Callable[[K, list[Part]], str | None],
    ) -> dict[K, list[Part]]:
        """Like `each`, for as long as `more` gives a cursor after the pages so far."""
        pages: dict[K, list[Part]] = {key: [] for key in keys}
        cursors: Mapping[K, str | None] = dict.fromkeys(pages)
        while cursors:
            parts = self.each(batch, {key: field(key, after) for key, after in cursors.items()})
            for key, part in parts.items():
                pages[key].append(part)
            cursors = {key: after for key in parts if (after := more(key, pages[key]))}
        return pages

    @property
    def _names(self) -> Json:
        owner, _, name = self.name.partition("/")
        return {"owner": owner, "name": name}

    def _resize(self, batch: Batch, size: int) -> None:
        self.client.batch_sizes[batch.name] = max(1, min(size, batch.largest))

    def _readable(self, answer: Answer) -> Answer:
        if answer.data.get("repository") is None and not answer.damaged("repository"):
            refusals = (e for e in answer.errors_under("repository") if e["type"] != "NOT_FOUND")
            if refusal := next(refusals, None):
                raise Unreadable(
                    f"The token may not read {self.name}. Grant it access. "
                    f"GitHub says: {self.client.quote(str(refusal.get('message')))}"
                )
            if not answer.errors or answer.errors_under("repository"):
                raise Unreadable(
                    f"GitHub has no repository {self.name} that this token can see. "
                    "Check the name, and the token's access if the repository is private."
                )
        return answer


def joined(pages: list[Part], *path: str) -> list[Json] | None:
    """The items of all pages of the connection at `path`, or None unless all of them came."""
    items: list[Json] = []
    for page in pages:
        if (found := nodes(dig(page.value, *path))) is None:
            return None
        items += found
    return items


def cursor_at(*path: str) -> Callable[[Any, list[Part]], str | None]:
    return lambda key, pages: next_cursor(dig(pages[-1].value, *path))
