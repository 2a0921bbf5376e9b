"""Choosing the lines to show."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile, zip_longest

from stackviz.formats.logs import fallback
from stackviz.formats.logs.causes import Reading
from stackviz.formats.logs.reading import Finding, Output, Rank
from stackviz.formats.text import printable

MAX_LINES = 60
_WIDTH = 500
_MAX_BLOCK = 400

# The assertion, the values compared, and the place in the source.
_EVIDENCE = re.compile(
    r"E  |>+ +\S|--> |[\w.]*(?:Error|Exception|Warning)\b|(?i:error|assert|expect|received|actual"
    r"|got\b|want\b|left\b|right\b|mismatch|greatest|caused by|thread .* panicked)"
    r"|[\w./\\-]++:[0-9]++:|.*\.\.\. (?:FAILED|mismatch|error)|[0-9]+ of [0-9]+ .*failed"
    r"|To execute this test|(?:\w++=\S++ )*+python test/"
)
# A frame of a stack, or a line that begins with its place in the source.
_PLACE = re.compile(
    r"(?:at |❯ |# |--> |Error Trace:|File \"|thread ).*\.\w++(?:\", line |:line |:)[0-9]"
    r"|(?:[A-Z]:)?[\w./\\@-]++(?<=[a-z]):[0-9]++"
)
_MARKS = re.compile(r"\+ |[| ]*+~*+\^")
_CHANGE = re.compile(r"[-+](?![-+])")
_VARYING = re.compile(r"(?<!\S)[^\s/]*+/\S*+|[0-9]++")
_LIBRARY_FRAME = re.compile(
    r"(?:at |File \").*(?:node_modules|node:|/rustc/|\.cargo/|-packages/|/lib/python|org\.junit"
    r"|java\.base|org\.(?:gradle|apache\.maven)|<anonymous>\)?$)"
    r"|[0-9]+: +(?:0x|<|core::|std::|__rust)|[\^~]+$"
)


def for_failure(reading: Reading, cause: Finding) -> tuple[tuple[str, ...], int | None]:
    """The lines of one failure, and the index of the telling one."""
    output = reading.output
    own = _in_log(output, _details(output, cause))
    wanted = chain(_in_log(output, [cause.line]), _frame(reading, summaries=2), own)
    return _pick(output, wanted, cause.line)


def for_job(readings: list[Reading]) -> tuple[tuple[str, ...], int | None]:
    """The same for the whole job: most for its first failure, and something of every other."""
    reading, *other_steps = readings
    output, first = reading.output, reading.causes[0]
    causes = _varied(reading.causes)[:MAX_LINES]
    main, *others = (_details(output, cause) for cause in causes[:12])
    names = [[cause.line, *cause.related[:1]] for cause in causes]
    lesser = _lesser(reading)
    wrappers = [each.line for each in lesser if each.rank is Rank.WRAPPER]
    last = fallback.last_lines(output)
    alarming = _unlike(output, fallback.alarms(output))
    leftover = _in_turn([alarming, last])
    if first.rank >= Rank.DIAGNOSTIC:  # what came well before it is likely about something else
        start = min(first.line, *first.block[:1], *first.related, len(output)) - 3
        last, alarming = ([i for i in lines if i >= start] for lines in (last, alarming))

    ran = fallback.commands_before(output, min(first.line, *first.block[:1], len(output)))
    essential = chain(main[:18], *names[:6], wrappers[:4], ran[:1])
    useful = chain(
        last[:5],
        (each.line for each in lesser[:6]),
        _in_turn([main[18:32], *(each[:6] for each in others[:3]), alarming[:8]]),
        chain(*names[6:16]),
        _in_turn([main[32:], chain(*names), *others]),
        _in_turn(_details(output, each)[:10] for each in lesser[:4]),
        _in_turn([alarming, last]),
    )
    wanted = chain(
        _in_log(output, [first.line]),
        _frame(reading, summaries=8),
        [] if output.log.job_line is None else [output.log.job_line],
        _in_log(output, essential),
        *map(_in_brief, other_steps[:3]),
        _in_log(output, useful),
        _before(output) if first.generic and len(last) < 10 else [],
        _in_log(output, chain(ran[:4], leftover)),
        output.step.command,
        _inputs(output) if first.generic else [],
    )
    return _pick(output, wanted, first.line)


def _frame(reading: Reading, summaries: int) -> Iterator[int]:
    """The step's command, its tools' summaries, and how it ended."""
    output, step = reading.output, reading.output.step
    script = step.command
    has_room = len(script) <= 8 or len(output) < MAX_LINES
    yield from script[:12] if has_room else [*script[:2], *script[-2:]]
    yield from step.errors if len(step.errors) <= 4 else step.errors[-1:]
    found = [each for each in reading.findings if each.rank is Rank.SUMMARY]
    found.sort(key=lambda each: each.line)
    yield from _in_log(output, chain(*(each.block for each in found[-summaries:])))


def _in_brief(reading: Reading) -> Iterator[int]:
    yield from _in_log(reading.output, _details(reading.output, reading.causes[0])[:6])
    yield from reading.output.step.command[:1]
    yield from _in_log(reading.output, fallback.last_lines(reading.output)[:2])


def _inputs(output: Output) -> Iterable[int]:
    """What an action was given. One that says little often fails on just that."""
    step = output.step
    header = step.headers[0] if step.command and not step.is_script else range(0)
    return takewhile(lambda index: output.log.lines[index] != "env:", header[1:])


def _before(output: Output) -> Iterator[int]:
    """The end of the step before, for a step that only acts on its result."""
    earlier = [each for each in output.log.steps if each.command and each.end <= output.step.start]
    if earlier and any(
        re.search(r"exit |git (?:diff|status)", line) for line in output.log.script(output.step)
    ):
        previous = Output(output.log, earlier[-1])
        yield from _in_log(previous, fallback.last_lines(previous)[:30])


def _lesser(reading: Reading) -> list[Finding]:
    """One of each sort of finding that was not taken as a cause, the strongest and latest first."""
    limit = max(reading.rank, Rank.STOPPED)  # a guess may have been preferred to a wrapper
    found = [each for each in reading.findings if Rank.SUMMARY < each.rank < limit]
    found.sort(key=lambda each: (-each.rank, -each.line))
    sorts: dict[str, Finding] = {}
    for finding in found:
        sorts.setdefault(_VARYING.sub("", finding.headline[:60]), finding)
    return list(sorts.values())


def _unlike(output: Output, indexes: list[int]) -> list[int]:
    """Of lines that differ only in paths and numbers, all but two of each sort go to the end."""
    alike: dict[str, list[int]] = {}
    for index in indexes:
        alike.setdefault(_VARYING.sub("", output[index]), []).append(index)
    ends = [index for lines in alike.values() for index in (lines[0], min(lines))]
    return list(dict.fromkeys([*ends, *indexes]))


def _details(output: Output, finding: Finding) -> list[int]:
    """A finding's lines, the most useful first."""
    block: Iterable[int] = finding.block
    if len(finding.block) > _MAX_BLOCK:
        part = _MAX_BLOCK // 4
        at = finding.line - finding.block.start if finding.line in finding.block else part
        around = finding.block[max(at - part, 0) : at + part]
        block = chain(finding.block[:part], around, finding.block[-part:])
    texts = {index: output[index] for index in block}
    # In these, a line with a "+" is not the shell's trace.
    keeps_diffs = finding.rank >= Rank.DIAGNOSTIC or any(t[:3] == "@@ " for t in texts.values())
    shown = [
        index
        for index, text in texts.items()
        if not fallback.NOISE.match(text) or (keeps_diffs and _MARKS.match(text))
    ]
    nearest = sorted(shown, key=lambda index: abs(index - finding.line - 1))
    own = [index for index in nearest if not _is_library_frame(output, index)]
    evidence = _unlike(output, [index for index in own if _EVIDENCE.match(texts[index])])
    places = [index for index in own if _PLACE.match(texts[index])]
    changes = [index for index in own if _CHANGE.match(texts[index])]
    first = [finding.line, *finding.related[:3], *shown[:1], *nearest[:3], *places[:2], *own[:3]]
    first += _in_turn([evidence[:6], changes[:4]])
    rest = [
        *sorted(evidence)[:4],
        *_in_turn([evidence, own, changes, places, finding.related[:20]]),
    ]
    rest += nearest[:20]
    return list(dict.fromkeys(first + rest))


def _is_library_frame(output: Output, index: int) -> bool:
    """Python prints a frame's source under it, indented further."""
    source_lines = takewhile(
        lambda at: output.lines[at].startswith("    "), range(index, 0, -1)[:6]
    )
    frame = output[index - sum(1 for _ in source_lines)]
    in_python = frame.startswith('File "')
    return bool(_LIBRARY_FRAME.match(frame if in_python else output[index]))


def _varied(causes: list[Finding]) -> list[Finding]:
    """One of each sort first, so that fifty tests that fail alike do not crowd out another."""
    sorts: dict[tuple[bool, str], list[Finding]] = {}
    for cause in causes:
        sort = ("::" in (cause.test or ""), (cause.message or "")[:30])
        sorts.setdefault(sort, []).append(cause)
    return [
        cause for row in zip_longest(*islice(sorts.values(), MAX_LINES)) for cause in row if cause
    ]


def _in_turn(groups: Iterable[Iterable[int]]) -> Iterator[int]:
    return (index for row in zip_longest(*groups) for index in row if index is not None)


def _in_log(output: Output, indexes: Iterable[int]) -> Iterator[int]:
    return (output.step.start + index for index in indexes)


def _pick(
    output: Output, wanted: Iterable[int], telling: int
) -> tuple[tuple[str, ...], int | None]:
    """The first different lines of those wanted, in the log's order."""
    chosen: dict[str, int] = {}
    for index in wanted:
        if line := printable(output.log.lines[index].expandtabs(4))[:_WIDTH].rstrip():
            chosen.setdefault(line, index)
        if len(chosen) == MAX_LINES:
            break
    lines = sorted(chosen, key=chosen.__getitem__)
    marked = output.step.start + telling
    return tuple(lines), next((at for at, line in enumerate(lines) if chosen[line] == marked), None)
