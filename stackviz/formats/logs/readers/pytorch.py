"""PyTorch's test runner, benchmarks and the checks in its CI scripts."""

from collections.abc import Iterator

from stackviz.formats.logs.readers.python import NODE_ID
from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule, command, summary
from stackviz.formats.logs.results import Kind

FAILED_FILE = r"(?:RuntimeError: )?(?P<name>\S++)(?: [0-9]++/[0-9]++)? failed!"


def retried_with_success(output: Output) -> Iterator[range]:
    """The runner tries a failed test again in a new process, and goes on if it passes there."""
    bounds = [
        *output.find("PRINTING LOG FILE", ""),
        *output.find("FAIL", "FAILED CONSISTENTLY"),
        *output.find("Test succeeded in new process", ""),
    ]
    start = 0
    for index, match in sorted(bounds, key=lambda bound: bound[0]):
        if match.string.startswith("Test succeeded"):
            yield range(start, index)
        start = index + 1


def printed_files(output: Output) -> Iterator[range]:
    """The log of each test file that failed, which the runner prints whole."""
    failed = {match["name"] for _, match in output.find(" failed!", FAILED_FILE)}
    opening = r"PRINTING LOG FILE of (\S++)"
    for match, block in output.sections("PRINTING LOG FILE", opening, len(output), "FINISHED PR"):
        if match[1] in failed:
            yield block


def consistent_failures(output: Output) -> Iterator[Finding]:
    """These name a test even when it crashed or hung, and pytest had no chance to."""
    for index, match in output.find("FAIL", rf"FAILED CONSISTENTLY: ({NODE_ID})"):
        yield _consistent(output, index, match[1])
    for index, match in output.find("failed consistently", r"The following .*?: \[(.*)"):
        for test in match[1].split("'")[1:-1:2]:
            yield _consistent(output, index, test)


def _consistent(output: Output, index: int, test: str) -> Finding:
    rerun = command("python -m pytest {test}", test=test)
    block = output.block(index - 25, index + 1)
    return Finding(index, output[index], Rank.TEST, block, test=test, command=rerun)


READERS: list[Reader] = [
    consistent_failures,
    Rule(Rank.DECISIVE, "[no-ci]", r"(?:Error: )?CI is disabled by the ", kind=Kind.DEFERRED),
    Rule(
        Rank.DECISIVE,
        "ghstack entries",
        r"(?:\w+: )?(?:PR #[0-9]+ )?sits on top of \S+ ghstack entries",
        kind=Kind.DEFERRED,
    ),
    Rule(Rank.TEST, "FAIL", r"(?P<test>[\w./-]++) {2,}FAIL: +(?:accuracy|graph_breaks)="),
    Rule(Rank.TEST, "IMPROVED:", r"(?P<test>[\w./-]++) +IMPROVED: +(?:accuracy|graph_breaks)="),
    Rule(Rank.TEST, ": benchmark (", r"(?:REGRESSION|WIN): benchmark (?P<test>\(.*?\)) failed"),
    Rule(Rank.HINT, ": benchmark (", r"MISSING REGRESSION TEST"),
    Rule(Rank.ERROR, "FAIL", r"(?:cuda|cpu|xpu|mps) +(?:eval|train) +\S+ +FAIL"),
    Rule(Rank.FATAL, " models ", r"(?:Error|Improvement):? [0-9]+ models? ", after=3, reason=r"\S"),
    Rule(
        Rank.FATAL,
        "Function ",
        r"Function [\w.]+: (?:function deleted|.* (?:was|now|changed) )",
    ),  # the check of backward compatibility
    Rule(Rank.FATAL, "undocumented objects", r"undocumented objects found", after=20, generic=True),
    Rule(
        Rank.FATAL,
        "checkout dirty",
        r"Build left local git ",
        after=12,
        until=r"\+ exit",
        items=r"[MADR?]{1,2} +\S",
    ),
    Rule(
        Rank.FATAL,
        "backward incompatible",
        r".*?(?P<headline>The PR is introducing backward incomp.*)",
        after=12,
        reason=r"\w+::",
        items=r"\w+::",
    ),
    Rule(
        Rank.FATAL,
        "Command took >",
        r".*?Command took >",
        before=8,
        kind=Kind.TIMEOUT,
        generic=True,
    ),
    Rule(Rank.FATAL, "Your PR is ", r"Your PR is [0-9]+ LOC", after=4),
    Rule(Rank.FATAL, "This PR needs a ", r"\W*This PR needs a .*label", after=6),
    Rule(Rank.WRAPPER, " failed!", FAILED_FILE),
    summary("Got exit code ", r"Got exit code -?[1-9]"),
]
