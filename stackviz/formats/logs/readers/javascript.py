"""Jest, Vitest, Mocha, Playwright and Node's test runner; ESLint, Prettier, tsc and bundlers."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule, command, summary

_SOURCE = r"\S+\.[cm]?[jt]sx?"
_REASON = r"\w*Error\b|expect\(|thrown: |error: "


def jest(output: Output) -> Iterator[Finding]:
    files = output.find("FAIL", rf"FAIL +(?:\S+ +){{0,3}}?({_SOURCE})(?: \(|$)")
    title = r"● (?!Console$|Validation Warning|Deprecation|Cannot log after)(.+)"
    until = r"(?:PASS|FAIL) |Test Suites: |● "
    for match, block in output.sections("● ", title, 200, until):
        at = bisect_right(files, block.start, key=lambda found: found[0])
        reason = output.first(r"\S", block[1:])
        if not at and " › " not in match[1] and not output.first(r"at .*:[0-9]+", block):
            continue  # other tools print bullets too
        file = files[at - 1][1][1] if at else None
        name = match[1]
        whole_file = name == "Test suite failed to run"
        rerun = "npx jest {file}" if whole_file else "npx jest {file} -t {pattern}"
        pattern = re.sub(r"[][\\^$.*+?(){}|]", r"\\\g<0>", name.replace(" › ", " "))
        test = file if whole_file else f"{file} › {name}" if file else name
        yield Finding(
            block.start,
            " - ".join(filter(None, [test, reason and reason[1].string])) or name,
            Rank.TEST,
            block,
            generic=test is None,
            test=test,
            file=file if whole_file else None,
            message=reason[1].string if reason else None,
            command=command(rerun, file=file, pattern=pattern) if file else None,
            related=[files[at - 1][0]] if at else [],
        )


def mocha(output: Output) -> Iterator[Finding]:
    """After the count come numbered failures, whose titles run over lines up to a colon."""
    if not (counts := output.find(" failing", r"[0-9]+ failing$")):
        return
    for match, block in output.sections(") ", r"[0-9]+\) (.+)", 80):
        if block.start > counts[0][0] and (end := output.first(r".*:$", block[:8])):
            parts = [match[1], *(output[index] for index in range(block.start + 1, end[0] + 1))]
            test = " ".join(parts).removesuffix(":")
            reason = output.first(r"\S", range(end[0] + 1, block.stop))
            headline = f"{test} - {reason[1].string}" if reason else test
            yield Finding(reason[0] if reason else end[0], headline, Rank.TEST, block, test=test)


def playwright(output: Output) -> Iterator[Finding]:
    title = rf"((?:\[.*?\] › )?({_SOURCE}:[0-9]+):[0-9]+ › .*?)[ ─]*$"
    lists = output.sections(" flaky", r"[0-9]+ flaky$", 200, r"[0-9]+ \w+")
    flaky = {output[index].rstrip(" ─") for _, block in lists for index in block}
    for match, block in output.sections(" › ", rf"[0-9]+\) {title}", 80, r"Retry #|[0-9]+ failed"):
        if match[1] not in flaky:
            reason = output.first(rf"{_REASON}|Test timeout", block)
            yield Finding(
                reason[0] if reason else block.start,
                match[1] + (f" - {reason[1].string}" if reason else ""),
                Rank.TEST,
                block,
                test=re.sub(r":[0-9]+:[0-9]+ ›", " ›", match[1]),
                command=command("npx playwright test {place}", place=match[2]),
                related=[block.start],
            )


def eslint(output: Output) -> Iterator[Finding]:
    """The file is named once, above its problems."""
    problem = r"[0-9]++:[0-9]++ ++(error|warning|✖) ++(.+)"
    levels = ["error", "✖"]
    if output.find("too many warnings", "ESLint"):
        levels.append("warning")
    found = {index: match for level in levels for index, match in output.find(level, problem)}
    place, previous = 0, 0
    for index in sorted(found):
        if above := output.first(r"\S+\.\w+$", range(index - 1, previous - 1, -1)):
            place = above[0]
        previous, file = index, output[place]
        if found[index][1] in levels:
            headline, message = f"{file} {output[index]}", found[index][2]
            yield Finding(
                index, headline, Rank.DIAGNOSTIC, file=file, message=message, related=[place]
            )


READERS: list[Reader] = [
    Rule(  # Node.js's own tools/test.py
        Rank.TEST,
        "=== ",
        r"=== (?:release|debug) (?P<test>\S+) ===$",
        after=60,
        until=r"===$|\[[0-9:]+\|",
        reason=rf"{_REASON}|--- (?:TIMEOUT|CRASHED)",
    ),
    jest,
    mocha,
    playwright,
    eslint,
    Rule(  # Vitest
        Rank.TEST,
        "FAIL",
        rf"FAIL +(?:\S+ +)?(?P<test>(?P<path>{_SOURCE}) (?:> .+|\[ .+ \]))",
        after=60,
        until="⎯⎯",
        reason=_REASON,
        command="npx vitest run {path}",
    ),
    Rule(  # TAP
        Rank.TEST,
        "not ok ",
        r"not ok [0-9]+ (?:- )?(?P<test>(?!.*# (?i:todo|skip)).+?)(?: in [0-9]+ms| # time=\S+)?$",
        after=40,
        until=r"\.\.\.$|(?:not )?ok [0-9]",
        reason=r"\w*Error\b|error: [^|]",
    ),
    Rule(
        Rank.TEST, "✖ ", r"✖ (?P<test>.+) \([0-9.]+ms\)$", after=25, until="[✔ℹ▶]", reason=_REASON
    ),
    Rule(Rank.TEST, "(fail) ", r"\(fail\) (?P<test>.+?)(?: \[[0-9.]+ms\])?$", before=15),  # Bun
    Rule(
        Rank.DIAGNOSTIC,
        "[warn] ",
        r"\[warn\] (?P<file>\S+\.\w+)$",
        command="npx prettier --check {file}",
    ),
    Rule(
        Rank.DIAGNOSTIC,
        "━━━",
        r"(?P<file>\S+?\.\w+)(?::[0-9:]+)? (?P<message>lint/\S+|format|parse) ",
        after=15,
    ),
    Rule(Rank.DIAGNOSTIC, "ERROR", r"ERROR in (?P<file>\S+)", after=8, reason=r"\S"),  # webpack
    Rule(Rank.FATAL, "ERROR", r"[✘X] \[ERROR\] ", after=8),  # esbuild
    Rule(Rank.FATAL, "error", r"error TS[0-9]+: ", after=6),
    Rule(Rank.FATAL, "error", r"error during build:$", after=10, reason=r"\S"),  # Vite
    Rule(Rank.FATAL, "Type error: ", r"Type error: ", before=2, after=8),
    Rule(Rank.FATAL, "Module not found", r"Module not found: ", before=2, after=8),
    Rule(Rank.FATAL, "No tests found", "No tests found, exiting with code 1", after=8),
    Rule(Rank.FATAL, "coverage threshold", r"Jest: .*threshold"),
    summary(
        " failed", r"(?:Test Suites:|Tests:?|Test Files|Snapshots:?) +[0-9]+ failed|[0-9]+ failed$"
    ),
    summary("error", r"Vitest caught [0-9]+ unhandled"),
    summary(" failing", r"[0-9]+ failing$"),
    summary("✖ ", r"✖ [0-9]+ problems?"),
    summary("[warn] ", r"\[warn\] Code style issues"),
    summary(" fail ", r"[#ℹ] fail [1-9]"),
]
