"""What is remembered of failures outside one stack: on other PRs, and on the trunk."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from stackviz.rules.ci import jobs
from stackviz.rules.ci.errors import Error, errors_of
from stackviz.snapshot import Checks, FailedCheck, Record


@dataclass(frozen=True)
class Sighting:
    """One cause on one commit."""

    key: str
    sha: str
    pull: int | None  # None on the trunk
    author: str  # in lower case
    at: datetime
    job: str  # the first that had it
    text: str = ""
    symptom: str = ""
    test: str = ""
    infra: bool = False
    passed_on_rerun: bool = False
    called_flaky: bool = False  # by the classifier
    pushed_since: bool = False  # its PR has another head by now; not stored, but looked up


@dataclass(frozen=True)
class CommitFailures:
    """What one commit adds to the history."""

    sha: str
    pull: int | None
    sightings: list[Sighting]
    passed: list[str]  # its jobs that pass now
    open: bool = False


class TrunkRun(Record, kw_only=True):
    """How the jobs of one trunk commit ended, by their families."""

    sha: str
    at: datetime | None = None
    passed: frozenset[str] = frozenset()
    failed: dict[str, list[tuple[str, str]]] = {}  # the key and symptom of each known error

    @classmethod
    def of(cls, checks: Checks, at: datetime | None = None) -> "TrunkRun":
        failed: dict[str, list[tuple[str, str]]] = {}
        for check in checks.failed or []:
            known = [(e.key, e.symptom) for e in errors_of(check) if not e.generic]
            failed.setdefault(jobs.family(check.name), []).extend(known)
        passed = frozenset(jobs.passed_families(checks, failed))
        return cls(sha=checks.sha or "", at=at, passed=passed, failed=failed)

    @property
    def keys(self) -> set[str]:
        return {key for errors in self.failed.values() for key, _ in errors}


class FailureHistory:
    """This one is empty. The store's subclass reads the database."""

    covers_every_stack = False  # so that a cause which it lacks is on no other

    def sightings(self, keys: Collection[str]) -> Mapping[str, list[Sighting]]:
        """The latest of each cause, newest first."""
        return {}

    def trunk(self) -> list[TrunkRun]:
        """The trunk's latest commits, oldest first."""
        return []


def sighting(
    check: FailedCheck, error: Error, sha: str, at: datetime, pull: int | None, author: str | None
) -> Sighting:
    return Sighting(
        key=error.key,
        sha=sha,
        pull=pull,
        author=(author or "").lower(),
        at=check.finished_at or at,
        job=check.name,
        text=error.text,
        symptom=error.symptom,
        test=error.test or "",
        infra=error.infra,
    )


def earlier_errors(checks: Checks | None) -> Iterator[tuple[FailedCheck, Error, bool]]:
    """The errors of attempts that were run again, and whether the job then passed."""
    if checks and checks.earlier:
        passed = set(checks.passed or [])
        for check in checks.earlier:
            yield from ((check, error, check.name in passed) for error in errors_of(check))
