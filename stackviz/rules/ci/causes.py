"""From failed jobs to the few errors behind them."""

import hashlib
import re
import shlex
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from stackviz.formats.logs import is_generic
from stackviz.rules import words
from stackviz.rules.answers import Cause, Failure
from stackviz.rules.ci import jobs

_TEXT_LENGTH = 400
_COMPARED_LENGTH = 4000

_INFRA = {
    "Full disk (No space left on device)": (
        r"no space left on device|not enough space on the disk|disk quota exceeded|\benospc\b"
    ),
    "The runner's credentials were refused": (
        r"could not assume role|(?:unable to locate|could not load|no basic auth) credentials"
        r"|is not authorized to perform|security token .{0,40}(?:expired|invalid)"
    ),
    "The runner was lost": (
        r"runner.{0,200} lost communication|runner has received a shutdown signal"
        r"|was not acquired by runner"
    ),
    "The container registry refused a pull": r"toomanyrequests: |pull rate limit",
}
_INFRA_PATTERNS = {text: re.compile(pattern, re.IGNORECASE) for text, pattern in _INFRA.items()}

_TEST_ID = (
    r"(?<![\w./-])(?P<file>[\w./-]{1,300}\.py)::(?P<test>[\w:]{1,300}(?:\[[^\]\n]{0,300}\])?)"
)
_PYTEST = re.compile(_TEST_ID)
_UNITTEST = re.compile(r"(?<!\w)(?P<test>test\w{0,300}) \((?P<place>[\w.]{1,300})\)")
_LINT = re.compile(r">>> Lint for (\S+?):?$")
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


@dataclass(frozen=True)
class Signature:
    key: str
    text: str
    infra: bool = False
    generic: bool = False


@lru_cache(maxsize=4096)
def signature(job: str, excerpt: str | None) -> Signature:
    line = _unquoted((excerpt or "").strip())[:_COMPARED_LENGTH]
    if not _PYTEST.search(line):
        for text, pattern in _INFRA_PATTERNS.items():
            if pattern.search(line):
                return Signature(_digest("infra", text), text, infra=True)
    if not line or is_generic(line):
        name = jobs.family(job)
        text = f"{name}: {line}" if line else name
        return Signature(_digest("job", name), text[:_TEXT_LENGTH], generic=True)
    portable = _RUNNER_PATH.sub("", line.replace("\\", "/") if ":\\" in line else line)
    return Signature(_digest("error", _essence(portable)), portable[:_TEXT_LENGTH])


def _unquoted(line: str) -> str:
    quoted = len(line) > 1 and line[0] == line[-1] == "'" and line.count("'") == 2
    return line[1:-1] if quoted else line


def _essence(line: str) -> str:
    if line.startswith("●") or " › " in line:  # a Jest title is free text, and all of it counts
        return line
    # PyTorch names one test both from the repository's root and from its test/ folder.
    quiet = _NOISE.sub(lambda found: (found["kept"] or "…").removeprefix("test/"), line)
    return " ".join(quiet.removeprefix("FAILED ").split())


def _digest(kind: str, text: str) -> str:
    return hashlib.blake2b(f"{kind}:{text}".encode(errors="replace"), digest_size=8).hexdigest()


def group_causes(failures: list[Failure], repository: str) -> list[Cause]:
    grouped: dict[str, list[Failure]] = defaultdict(list)
    for failure in failures:
        grouped[failure.cause].append(failure)
    causes = []
    for key, alike in grouped.items():
        found = signature(alike[0].job, alike[0].excerpt)
        causes.append(
            Cause(
                key=key,
                text=found.text,
                jobs=[failure.job for failure in alike],
                blocking=any(failure.blocking for failure in alike),
                infra=found.infra,
                generic=found.generic,
                own=all(jobs.is_about_the_pull(failure.job) for failure in alike),
                reproduce=None if found.generic else _reproduce(found.text, repository),
            )
        )
    return sorted(causes, key=lambda cause: (not cause.blocking, -len(cause.jobs), cause.text))


def _reproduce(text: str, repository: str) -> str | None:
    if (test := _PYTEST.search(text)) and not test["file"].startswith("-"):
        path = test["file"]
        if repository.lower().endswith("/pytorch") and not path.startswith("test/"):
            path = f"test/{path}"
        return f"python -m pytest {shlex.quote(path + '::' + test['test'])}"
    if test := _UNITTEST.search(text):
        place = test["place"].removesuffix(f".{test['test']}")
        if not place.startswith("__main__"):
            return f"python -m unittest {shlex.quote(place + '.' + test['test'])}"
    if (lint := _LINT.match(text)) and not lint[1].startswith("-"):
        return f"lintrunner {shlex.quote(lint[1])}"
    return None


def is_label_cause(cause: Cause) -> bool:
    return cause.own and all(map(jobs.is_label_check, cause.jobs))


def failing_test(cause: Cause) -> str | None:
    test = None if cause.generic else _PYTEST.search(cause.text) or _UNITTEST.search(cause.text)
    return words.clip(test["test"].rpartition("::")[2]) if test else None


def describe(causes: list[Cause], failures: list[Failure]) -> str:
    """A clause for a PR that fails in these ways."""
    first = causes[0]
    tests = [test for cause in causes if (test := failing_test(cause))]
    if len(tests) == len(causes):
        amount = "one failing test" if len(tests) == 1 else f"{len(tests)} failing tests"
        return f"has {amount} ({words.listing(tests, 2)})"
    if len(causes) > 1:
        return f"fails in {len(causes)} ways ({words.listing([*map(_label, causes)], 2)})"
    if first.infra:
        lost = sum(failure.blocking and failure.cause == first.key for failure in failures)
        return f"lost {words.count(lost, 'job')} to infrastructure ({_label(first)})"
    if all("lint" in job.lower() for job in first.jobs) and not first.generic:
        lint = _LINT.match(first.text)
        return (
            f"has a lint error in {words.clip(lint[1])}"
            if lint
            else f"has a lint error ({_label(first)})"
        )
    return f"fails the job {_label(first)}" if first.generic else f"fails with “{_label(first)}”"


def _label(cause: Cause) -> str:
    if cause.infra:
        kind = cause.text.partition(" (")[0]
        return kind[0].lower() + kind[1:]
    if cause.generic:
        return words.clip(jobs.family(cause.jobs[0]), 70)
    return failing_test(cause) or words.clip(cause.text.removeprefix(">>> "), 70)
