"""The kinds of thing that are asked of GitHub. Defining one anywhere in this package registers it.

A query costs one point for each 100 connections that it opens, however long they are. So many PRs
share a request, each under an alias of its own.
"""

import importlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

from stackviz.sources import github
from stackviz.sources.github.answer import Json

R = TypeVar("R", bound="Read")

_defined: dict[str, "Read"] = {}


@dataclass(frozen=True)
class Example:
    """Real things of a repository, on which `doctor` tries each read."""

    repository: str
    trunk: str
    trunk_sha: str
    number: int
    head_ref: str
    head_sha: str
    job_id: int | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Read:
    """With `gives` it is optional: if GitHub refuses it, syncing goes on without it."""

    name: str
    gives: str = ""  # what users then miss, as in "review threads"
    needs: str = ""  # the App permission that it takes, as in "Issues"
    belongs_to: "Read | None" = None  # another read, with which it is dropped and reported

    def __post_init__(self) -> None:
        if _defined.setdefault(self.name, self) is not self:
            raise ValueError(f"Two reads are named {self.name}.")

    @property
    def part(self) -> "Read | None":
        """What is dropped if this is refused. None if it is essential."""
        return self.belongs_to or (self if self.gives else None)


@dataclass(frozen=True, kw_only=True, eq=False)
class Fragment(Read):
    """A group of fields. Put it into any query's text with `f"{FRAGMENT}"`."""

    on: str
    fields: str = ""

    def __str__(self) -> str:
        return f"...{self.name}"

    @property
    def selection(self) -> str:
        return self.fields


@dataclass(frozen=True, kw_only=True, eq=False)
class Query(Read):
    """A query of its own. `$owner` and `$name` are declared and filled in for it."""

    fields: str
    variables: str = ""  # as in "$after: String"
    largest: int = 100  # the most that `$size` may be
    example: Callable[[Example], Json] = lambda example: {}  # values for the variables


@dataclass(frozen=True, kw_only=True, eq=False)
class Batch(Read):
    """A query that asks for one field of the repository many times over, as for many PRs."""

    largest: int
    example: Callable[[Example], str]  # one such field
    top_level: bool = False  # its fields are the query's own, such as `node` or `search`

    @property
    def root(self) -> tuple[str, ...]:
        return () if self.top_level else ("repository",)


@dataclass(frozen=True, kw_only=True, eq=False)
class Endpoint(Read):
    """A REST route under `/repos/OWNER/NAME`."""

    example: Callable[[Example], str | None]  # a path; None if there is nothing to try it on


@cache
def _import_all() -> None:
    for module in pkgutil.walk_packages(github.__path__, f"{github.__name__}."):
        importlib.import_module(module.name)


def all_of(kind: type[R]) -> list[R]:
    _import_all()
    return sorted((r for r in _defined.values() if isinstance(r, kind)), key=lambda r: r.name)


def named(name: str) -> Read | None:
    _import_all()
    return _defined.get(name)
