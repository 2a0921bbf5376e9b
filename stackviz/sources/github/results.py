"""What an answer holds about one of the things that a batch asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from stackviz.sources.github.answer import Answer, Json, dig, next_cursor, nodes
from stackviz.sources.github.document import Document
from stackviz.sources.github.reads import Read


@dataclass
class Result:
    value: Json | None
    errors: list[Json] = field(default_factory=list)
    damaged: bool = False  # asking again may fill a hole
    at: datetime | None = None  # by GitHub's clock
    left_out: set[Read] = field(default_factory=set)  # optional parts that were not asked for
    failed: dict[Read, Json] = field(default_factory=dict)  # those that met an error, and it

    @classmethod
    def of(cls, answer: Answer, document: Document, *path: str) -> "Result":
        errors = answer.errors_under(*path)
        return cls(
            value=dig(answer.data, *path),
            errors=errors,
            damaged=dig(answer.data, *path[:-1]) is None or answer.damaged(*path),
            at=answer.at,
            left_out=set(document.left_out),
            failed=document.parts_in(errors),
        )

    def lacks(self, part: Read) -> bool:
        return part in self.left_out or part in self.failed

    def has_error(self, kind: str) -> bool:
        return any(error.get("type") == kind for error in self.errors)


def joined(pages: list[Result], *path: str) -> list[Json] | None:
    """The items of all pages of the connection at `path`, or None unless all of them came."""
    items: list[Json] = []
    for page in pages:
        if (found := nodes(dig(page.value, *path))) is None:
            return None
        items += found
    return items


def cursor_at(*path: str) -> Callable[[Any, list[Result]], str | None]:
    return lambda key, pages: next_cursor(dig(pages[-1].value, *path))


def at_head(pages: list[Result], sha: str) -> bool:
    return all(dig(page.value, "headRefOid") == sha for page in pages)
