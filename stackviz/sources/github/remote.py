"""Asking about one repository, without the optional parts that GitHub refuses."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from stackviz.sources.github import refusals
from stackviz.sources.github.answer import Answer, Json, dig, next_cursor
from stackviz.sources.github.client import Client
from stackviz.sources.github.document import Document
from stackviz.sources.github.errors import (
    Forbidden,
    GitHubError,
    Overloaded,
    Refused,
    Unavailable,
    Unreadable,
)
from stackviz.sources.github.limits import Limits
from stackviz.sources.github.queries import REPOSITORY
from stackviz.sources.github.reads import Batch, Endpoint, Query, Read

SLOW_SECONDS = 6  # a timeout, at 10, costs extra points
TRIES = 4  # for what comes with holes

IDENTITY = Query(name="Identity", fields=f"{REPOSITORY} {{ databaseId nameWithOwner }}")


@dataclass
class Reply:
    answer: Answer
    document: Document
    size: int = 0  # how many items were asked for


@dataclass
class Remote:
    client: Client
    name: str
    limits: Limits = field(default_factory=Limits)

    def size(self, read: Batch | Query) -> int:
        """Batches shrink when GitHub struggles, and then grow back."""
        return min(self.limits.batch_sizes.get(read.name, read.largest), read.largest)

    def has_dropped(self, read: Read) -> bool:
        return read.part is not None and read.part.name in self.limits.dropped

    def ask(self, query: Query, **variables: Any) -> Answer:
        """Raises `Refused` for an optional query that is dropped: wrap it in `optional()`."""
        try:
            reply = self.client.persist(lambda: self.send(query, query.fields, variables))
        except Overloaded:
            if query is IDENTITY or not self.drop_slow_parts(query, query.fields, variables):
                raise
            return self.ask(query, **variables)
        self.note_parts(query, reply)
        return reply.answer

    def page(
        self,
        query: Query,
        *path: str,
        fields: Callable[[int], str] | None = None,
        **variables: Any,
    ) -> tuple[Reply, list[Json], str | None]:
        """One page of the repository's connection at `path`: the reply, its items, its cursor.

        The query takes the page's `$size`, unless `fields` makes its text for a size.
        """

        def build(size: int) -> tuple[str, Json]:
            return (
                (fields(size), variables) if fields else (query.fields, variables | {"size": size})
            )

        for _ in range(TRIES):
            try:
                reply = self.ask_sized(query, query.largest, build)
            except Overloaded:
                if not self.drop_slow_parts(query, *build(1)):
                    raise
                reply = self.ask_sized(query, query.largest, build)
            connection = dig(reply.answer.data, "repository", *path)
            if not reply.answer.damaged("repository"):
                break
        if not fields:
            self.note_parts(query, reply)
        if (items := dig(connection, "nodes")) is None or (items and not any(items)):
            kind = Refused if query.part and reply.answer.errors else Unavailable
            raise kind("GitHub's answers are incomplete. Try again in a few minutes.")
        return reply, list(filter(None, items)), next_cursor(connection)

    def rest(self, endpoint: Endpoint, path: str, **params: Any) -> Any:
        """Raises `Unreadable` for what does not exist, and what the token may not read."""
        with self.using(endpoint):
            return self.client.rest(f"/repos/{self.name}{path}", **params)

    @contextmanager
    def using(self, endpoint: Endpoint) -> Iterator[None]:
        """Wraps requests that `rest` cannot make, such as a download."""
        if self.has_dropped(endpoint):
            raise Forbidden(refusals.describe(self.limits))
        try:
            yield
        except Forbidden:
            if endpoint.part:
                self.limits.drop(endpoint.part, "forbidden")
            raise
        if endpoint.part:
            self.limits.worked(endpoint.part)

    def ask_sized(
        self,
        read: Batch | Query,
        wanted: int,
        build: Callable[[int], tuple[str, Json]],
        without: Collection[Read] = (),
    ) -> Reply:
        """Ask for up to `wanted` items. `build` gives the fields and variables for a size."""
        # With nothing left to halve, there is little point in many more timeouts.
        attempts = 3 if isinstance(read, Batch) and self.size(read) == 1 else None
        return self.client.persist(lambda: self.try_sized(read, wanted, build, without), attempts)

    def try_sized(
        self,
        read: Batch | Query,
        wanted: int,
        build: Callable[[int], tuple[str, Json]],
        without: Collection[Read] = (),
    ) -> Reply:
        size, began = min(wanted, self.size(read)), time.monotonic()
        try:
            reply = self.send(read, *build(size), without)
        except Overloaded:
            self._resize(read, size // 2)
            raise
        if reply.answer.too_big or time.monotonic() - began > SLOW_SECONDS:
            self._resize(read, size // 2)
        else:
            self._resize(read, self.size(read) + 1 + self.size(read) // 8)
        reply.size = size
        return reply

    def send(
        self, read: Read, fields: str, variables: Json, without: Collection[Read] = ()
    ) -> Reply:
        """One try. If GitHub refuses the whole query for a part's sake, that part is dropped."""
        while not self.has_dropped(read):
            document = self._document(read, fields, without)
            try:
                return Reply(self._readable(self._post(document, variables)), document)
            except Refused as refusal:
                culprits = document.parts_in(refusal.errors) or dict.fromkeys(
                    self.failing_parts(read, fields, variables, Refused), refusal.errors[0]
                )
                if not culprits:
                    raise
                for part, error in culprits.items():
                    self.limits.drop(part, refusals.cause_of(error), refusals.scope_in(error))
        raise Refused(refusals.describe(self.limits))

    def failing_parts(
        self, read: Read, fields: str, variables: Json, fault: type[GitHubError]
    ) -> list[Read]:
        """Find what causes a fault that names nothing, by adding the parts one at a time."""

        def works(without: list[Read]) -> bool:
            try:
                self._post(self._document(read, fields, without), variables)
            except fault:
                return False
            return True

        untried = [p for p in self._document(read, fields).parts if p is not read.part]
        if not works(untried):
            return [read.part] if read.part else []
        culprits: list[Read] = []
        while untried:
            part = untried.pop(0)
            culprits += [] if works(culprits + untried) else [part]
        return culprits

    def drop_slow_parts(self, read: Read, fields: str, variables: Json) -> bool:
        """After a query has timed out again and again. Returns whether a part was to blame."""
        if not self._document(read, fields).parts:
            return False
        self.ask(IDENTITY)  # raises if the fault is GitHub's, not this query's
        culprits = self.failing_parts(read, fields, variables, Overloaded)
        for part in culprits:
            self.limits.drop(part, "timeout")
            self.limits.batch_sizes.pop(read.name, None)
        return bool(culprits)

    def note_parts(self, query: Query, reply: Reply, parts: Collection[Read] = ()) -> None:
        """Remember which of these parts, or else of all that were asked for, met an error."""
        failed = reply.document.parts_in(reply.answer.errors)
        for part in parts or reply.document.parts:
            if error := failed.get(part):
                self.limits.failed(part, refusals.cause_of(error), [query.name], costly=False)
            else:
                self.limits.worked(part, [query.name])

    def _document(self, read: Read, fields: str, without: Collection[Read] = ()) -> Document:
        return Document(read, fields, self.limits.dropped | {part.name for part in without})

    def _post(self, document: Document, variables: Json) -> Answer:
        owner, _, name = self.name.partition("/")
        names = {"owner": owner, "name": name} if document.names_repository else {}
        return self.client.graphql_once(document.text, names | variables)

    def _resize(self, read: Batch | Query, size: int) -> None:
        self.limits.batch_sizes[read.name] = max(1, size)
        if size >= read.largest:
            del self.limits.batch_sizes[read.name]

    def _readable(self, answer: Answer) -> Answer:
        errors = [error for error in answer.errors if error.get("path") == ["repository"]]
        absent = "repository" in answer.data or errors
        if not absent or answer.data.get("repository") or answer.damaged("repository"):
            return answer
        if refusal := next((e for e in errors if e.get("type") != "NOT_FOUND"), None):
            raise Unreadable(
                f"The token may not read {self.name}. Grant it access. "
                f"GitHub says: {self.client.quote(str(refusal.get('message')))}"
            )
        if errors or not answer.errors:
            raise Unreadable(
                f"GitHub has no repository {self.name} that this token can see. "
                "Check the name, and the token's access if the repository is private."
            )
        return answer
