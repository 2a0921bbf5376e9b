"""A PR's CI: each cause with its blame, evidence and log lines."""

from collections.abc import Iterator

import msgspec

from stackviz.cli.terminal.output import Line, log_lines
from stackviz.cli.terminal.stacks import incident_lines
from stackviz.rules import answers
from stackviz.rules.ci.wording import blame_words
from stackviz.rules.words import count
from stackviz.stacks.public import Cause, Pull

_INDENT = " " * 6
_BRIEF_LOG_LINES = 12
_BRIEF_JOBS = 2


def ci_lines(pull: Pull) -> Iterator[Line]:
    ci = pull.ci
    counts = {"failed": len(ci.failures), "running": ci.pending, "passed": ci.passed}
    details = [f"{number} {word}" for word, number in counts.items() if number]
    if ci.sha:
        details.append(f"commit {ci.sha[:7]}")
    yield [
        ("CI ", "bold"),
        (ci.state, "blocked" if ci.state == "failing" else ci.state),
        (f"  {', '.join(details)}".rstrip(), "dim"),
    ]
    if ci.note:
        yield [(f"  {ci.note}", "dim")]
    yield from incident_lines(ci.incidents)
    for cause in ci.causes:
        yield from cause_lines(pull, cause)
    for fixed in ci.fixed:
        yield [(f"  ✓ {fixed}", "passing"), ("  fixed by the last push", "dim")]


def cause_lines(pull: Pull, cause: Cause, *, brief: bool = False) -> Iterator[Line]:
    tone = "blocked" if starts_at(pull, cause) else "none"
    notes = ", ".join(_notes(pull.number, cause))
    yield [(f"  ✕ {cause.text}", tone), (f"  {notes}".rstrip(), "dim")]
    yield from ([_INDENT + sentence] for sentence in cause.evidence)
    if cause.blocking:
        log, telling = around_the_error(cause, _BRIEF_LOG_LINES if brief else len(cause.log))
        yield from log_lines(log, telling, f"{_INDENT}│")
    categories = {failure.job: failure.category.replace("_", " ") for failure in pull.ci.failures}
    jobs = cause.jobs[:_BRIEF_JOBS] if brief else cause.jobs
    yield from ([(f"{_INDENT}{job}  {categories.get(job, '')}".rstrip(), "dim")] for job in jobs)
    if more := len(cause.jobs) - len(jobs):
        yield [(f"{_INDENT}and {count(more, 'more job')}", "dim")]
    if cause.blocking and cause.log_url:
        yield [(f"{_INDENT}Full log: {cause.log_url}", "dim")]
    if cause.blocking and cause.reproduce:
        yield [(f"{_INDENT}Reproduce: ", "dim"), (cause.reproduce, "command")]


def starts_at(pull: Pull, cause: Cause) -> bool:
    """Whether it blocks this PR, and no lower PR has it too."""
    return cause.blocking and cause.origin in (None, pull.number)


def around_the_error(cause: Cause, most: int) -> tuple[list[str], int | None]:
    """At most so many of the log's lines, and the index of the most telling one among them."""
    last = len(cause.log) if cause.telling is None else cause.telling + 1 + most // 4
    start = max(0, min(last, len(cause.log)) - most)
    return cause.log[start : start + most], None if cause.telling is None else cause.telling - start


def _notes(number: int, cause: Cause) -> Iterator[str]:
    if cause.blame != "unknown":
        yield blame_words(msgspec.convert(cause, answers.Cause, from_attributes=True))
    elif cause.infra:
        yield "likely infrastructure"
    if not cause.blocking:
        yield "does not block"
        return
    if cause.blame not in ("this_pr", "lower_pr") and cause.origin not in (None, number):
        inherits = cause.origin_certain and cause.blame == "unknown"
        yield f"{'inherits from' if inherits else 'also fails on'} #{cause.origin}"
    if cause.trend:
        yield "new in this push" if cause.trend == "new" else "still failing"
    if cause.fixed_by:
        yield f"fixed by #{cause.fixed_by} above"
