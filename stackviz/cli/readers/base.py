from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Self

from stackviz.errors import UserError
from stackviz.stacks import public


class TryLater(UserError):
    """The same request may work in a moment."""


@dataclass(frozen=True)
class Wanted:
    """The PRs of a repository that have any of these numbers, head branches or head commits."""

    repo: str
    numbers: Sequence[int] = ()
    branches: Sequence[str] = ()
    head_shas: Sequence[str] = ()


class Reader(ABC):
    refreshes_in_background: bool

    @abstractmethod
    def repositories(self) -> list[public.Repository]:
        """Those worth listing: the demo only when there is no other."""

    @abstractmethod
    def repository(self, name: str) -> public.Repository | None: ...

    @abstractmethod
    def stacks(self, repo: str, filter_text: str) -> list[public.Stack]: ...

    @abstractmethod
    def stack(self, repo: str, stack_id: int) -> public.Stack | None: ...

    @abstractmethod
    def pulls(self, wanted: Wanted) -> list[public.Pull]:
        """Those that are stored."""

    @abstractmethod
    def can_refresh(self, repo: str) -> bool:
        """Whether the repository's data comes from GitHub, unlike the demo's or an import's."""

    @abstractmethod
    def refresh(self, wanted: Wanted) -> None:
        """Have these PRs and their stacks read from GitHub."""

    @abstractmethod
    def now(self) -> datetime:
        """By the clock that dates the data."""

    @abstractmethod
    def not_stored(self, repo: str, number: int | None = None) -> UserError:
        """The error for a missing repository or PR, with its fix."""

    def close(self) -> None:  # noqa: B027
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
