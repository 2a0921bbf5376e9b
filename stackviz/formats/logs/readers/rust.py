"""rustc, Clippy, rustfmt, `cargo test` and nextest. Ruff prints its errors as rustc does."""

from collections.abc import Iterator

from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule, command, summary

_NEXTEST = r"(?:FAIL|SIG[A-Z]++|TIMEOUT|ABORT) \[ *+[0-9.]++s\] (?:\(.*?\) )?(\S++ (\S++))$"


def diagnostics(output: Output) -> Iterator[Finding]:
    """A message on one line, and an arrow to its place on the next."""
    for arrow, block in output.sections("--> ", r"--> ((.+?):[0-9]+:[0-9]+)$", 25, r"$"):
        line = block.start - 1
        if found := output.first(
            r"error(?:\[[\w-]+\])?: |[A-Z]+[0-9]{3,4} |(?:invalid-syntax|unformatted): ", [line]
        ):
            message = found[1].string
            headline, lines = f"{message} --> {arrow[1]}", range(line, block.stop)
            yield Finding(line, headline, Rank.DIAGNOSTIC, lines, file=arrow[2], message=message)


def tests(output: Output) -> Iterator[Finding]:
    # nextest repeats libtest's lines in each test's output, and its own in the summary.
    until = r"(?:PASS|SLOW|Summary|TRY [0-9]+ \w+) \["
    nextest = [*output.sections("s] ", _NEXTEST, 5000, until)]
    for match, block in nextest:
        rerun = command("cargo nextest run {name}", name=match[2])
        yield _failed(output, block.start, match[1], block, rerun)
    if nextest or output.find("s] ", r"Summary \["):
        return
    printed = {
        match[1]: block
        for match, block in output.sections(" stdout ----", r"---- (.+) stdout", 5000, "failures:$")
    }
    results = output.find("FAIL", r"test (.+?)(?: - should panic)? \.\.\. FAILED")
    # With --quiet, only its output names a test.
    named = {match[1]: index for index, match in results}
    if not named and output.find("FAIL", "test result: FAILED"):
        named = {test: block.start for test, block in printed.items()}
    for test, index in named.items():
        rerun = None if " " in test else command("cargo test {name}", name=test)
        yield _failed(output, index, test, printed.get(test, range(0)), rerun)


def _failed(output: Output, index: int, test: str, block: range, rerun: str | None) -> Finding:
    headline, line = output[index], index
    if panic := output.first(r"thread .* panicked at .*:$", block):
        line = min(panic[0] + 1, len(output) - 1)
        headline = f"{headline} - {output[line]}"
    return Finding(line, headline, Rank.TEST, block, test=test, command=rerun, related=[index])


READERS: list[Reader] = [
    diagnostics,
    tests,
    Rule(
        Rank.DIAGNOSTIC,
        "Diff in ",
        r"Diff in (?P<file>.+?\.rs)(?::| at line )[0-9]+:",
        after=12,
        command="cargo fmt --check",
    ),
    Rule(
        Rank.ERROR,
        " panicked at ",
        r"thread .*? (?P<headline>panicked at .*)",
        after=8,
        reason=r"(?!note:|stack backtrace)\S",
    ),
    Rule(Rank.ERROR, "error", r"error: linking with ", after=12),
    Rule(Rank.FATAL, "error", r"error\[[\w-]+\]: ", after=14),  # without a place, as cargo-deny's
    Rule(Rank.WRAPPER, "error", r"error: could not (?:compile|document) "),
    summary("FAIL", r"test result: FAILED"),
    summary("s] ", r"Summary \["),
    summary("error", r"error: (?:test|doctest) failed"),
]
