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
    failed = [*output.sections("FAIL", _FAILED, len(output), _BOUNDARY)]
    if not failed:
        return
    parents = {match["test"].rpartition("/")[0] for match, _ in failed}
    packages = output.find("FAIL", r"FAIL\s+(\S+)\s+[0-9.]+s")
    paths = {match[1].rpartition("/")[2]: match[1] for _, match in packages}
    named = {match["test"]: match["package"] for match, _ in failed if match["package"]}
    # With -v, what a test logs comes before its result, in parts if it runs beside others.
    logged: dict[str, list[range]] = {}
    opening = r"=== (?:RUN|CONT|NAME) +(\S+)"
    for match, part in output.sections("=== ", opening, len(output), _BOUNDARY):
        logged.setdefault(match[1], []).append(part)
    for match, own in failed:
        if (test := match["test"]) in parents:
            continue
        parts = [*logged.pop(test, []), own]
        reason = _reason(output, [index for part in parts for index in part])
        block = next((part for part in parts if reason in part), own)
        at = bisect_left(packages, own.start, key=lambda found: found[0])
        package = packages[at][1][1] if at < len(packages) else "./..."
        if match["package"]:
            package = paths.get(match["package"].rpartition("/")[2], "./...")
        # gotestsum names a package from the module's root, so only the last part is always alike.
        scope = (match["package"] or named.get(test) or package).rpartition("/")[2].strip(".")
        pattern = "/".join(f"^{re.escape(part)}$" for part in test.split("/"))
        yield Finding(
            reason or own.start,
            f"--- FAIL: {test}" + (f" - {output.sentence(reason)}" if reason else ""),
            Rank.TEST,
            block,
            test=test,
            scope=scope,
            command=command("go test {package} -run {pattern}", package=package, pattern=pattern),
            related=[own.start],
        )


def _reason(output: Output, lines: list[int]) -> int | None:
    """Go prints a test's failures and its log alike, so the wording has to tell them apart."""
    found = (
        output.first(r"Error:\s+\S|panic: |WARNING: DATA RACE", lines)
        or output.first(r"\S+_test\.go:[0-9]+: .*(?i:\bwant|\bgot\b|expected)", lines)
        or output.first(r"\S+\.go:[0-9]+: \S", reversed(lines))
    )
    return found[0] if found else None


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
    Rule(  # golangci-lint gives no column for a whole line
        Rank.DIAGNOSTIC,
        ".go:",
        r"(?P<file>[\w./\\-]+(?<!_test)\.go):[0-9]++: "
        r"(?P<message>.+ \((?:go\w+|gci|lll|dupl|funlen)\))$",
        after=3,
    ),
    unbuilt_packages,
    Rule(
        Rank.TEST, "FAIL", r"\[FAIL\] (?P<test>.*\[(?:It|\w+(?:Each|Suite|All))\].*)", after=1
    ),  # Ginkgo
    Rule(Rank.HINT, "FAIL", r"\[FAILED\] (?!in \[)", before=3, after=12),
    Rule(
        Rank.FATAL,
        "panic: ",
        "panic: test timed out",
        after=20,
        reason="Test",
        kind=Kind.TIMEOUT,
        generic=True,
    ),
    Rule(Rank.FATAL, "panic: ", r"panic: (?!test timed out)", after=20),
    Rule(Rank.FATAL, "error", r"fatal error: (?:all goroutines|concurrent map)", after=20),
    Rule(Rank.FATAL, "DATA RACE", r"WARNING: DATA RACE", after=25, generic=True),
    Rule(
        Rank.ERROR,
        "go: ",
        r"go: (?!download|finding|found|added|upgraded|downgraded|removed|extracting|warning)",
        after=3,
    ),
    summary("FAIL", r"FAIL\s+\S+\s+[0-9.]+s"),
    summary("FAIL", r"FAIL! -- "),
    summary(" in ", r"DONE [0-9]+ .*(?:failure|error)"),
]
