"""pytest, unittest and Python's tracebacks."""

import re
from collections.abc import Iterator

from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule, command, summary

NODE_ID = r"[\w./\\-]++::[\w:.-]++(?:\[.*?\](?= |$))?"
_EXCEPTION = (
    r"(?:\w++\.)*+(?=[A-Z])\w*(?:Error|Exception|Expired|Failure|Failed|Unsupported|NotFound)"
    r"(?: \[\w++\])?(?:: .*|:?$)"
)
_SUMMARY_LINE = (
    rf"(?:SUB)?(?:FAILED|ERROR)(?:\(.*?\))? (?:\[[0-9.]++s\] )?(?P<test>{NODE_ID}|\S+\.py(?= - |$))"
    r"(?: - (?P<error>.*))?"
)
_PROGRESS_LINES = (
    rf"(?P<test>{NODE_ID}) (?:<- \S++ )?(?:FAILED|ERROR)\b",
    rf"\[gw[0-9]++\] (?:\[ *+[0-9]++%\] )?(?:FAILED|ERROR) (?P<test>{NODE_ID})",
)
_AFTER_A_MESSAGE = r"FAILED|ERROR|[=!#_]{2}|\S+::|\[gw"
_TITLE = r"_++ (?:ERROR (?:collecting|at \w+ of) |\[doctest\] )?(?P<name>[^_ ].*?) _++$"


def pytest(output: Output) -> Iterator[Finding]:
    """The short summary names the failures. A log cut short has only sections or progress lines."""
    sections = _sections(output)
    listed = [*output.find("FAIL", _SUMMARY_LINE), *output.find("ERROR", _SUMMARY_LINE)]
    progress = [
        found
        for clue in ("FAIL", "ERROR")
        for pattern in _PROGRESS_LINES
        for found in output.find(clue, pattern)
    ]
    named = set()
    for index, match in listed:
        named.add(title := _title(match["test"]))
        block = sections.get(title)
        yield _failed_test(output, index, match["test"], block, match["test"], match["error"])
    for index, match in progress:
        if (title := _title(match["test"])) not in named:
            named.add(title)
            block = sections.get(title)
            yield _failed_test(output, index, match["test"], block, title if block else None)
    for title, block in sections.items():
        if not listed and title not in named and _error_line(output, block):
            yield _failed_test(output, block.start, title, block)


def _sections(output: Output) -> dict[str, range]:
    """The report of each failed test, by its title. Attempts that were run again are left out."""
    reruns = [part for _, part in output.sections("= RERUNS =", "=", len(output), "=+ .* =+$")]
    retried = {index for part in reruns for index in part}
    return {
        match["name"]: block
        for match, block in output.sections("_ ", _TITLE, 2000, r"={3,} .* =+$|##\[")
        if block.start not in retried
    }


def _title(test: str) -> str:
    name, bracket, parameters = (test.partition("::")[2] or test).partition("[")
    return name.replace("::", ".") + bracket + parameters


def _error_line(output: Output, block: range) -> int | None:
    report = output.block(block.start, block.stop, r"-+ Captured ")
    marked = [index for index in report if output[index].startswith("E  ")]
    found = (
        output.first(rf"E +(?:{_EXCEPTION}|assert |\w+Warning: )", reversed(marked))
        or output.first("E", marked)
        or output.first(rf"(?!.* and exception:$){_EXCEPTION}", report)  # not a worker's parent
        or output.first(r"worker '\w+' crashed", report)
        or output.first(r"\S+:[0-9]+: \w+$", reversed(report))
    )
    return found[0] if found else None


def _failed_test(
    output: Output,
    index: int,
    test: str,
    block: range | None,
    name: str | None = None,
    error: str | None = None,
) -> Finding:
    line = _error_line(output, block) if block else None
    if line is not None and (
        not error or error.endswith(("...", "exception:")) or " " not in error
    ):
        error = re.sub(r"^E +", "", output[line])  # the summary is cut to the terminal's width
    is_path = "::" in test or test.endswith(".py")
    return Finding(
        index if line is None else line,
        " - ".join(filter(None, [name or test, error])),
        Rank.TEST,
        block or output.block(index, index + 15, _AFTER_A_MESSAGE),
        test=test,
        file=test if test.endswith(".py") else None,
        message=error,
        command=command("python -m pytest {test}", test=test) if is_path else None,
        related=[index],
    )


def unittest(output: Output) -> Iterator[Finding]:
    title = r"(?:FAIL|ERROR)(?: \[[0-9.]++s\])?: (?P<name>\w++) \((?P<place>[\w.]++)\)"
    for clue in ("FAIL", "ERROR"):
        for match, block in output.sections(clue, title, 500, r"={20,}$|Ran [0-9]+ tests? in"):
            error = output.first(_EXCEPTION, reversed(block))
            finding = unittest_failure(match["name"], match["place"])
            finding.line = error[0] if error else block.start
            finding.headline = match[0] + (f" - {error[1].string}" if error else "")
            finding.block, finding.related = block, [block.start]
            yield finding


def unittest_failure(name: str, place: str) -> Finding:
    place = place.removesuffix(f".{name}")  # Python 3.11 added the name
    test = f"{name} ({place})"
    rerun = command("python -m unittest {test}", test=f"{place}.{name}")
    importable = not place.startswith(("__main__", "unittest.loader"))
    return Finding(0, test, Rank.TEST, test=test, command=rerun if importable else None)


def tracebacks(output: Output) -> Iterator[Finding]:
    """Exceptions of any class after a traceback, and those of the usual names anywhere."""
    raised = r"(?:\w++\.)*+[A-Z]\w*[a-z]\w*+(?:: .*|$)"
    seen = set()
    for _, block in output.sections("Traceback (most", r"Traceback \(most", 400):
        frames = (i for i in block[2:] if 'File "' in output[i - 1] + output[i - 2] + output[i - 3])
        if end := output.first(raised, frames):
            seen.add(end[0])
            yield _exception(output, block.start, end[0])
    for clue in ("Error", "Exception"):
        for index, _ in output.find(
            clue, rf"(?:E +|Uncaught |Caused by: |INTERNALERROR> )?{_EXCEPTION}"
        ):
            if index not in seen:
                yield _exception(output, index - 6, index)


def _exception(output: Output, start: int, index: int) -> Finding:
    headline = re.sub(r"^E +|(?<=: )E {2,}", "", output.sentence(index))
    return Finding(index, headline, Rank.ERROR, output.block(start, index + 7))


READERS: list[Reader] = [
    pytest,
    unittest,
    tracebacks,
    Rule(Rank.HINT, "!!!!", r"!+ KeyboardInterrupt", before=4, after=3),
    Rule(Rank.FATAL, "ERROR", r"ERROR: (?:file or directory )?not found: "),
    Rule(Rank.FATAL, "FAIL", r"FAIL Required test coverage of ", before=4),
    Rule(Rank.FATAL, "error", r"\S*(?:pytest|\.py): error: ", before=1, after=2),
    Rule(
        Rank.ERROR,
        "Failed ",
        r"Failed example:$",
        before=1,
        after=12,
        until=r"\*{20}",
        reason=r"\S",
    ),
    summary("FAIL", r"\S+: FAIL code "),  # tox
    summary(" in ", r"(?:=+ )?(?:[0-9]+ \w+, )*[0-9]+ (?:failed|errors?)\b.* in [0-9.]+ ?s"),
    summary("!!!!", r"!+ (?:Interrupted|stopping after)"),
    summary(" failed", r"[0-9]+ (?:tests?|re-run tests?) failed(?: again)?:$", after=2),  # CPython
    summary(" in ", r"Ran [0-9]+ tests? in "),
    summary("FAIL", r"FAILED \((?:failures|errors)="),
]
