"""What reading a log gives."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    ERROR = "error"  # a test, the build, a linter or a script failed
    INFRASTRUCTURE = "infrastructure"  # the runner, its disk, the network or credentials
    TIMEOUT = "timeout"
    CANCELLED = "cancelled"  # for a reason that the log does not give
    FAIL_FAST = "fail_fast"  # cancelled because another job of the matrix failed
    SUPERSEDED = "superseded"  # cancelled by a newer run
    COLLECTOR = "collector"  # only reports that a job it needs did not pass
    DEFERRED = "deferred"  # CI was held back on purpose


@dataclass(frozen=True)
class Failure:
    """One cause: a failed test, a file's compiler or lint errors, or the error that ended a job."""

    headline: str
    # What to compare between jobs: the test, a file's errors without line numbers, or the error.
    identity: str
    generic: bool  # no reader recognised a specific error, so sharing it proves nothing
    kind: Kind = Kind.ERROR
    test: str | None = None
    lines: tuple[str, ...] = ()
    telling: int | None = None  # an index into `lines`
    reproduce: str | None = None  # a shell command


@dataclass(frozen=True)
class Explanation:
    """Why a job failed. Without any sign of a failure there is no headline."""

    headline: str | None = None
    lines: tuple[str, ...] = ()
    telling: int | None = None
    generic: bool = True
    reproduce: str | None = None
    failures: tuple[Failure, ...] = ()  # the most telling first
    omitted: int = 0  # how many further failures are not listed
