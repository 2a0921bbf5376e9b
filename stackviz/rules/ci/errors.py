"""When two failures are the same: a key for each error, without what differs between runs."""

import hashlib
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from stackviz.formats.logs import Kind, is_boilerplate, read_headline
from stackviz.rules.ci import jobs
from stackviz.snapshot import FailedCheck, LoggedError

_TEXT_LENGTH = 400

# Outages that read differently in each job, and are one cause all the same.
_OUTAGES = {
    "Full disk (No space left on device)": r"space (?:left|on the disk)|disk quota|\benospc\b",
    "The runner's credentials were refused": r"assume role|credentials|not authorized|security tok",
    "The runner was lost": r"lost communication|shutdown signal|not acquired by",
    "The container registry refused a pull": r"toomanyrequests|pull rate limit",
}
_TEST_ID = r"(?<![\w./-])[\w./-]{1,300}\.py::[\w:]{1,300}(?:\[[^\]\n]{0,300}\])?"
_RUNNER_PATH = re.compile(
    r"(?<![\w./-])(?:[A-Z]:)?(?:/[\w.@+-]{1,80}){0,12}?"
    r"(?:/(?:_?_?w(?:ork)?|(?<=:/)a)/(?P<repo>[\w.-]{1,100})/(?P=repo)|/workspace|/(?:site|dist)-packages)/"
)
_NOISE = re.compile(
    rf"(?P<kept>{_TEST_ID}|\btest_\w+(?:\[[^\]\n]{{0,300}}\])?)"
    r"|(?<![\w.-])/(?:tmp|var/folders)/[\w./-]+"
    r"|\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?Z?|\b\d\d:\d\d:\d\d(?:[.,]\d+)?"
    r"|\b\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds)\b"
    r"|\b0x[\da-f]{6,}|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?=\d*[a-f])[\da-f]{12,}\b"
    r"|\b(?:pid|process|thread|job|run|port|id)[ =:#]{1,2}\d+|\[rank\d+\]"
    r"|\b\d{1,3}(?:\.\d{1,3}){3}:\d+",
    re.IGNORECASE,
)
_FAILED = re.compile(r"^FAILED (?:CONSISTENTLY: )?(?:\[[0-9.]+s\] )?")
_NUMBER = re.compile(r"-?\d[\d.e+-]*")


@dataclass(frozen=True)
class Error:
    key: str  # the same wherever a job fails this way
    text: str
    headline: str | None = None
    kind: str = Kind.ERROR
    generic: bool = False  # no reader recognised it, so a match proves nothing
    test: str | None = None
    message: str = ""  # what the test said, where that is known
    reproduce: str | None = None
    lines: tuple[str, ...] = ()
    telling: int | None = None
    # Its keys as a log gives them. A line that Dr. CI chose can be another of the same failure.
    logged_keys: tuple[str, ...] = ()

    @property
    def infra(self) -> bool:
        return self.kind == Kind.INFRASTRUCTURE

    @property
    def symptom(self) -> str:
        """Tells apart two ways in which one test fails. The numbers in a message do not count."""
        return self.message and _digest("message", _NUMBER.sub("", self.message))


def alike(one: str, other: str) -> bool:
    """For two messages or symptoms of one test, either of which may be unknown."""
    return not one or not other or one == other


def errors_of(check: FailedCheck, repository: str = "") -> list[Error]:
    """Never empty: a job of which nothing is known has one generic error."""
    if not check.errors:
        return [error_in_line(check.name, check.excerpt, repository)]
    errors: dict[str, Error] = {}
    for logged in check.errors:
        error = logged_error(check.name, logged)
        errors.setdefault(error.key, error)
    return list(errors.values())


def logged_error(job: str, logged: LoggedError) -> Error:
    error = _error(
        jobs.family(job), logged.headline, logged.identity, logged.kind, logged.generic, logged.test
    )
    return replace(
        error,
        reproduce=logged.reproduce,
        lines=tuple(logged.lines),
        telling=logged.telling,
        logged_keys=(error.key,),
    )


@lru_cache(maxsize=8192)
def error_in_line(job: str, line: str | None, repository: str = "") -> Error:
    """For the one line that Dr. CI or a saved page gives."""
    family = jobs.family(job)
    if not line or not line.strip():
        return Error(_digest("job", family), family[:_TEXT_LENGTH], generic=True)
    read = read_headline(line, job, repository)
    # Whoever chose this line saw an error in it, so it groups jobs even if no reader knows it.
    weak = read.generic and is_boilerplate(read.headline)
    error = _error(family, read.headline, read.identity, read.kind, weak, read.test)
    return replace(error, generic=read.generic, reproduce=read.reproduce)


@lru_cache(maxsize=8192)
def _error(
    family: str, headline: str, identity: str, kind: str, generic: bool, test: str | None
) -> Error:
    text, message = _FAILED.sub("", _portable(headline)), ""
    if kind == Kind.INFRASTRUCTURE:
        outages = (name for name, clue in _OUTAGES.items() if re.search(clue, headline, re.I))
        text = next(outages, text)
        key = _digest("infra", _essence(text))
    elif generic:
        said = "" if is_boilerplate(headline) else f" {_essence(text)}"
        key, text = _digest("job", family + said), f"{family}: {text}"
    else:
        identity = _portable(identity)
        # A test's title can be free text, and all of it counts.
        key = _digest("error", identity.removeprefix("test/") if test else _essence(identity))
        if test:
            message = _essence(text.partition(_portable(test))[2]).strip(" -:")
    return Error(key, text[:_TEXT_LENGTH], headline, kind, generic, test, message)


def _portable(line: str) -> str:
    return _RUNNER_PATH.sub("", line.replace("\\", "/") if ":\\" in line else line)


def _essence(line: str) -> str:
    # PyTorch names one test both from the repository's root and from its test/ folder.
    quiet = _NOISE.sub(lambda found: (found["kept"] or "…").removeprefix("test/"), line)
    return " ".join(quiet.split())


def _digest(kind: str, text: str) -> str:
    return hashlib.blake2b(f"{kind}:{text}".encode(errors="replace"), digest_size=8).hexdigest()
