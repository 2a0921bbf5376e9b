"""A GraphQL reply, which can hold data and errors at once."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

Json = dict[str, Any]

_TOO_BIG = {"RESOURCE_LIMITS_EXCEEDED", "MAX_NODE_LIMIT_EXCEEDED"}
# Asking again changes nothing.
_FINAL = {"NOT_FOUND", "FORBIDDEN", "INSUFFICIENT_SCOPES"}


@dataclass
class Answer:
    """A field that failed is absent from `data`, so a null there is always GitHub's word."""

    data: Json
    errors: list[Json] = field(default_factory=list)
    at: datetime | None = None  # by GitHub's clock

    def __post_init__(self) -> None:
        for error in self.errors:
            if error.get("type") != "NOT_FOUND":
                _drop_null(self.data, error.get("path") or [])

    @property
    def too_big(self) -> bool:
        return any(error.get("type") in _TOO_BIG for error in self.errors)

    def errors_under(self, *path: str) -> list[Json]:
        """An error without a path may be about anything."""
        return [e for e in self.errors if tuple(e.get("path") or path)[: len(path)] == path]

    def damaged(self, *path: str) -> bool:
        """Whether asking again may fill a hole under this path."""
        return any(error.get("type") not in _FINAL for error in self.errors_under(*path))


def _drop_null(parent: Any, path: list[str | int]) -> None:
    for step in path:
        child = dig(parent, step)
        if child is None:
            if isinstance(parent, dict):
                parent.pop(step, None)
            return
        parent = child


def dig(value: Any, *path: str | int) -> Any:
    """The value at a path, or None if anything on the way is null or absent."""
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def nodes(connection: Json | None) -> list[Json] | None:
    """A connection's items, or None unless all of them came."""
    items = dig(connection, "nodes")
    return None if items is None or None in items else items


def next_cursor(connection: Json | None) -> str | None:
    more = dig(connection, "pageInfo", "hasNextPage")
    return dig(connection, "pageInfo", "endCursor") if more else None


def moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def login(node: Json, role: str) -> str | None:
    """An App's is given without "[bot]", whichever API spells it."""
    name = dig(node, role, "login")
    return name and name.removesuffix("[bot]")


def is_app(node: Json, role: str) -> bool:
    return dig(node, role, "__typename") == "Bot" or login(node, role) != dig(node, role, "login")
