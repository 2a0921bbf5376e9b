"""From a log, its annotations or a lone line to an explanation."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from stackviz.formats.logs import causes, excerpt, fallback
from stackviz.formats.logs.boilerplate import is_boilerplate
from stackviz.formats.logs.causes import Reading
from stackviz.formats.logs.readers import python
from stackviz.formats.logs.reading import Finding, Output, Rank
from stackviz.formats.logs.reproduce import Commands
from stackviz.formats.logs.results import Explanation, Failure, Kind
from stackviz.formats.logs.steps import ERROR, Log
from stackviz.formats.text import one_line, printable

MAX_FAILURES = 50
_MAX_STEPS = 20
_HEADLINE_LENGTH = 400


def explain(
    text: str,
    *,
    annotations: Sequence[str] = (),
    step_times: tuple[datetime, datetime] | None = None,
    job: str = "",
    repository: str = "",
) -> Explanation:
    """Why a job failed. `text` is its log, which may be empty or cut at either end.

    `annotations` are the messages of its failure annotations, and `step_times` the start and end
    of the step that failed. The names of the job and the repository improve the commands.
    """
    readings = _read(Log(text), step_times)
    noted = _read(Log("\n".join(ERROR + _as_reported(message) for message in annotations)))
    if noted and readings:
        _say_why_cancelled(readings, noted[0].causes[0])
    if noted and (not readings or _says_more(noted[0], readings[0])):
        readings = noted
    if not readings:
        return Explanation()
    # Steps before the most telling one were survived, and silent ones after it only pass it on.
    failed = [
        (each, cause)
        for each in readings
        if each.output.step.start >= readings[0].output.step.start
        for cause in each.causes
        if each is readings[0] or not is_boilerplate(cause.headline)
    ]
    commands = {id(each): Commands(each.output, job, repository) for each in readings}
    failures = [_failure(each, cause, commands[id(each)]) for each, cause in failed[:MAX_FAILURES]]
    lines, telling = excerpt.for_job(readings)
    return Explanation(
        headline=_job_headline(readings[0]),
        lines=lines,
        telling=telling,
        generic=failures[0].generic,
        reproduce=failures[0].reproduce,
        failures=tuple(failures),
        omitted=len(failed) - len(failures),
    )


@lru_cache(maxsize=4096)
def read_headline(line: str, job: str = "", repository: str = "") -> Failure:
    """A lone line, as Dr. CI or an annotation gives it. Unless a reader knows it, it is generic."""
    line = one_line(printable(line))
    if len(line) > 1 and line[0] == line[-1] == "'":
        line = line[1:-1]
    found = explain(_as_reported(line), job=job, repository=repository).failures
    failure = found[0] if found else Failure(line, line, generic=True)
    return replace(failure, headline=line[:_HEADLINE_LENGTH], lines=(), telling=None)


def _as_reported(line: str) -> str:
    """Dr. CI and annotations may keep only the test's name from the line that reports it."""
    if re.match(python.NODE_ID, line):
        return f"FAILED {line}"
    return f"FAIL: {line}" if re.match(r"test\w*+ \([\w.]++\)", line) else line


def _read(log: Log, times: tuple[datetime, datetime] | None = None) -> list[Reading]:
    """A reading of each step that failed, the most telling first."""
    readings = [causes.read(Output(log, step)) for step in log.failed_steps(times)[-_MAX_STEPS:]]
    readings = [reading for reading in readings if reading.causes]

    def weight(reading: Reading) -> tuple[int, int]:
        # That a later step ran suggests that an error was survived, unless it is of a grave kind.
        start = reading.output.step.start
        if reading.rank >= Rank.FATAL or reading.causes[0].kind is Kind.TIMEOUT:
            return 2, -start
        return (0, -start) if is_boilerplate(reading.causes[0].headline) else (1, start)

    return sorted(readings, key=weight, reverse=True)


def _say_why_cancelled(readings: list[Reading], noted: Finding) -> None:
    """Only the annotations tell a timeout or a lost runner from fail-fast or a newer run."""
    for cause in (cause for reading in readings for cause in reading.causes):
        if cause.kind is Kind.CANCELLED and noted.kind is not Kind.ERROR:
            cause.kind, cause.headline, cause.generic = noted.kind, noted.headline, noted.generic


def _says_more(annotations: Reading, log: Reading) -> bool:
    noted, logged = annotations.causes[0], log.causes[0]
    if noted.kind is not Kind.ERROR and not log.output.step.errors:
        return log.rank <= Rank.ERROR  # the log breaks off, so its last error was survived
    if not logged.generic or not noted.generic:
        return logged.generic
    is_silent = logged.kind is Kind.ERROR and is_boilerplate(logged.headline)
    return is_silent and not is_boilerplate(noted.headline)


def _failure(reading: Reading, cause: Finding, commands: Commands) -> Failure:
    lines, telling = excerpt.for_failure(reading, cause)
    headline = _tidy(cause.headline)
    in_file = cause.file and f"{cause.file}: {cause.message or ''}"
    test = cause.test and f"{cause.scope} {cause.test}"
    identity = in_file or test or cause.message or cause.headline
    return Failure(
        headline=headline,
        identity=one_line(printable(identity), 4000),
        generic=cause.generic,
        kind=cause.kind,
        test=cause.test and _tidy(cause.test),
        lines=lines,
        telling=telling,
        reproduce=commands.reproduce(cause),
    )


def _job_headline(reading: Reading) -> str:
    """The first cause. Where that does not say what was running, the wrapper or the step does."""
    cause, output = reading.causes[0], reading.output
    wrappers = [each for each in reading.findings if each.rank is Rank.WRAPPER]
    wrapper = max(wrappers, key=lambda each: each.line, default=None)
    if wrapper and cause.rank in (Rank.HINT, Rank.ERROR, Rank.FATAL):
        related = cause.generic or wrapper.line > cause.line or cause.line in wrapper.block
        if related and wrapper.line != cause.line:
            return _tidy(f"{one_line(cause.headline, 200)} ({wrapper.headline})")
    if cause.rank is Rank.STOPPED:
        said = (output[index] for index in fallback.last_lines(output) if index < cause.line)
        if last := next((line for line in said if not is_boilerplate(line)), None):
            return _tidy(f"{cause.headline} (after: {last})")
    complains = fallback.is_announced(output, cause.line) or fallback.is_alarming(cause.headline)
    is_mute = cause.rank is Rank.HINT and (is_boilerplate(cause.headline) or not complains)
    if is_mute and (ran := _last_command(output)):
        return _tidy(f"{cause.headline} ({ran})")
    return _tidy(cause.headline)


def _last_command(output: Output) -> str | None:
    """From the shell's trace, else the first line of the script that does any work."""
    if traced := fallback.commands_before(output, len(output)):
        return output[traced[0]].removeprefix("[command]").lstrip("+ ")
    script = [line.strip() for line in output.log.script(output.step)]
    working = (line for line in script if not re.match(r"$|#|(?:set|echo|cd|export) ", line))
    return next(working, script[0] if script else None)


def _tidy(text: str) -> str:
    return one_line(printable(text), _HEADLINE_LENGTH)
