"""`go test`, gotestsum, the compiler, vet and golangci-lint."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule, command, summary
from stackviz.formats.logs.results import Kind

_FAILED = (
    r"(?:--- FAIL:|=== FAIL: (?P<package>\S++)) (?P<test>\S++)(?: \(re-run [0-9]+\))?(?: \(|$)"
)
_BOUNDARY = r"(?:---|===) [A-Z]+|(?:FAIL|ok|PASS|DONE)\b"


def tests(output: Output) -> Iterator[Finding]:
    failed = [*output.sections("FAIL", _FAILED, 200, _BOUNDARY)]
    if not failed:
        return
    parents = {match["test"].rpartition("/")[0] for match, _ in failed}
    packages = output.find("FAIL", r"FAIL\s+(\S+)\s+[0-9.]+s")
    # With -v, what a test logs comes before its result.
    logged = {
        match[1]: block
        for match, block in output.sections("=== ", r"=== (?:RUN|CONT|NAME) +(\S+)", 200, _BOUNDARY)
        if len(block) > 1
    }
    for match, own in failed:
        if (test := match["test"]) in parents:
            continue
        block = own if len(own) > 1 else logged.get(test, own)
        reason = output.first(r"Error:\s+\S|panic: ", block) or output.first(
            r"\S+\.go:[0-9]+: \S", reversed(block)
        )
        at = bisect_left(packages, own.start, key=lambda found: found[0])
        package = packages[at][1][1] if at < len(packages) else "./..."
        pattern = "/".join(f"^{re.escape(part)}$" for part in test.split("/"))
        yield Finding(
            reason[0] if reason else own.start,
            f"--- FAIL: {test}" + (f" - {reason[1].string}" if reason else ""),
            Rank.TEST,
            block,
            test=test,
            command=command("go test {package} -run {pattern}", package=package, pattern=pattern),
            related=[own.start],
        )


def unbuilt_packages(output: Output) -> Iterator[Finding]:
    """Beside failed tests such a package is one more failure. Alone, the compiler says more."""
    rank = Rank.TEST if output.find("FAIL", _FAILED) else Rank.WRAPPER
    for index, match in output.find("FAIL", r"FAIL\s+\S+ \[(?:build|setup) failed\]"):
        yield Finding(index, match.string, rank, output.block(index - 10, index + 1), generic=True)


READERS: list[Reader] = [
    tests,
    Rule(
        Rank.DIAGNOSTIC,
        ".go:",
        r"(?:vet: |Error: )?(?P<file>[\w./\\-]+\.go):[0-9]++:[0-9]++: (?P<message>.+)",
        after=3,
    ),
    unbuilt_packages,
    Rule(Rank.TEST, "FAIL", r"\[FAIL\] (?P<test>.*\[It\].*)", after=1),  # Ginkgo
    Rule(Rank.FATAL, "panic: ", "panic: test timed out", after=20, kind=Kind.TIMEOUT, generic=True),
    Rule(Rank.FATAL, "panic: ", r"panic: (?!test timed out)", after=20),
    Rule(Rank.FATAL, "DATA RACE", r"WARNING: DATA RACE", after=25, generic=True),
    Rule(Rank.ERROR, "go: ", r"go: (?!downloading|finding|found|added|upgraded|warning)", after=3),
    summary("FAIL", r"FAIL\s+\S+\s+[0-9.]+s"),
    summary(" in ", r"DONE [0-9]+ .*(?:failure|error)"),
]
