"""The words for causes and their blame."""

import re

from stackviz.rules import words
from stackviz.rules.answers import Cause, Failure
from stackviz.rules.ci import jobs

_BLAMES = {
    "this_pr": "caused by this PR",
    "trunk": "broken on {trunk}",
    "flaky": "flaky",
    "infrastructure": "infrastructure",
    "unknown": "origin not known",
}
_LINT = re.compile(r">>> Lint for (\S+?):?(?: |$)")
_ASIDE = re.compile(r" \([^()]*\)$")
_UNITTEST_PLACE = re.compile(r" \([\w.]+\)$")


def blame_words(cause: Cause, trunk: str = "") -> str:
    if cause.blame == "lower_pr":
        return f"caused by #{cause.origin}"
    return _BLAMES[cause.blame].format(trunk=trunk or "the trunk")


def failing_test(cause: Cause) -> str | None:
    """Its short name."""
    return cause.test and words.clip(_UNITTEST_PLACE.sub("", cause.test).rpartition("::")[2])


def describe(causes: list[Cause], failures: list[Failure]) -> str:
    """A clause for a PR that fails in these ways."""
    first = causes[0]
    tests = [test for cause in causes if (test := failing_test(cause)) and not cause.infra]
    if len(tests) == len(causes):
        amount = "one failing test" if len(tests) == 1 else f"{len(tests)} failing tests"
        return f"has {amount} ({words.listing(tests, 2)})"
    if len(causes) > 1:
        return f"fails in {len(causes)} ways ({words.listing([*map(_label, causes)], 2)})"
    if first.infra:
        lost = sum(failure.blocking and first.key in failure.causes for failure in failures)
        return f"has an infrastructure failure in {words.count(lost, 'job')} ({_label(first)})"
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
        text = words.clip(_ASIDE.sub("", cause.text), 70)
        return text[0].lower() + text[1:] if text.partition(" ")[0].istitle() else text
    if cause.generic:
        return words.clip(jobs.family(cause.jobs[0]), 70)
    return failing_test(cause) or words.clip(cause.text.removeprefix(">>> "), 70)
