"""Compilers that print `file:line: error`, linkers, CMake, CTest, GoogleTest and Bazel."""

from collections.abc import Iterator

from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule, command, summary

# GCC, Clang, MSVC, nvcc, javac, mypy, Pyright, tsc and the C# compiler.
_DIAGNOSTIC = (
    r"(?:[0-9]++>|Error: |npm (?:error|ERR!) )?"
    r"(?P<file>(?:[A-Za-z]:)?(?:[^\s:(]++| (?=[\w(])|\((?![0-9])){1,20}+)"
    r"(?::[0-9]++(?::[0-9]++)?|\([0-9,]++\)) ?(?::| -) "
    r"(?P<message>(?:fatal |catastrophic )?error\b.*)"
)
_NEXT = r"\[ *[0-9]+(?:/[0-9]+|%)\] |g?make|ninja: |FAILED: |Found [0-9]|[0-9]+ errors?\b|$"


def googletest(output: Output) -> Iterator[Finding]:
    failed = output.find("FAIL", r"(?:[0-9]+: )?\[  FAILED  \] ([\w/]+\.[\w/]+)")
    if not failed:
        return
    runs = output.sections("[ RUN      ]", r".*\] (\S+)", 5000, r".*\[ +(?:OK|FAILED) +\]")
    blocks = {match[1]: block for match, block in runs}
    for index, match in failed:
        block = blocks.get(match[1], range(0))
        place = output.first(r".*: (?:Failure$|error: )", block)
        reason = place and output.reason(r"(?!.*: Failure$)", range(place[0], block.stop))
        headline = f"[  FAILED  ] {match[1]}" + (f" - {reason}" if reason else "")
        line = place[0] if place else index
        yield Finding(line, headline, Rank.TEST, block, test=match[1], related=[index])


def catch2(output: Output) -> Iterator[Finding]:
    """Catch2 and doctest name the test case in a heading above its failed assertions."""
    for clue in ("FAIL", "ERROR"):
        failed = r"\S+[:(][0-9]+\)?: (?:FAILED:|(?:FATAL )?ERROR: (?:CHECK|REQUIRE))"
        for _, block in output.sections(clue, failed, 8, r"[-=]{20}"):
            yield Finding(
                block.start,
                output.sentence(block.start),
                Rank.ERROR,
                output.block(block.start - 6, block.stop),
            )


def test_programs(output: Output) -> Iterator[Finding]:
    """CTest and Bazel name whole programs, which says less than the cases that failed in them."""
    rank = Rank.SUMMARY if output.find("FAIL", r"(?:[0-9]+: )?\[  FAILED  \]") else Rank.TEST
    result = r"[0-9]+/[0-9]+ Test +#[0-9]+: (\S+) \.*+ *(?:\*\*\*|Subprocess aborted)"
    blocks = {m[1]: block for m, block in output.sections(" Test ", result, 5000, r"Start +[0-9]")}
    listed = r"[0-9]+ - (.+) \((?!Disabled|Skipped)[\w ]+\)"
    for _, block in output.sections("FAIL", "The following tests FAILED:", 500):
        for index in block[1:]:
            if not (found := output.first(listed, [index])):
                break
            test = found[1][1]
            rerun = command("ctest --output-on-failure -R {name}", name=f"^{test}$")
            own = blocks.get(test, range(0))
            yield Finding(index, output[index], rank, own, test=test, command=rerun)
    printed = output.sections(" for ", r"=+ Test output for (\S+?):?(?: |$)", 2000, r"={70,}$")
    blocks = {match[1]: block for match, block in printed}
    for index, match in output.find(" in ", r"(@*[\w+~.-]*//\S+) +(?:FAILED|TIMEOUT) in "):
        rerun = command("bazel test {target}", target=match[1])
        block = blocks.get(match[1]) or output.block(index, index + 2)
        yield Finding(index, match.string, rank, block, test=match[1], command=rerun)


def cmake(output: Output) -> Iterator[Finding]:
    for match, block in output.sections("CMake Error", "CMake Error", 15, "-- "):
        said = output[block.start + 1] if match.string.endswith(":") else ""
        yield Finding(block.start, f"{match.string} {said}", Rank.FATAL, block)


READERS: list[Reader] = [
    googletest,
    catch2,
    test_programs,
    cmake,
    Rule(Rank.DIAGNOSTIC, "error", _DIAGNOSTIC, before=1, after=12, until=_NEXT),
    Rule(
        Rank.FATAL,
        "undefined ",
        r".*?(?P<message>undefined reference to .*|(?<=error: )undefined symbol.*)",
        before=2,
        after=4,
    ),
    Rule(Rank.FATAL, "multiple definition of", "", before=1, after=2),
    Rule(Rank.FATAL, "Undefined symbols for", "Undefined", after=40, reason='"', items='"'),
    Rule(
        Rank.FATAL,
        "error",
        r".*? (?:fatal )?error (?:LNK|MSB|NU|NETSDK)[0-9]{4}",
        before=1,
        after=2,
    ),
    Rule(Rank.FATAL, "ld: ", r"\S*ld: (?:cannot find|library not found|error: )"),
    Rule(
        Rank.FATAL,
        "error",
        r"\S+: fatal error: |ninja: error: |configure: error: ",
        before=3,
        after=2,
    ),
    Rule(Rank.FATAL, "ERROR", r"\S*meson\.build:[0-9:]+ ERROR: "),
    Rule(Rank.FATAL, " fatal ", r"(?:nvcc|ptxas|nvlink) fatal +: ", before=2, after=2),
    Rule(Rank.ERROR, "error", r"(?:sccache: error: |error: failed to execute compile)", after=4),
    Rule(
        Rank.ERROR,
        "error",
        r"(?:\S*/)?(?:clang|gcc|g\+\+|c\+\+|cc|nvcc)\S* ?:? error ?:? ",
        before=3,
        after=2,
    ),
    Rule(Rank.FATAL, "*** No rule to make", ""),
    Rule(Rank.ERROR, "ERROR", r"ERROR: \S+(?:BUILD|\.bazel|\.bzl|WORKSPACE):[0-9]+:", after=5),
    Rule(Rank.WRAPPER, "FAIL", r"FAILED: (?:\[code=[0-9]+\] )?\S+\.\w+\b", after=8, until=_NEXT),
    Rule(Rank.WRAPPER, "FAIL", r"\S*//\S+ +FAILED TO BUILD"),
    summary("*** ", r"g?make(?:\[[0-9]+\])?: \*\*\* \["),
    summary("ninja: build stopped", "ninja"),
    summary(" failed", r"[0-9]+% tests passed, "),
    summary(" out of ", r"Executed [0-9]+ out of "),
]
