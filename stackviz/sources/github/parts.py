"""Optional groups of fields. Each has a file in `pull_parts/` or `repository_parts/`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from stackviz.sources.github.answer import Json, nodes
from stackviz.sources.github.queries import PAGE, first
from stackviz.sources.github.reads import Fragment
from stackviz.sources.github.results import Result

T = TypeVar("T")


@dataclass(frozen=True)
class PagedList:
    """A connection of a PR, which is read to its end."""

    name: str
    fields: str
    arguments: str = ""
    alias: str = ""  # needed where two parts ask for one connection with different arguments
    size: int = 100

    @property
    def key(self) -> str:
        return self.alias or self.name

    def query(self, after: str | None = None) -> str:
        alias = f"{self.alias}: " if self.alias else ""
        arguments = ", ".join(filter(None, [first(after, self.size), self.arguments]))
        return f"{alias}{self.name}({arguments}) {{ {PAGE} nodes {{ {self.fields} }} }}"

    def read(self, pull: Json, read_item: Callable[[Json], T | None]) -> list[T] | None:
        """None unless the whole list came. Items that read as None are left out."""
        if (items := nodes(pull.get(self.key))) is None:
            return None
        return [value for value in map(read_item, items) if value is not None]


@dataclass(frozen=True, kw_only=True, eq=False)
class PullPart(Fragment):
    """Fields that are read with every PR."""

    on: str = "PullRequest"
    lists: tuple[PagedList, ...] = ()
    read: Callable[[Json], Mapping[str, Any]] = lambda pull: {}  # gives PullSnapshot's fields
    keeps_holes: bool = False  # `read` copes with fields that failed
    decides_landing: bool = False  # without it, the PR is not said to be able to land
    # For what changes without moving `updatedAt`. When this value changes, the PR is read again.
    # None is unknown. It is given the PR with `fields`, or with `watched_fields` if there are any.
    watch: Callable[[Json], object] | None = None
    watched_fields: str = ""
    watched: Fragment = field(init=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        watched: Fragment = self
        if self.watched_fields:
            name = f"{self.name}Watched"
            watched = Fragment(name=name, on=self.on, fields=self.watched_fields, belongs_to=self)
        object.__setattr__(self, "watched", watched)

    @property
    def selection(self) -> str:
        return " ".join([self.fields, *(paged.query() for paged in self.lists)])

    def is_in(self, result: Result) -> bool:
        return self not in result.left_out if self.keeps_holes else not result.lacks(self)


@dataclass(frozen=True, kw_only=True, eq=False)
class RepositoryPart(Fragment):
    """Fields that are read when the trunk or an issue changes, and every few polls."""

    on: str = "Repository"
    read: Callable[[Json], Mapping[str, Any]]  # gives the Repository model's fields
