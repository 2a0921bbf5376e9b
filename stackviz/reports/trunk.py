"""The trunk's stored commits in their order, and the state of its CI."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from msgspec import Struct

from stackviz.stacks.models import Repository, TrunkChecks, TrunkCommit

_LATEST = 200  # commits in which to look for the trunk's state


class Commit(NamedTuple):
    sha: str
    ci_state: str


class TrunkState(Struct):
    """What CI says of the newest trunk commit that has a result."""

    branch: str
    state: str = "unknown"  # or failing, or passing
    sha: str | None = None
    newer: int = 0  # commits after it, which have no result yet
    streak: int = 0  # commits in a row with this result
    since: datetime | None = None  # the date of the first of those
    failing_jobs: list[str] = []  # where they have been listed


@dataclass(frozen=True)
class Trunk:
    repository: Repository
    commits: list[Commit]  # the tip first

    @classmethod
    def read(cls, repository: Repository, most: int = _LATEST) -> "Trunk":
        # Of commits from one second, the one that was stored first is the newer.
        stored = TrunkCommit.objects.filter(repository=repository).order_by("-committed_at", "pk")
        commits = list(map(Commit._make, stored.values_list("oid", "ci_state")[:most]))
        recent = TrunkChecks.objects.filter(repository=repository, depth__isnull=False)
        depths = dict(recent.values_list("sha", "depth"))
        # Dates come from the committers' clocks, so where git's own order is known, it wins.
        slots = [index for index, commit in enumerate(commits) if commit.sha in depths]
        in_order = sorted((commits[slot] for slot in slots), key=lambda c: depths[c.sha] or 0)
        for slot, commit in zip(slots, in_order, strict=True):
            commits[slot] = commit
        return cls(repository, commits)

    @cached_property
    def depths(self) -> dict[str, int]:
        """By commit, how many came after it."""
        return {commit.sha: depth for depth, commit in enumerate(self.commits)}

    def state(self) -> TrunkState:
        branch = self.repository.default_branch or "trunk"
        latest = enumerate(self.commits[:_LATEST])
        newer = next((n for n, each in latest if each.ci_state in ("failing", "passing")), None)
        if newer is None:
            return TrunkState(branch)
        sha, state = self.commits[newer]
        streak = list(takewhile(lambda each: each.ci_state == state, self.commits[newer:]))
        first = TrunkCommit.objects.filter(repository=self.repository, oid=streak[-1].sha)
        since = first.values_list("committed_at", flat=True).first()
        jobs = self._failing_jobs(sha) if state == "failing" else []
        return TrunkState(branch, state, sha, newer, len(streak), since, jobs)

    def _failing_jobs(self, sha: str) -> list[str]:
        row = TrunkChecks.objects.filter(repository=self.repository, sha=sha).first()
        checks = row and row.checks
        return sorted(set(checks.failed_names)) if checks else []
