"""The test runners of Ruby, PHP, .NET, Elixir, Dart and Swift."""

from collections.abc import Iterator

from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule, command, summary


def rspec(output: Output) -> Iterator[Finding]:
    """The list at the end names the failed examples, whose numbered reports come before it."""
    if not (listed := output.find("rspec ", r"rspec '?(\./[^\s']+)'? # (.+)")):
        return
    reports = {
        m[1]: block for m, block in output.sections(") ", r"[0-9]+\) (.+)", 80, "Finished in")
    }
    for index, match in listed:
        block = reports.get(match[2], range(0))
        reason = output.first("Failure/Error:", block)
        yield Finding(
            reason[0] if reason else index,
            match.string + (f" - {output.sentence(reason[0])}" if reason else ""),
            Rank.TEST,
            block,
            test=match[2],
            command=command("bundle exec rspec {place}", place=match[1]),
            related=[index],
        )


def phpunit(output: Output) -> Iterator[Finding]:
    """Risky and skipped tests are listed in the same form, under headings of their own."""
    headings = output.sections("There w", r"There (?:was|were) [0-9]+ (\w+)", len(output))
    failed = {
        i for match, block in headings if match[1].startswith(("fail", "error")) for i in block
    }
    if failed:
        title = r"[0-9]+\) (?P<test>[\w\\]++::\w.*)"
        reports = Rule(
            Rank.TEST, "::", title, after=60, until="FAILURES!|ERRORS!|--$", reason=r"\S"
        )
        yield from (finding for finding in reports(output) if finding.line in failed)


READERS: list[Reader] = [
    rspec,
    Rule(
        Rank.ERROR, ":in ", r"\S+:[0-9]+:in .*?: (?P<message>.+ \([A-Z][\w:]+\))$", after=4
    ),  # Ruby
    Rule(Rank.ERROR, "error", r"(?:PHP )?(?:Fatal|Parse) error: .* in \S+\.php", after=6),
    Rule(Rank.HINT, "Failure/Error:", r"Failure/Error:", before=1, after=8),
    Rule(  # Minitest
        Rank.TEST,
        "#test_",
        r"(?P<test>[\w:]++#test_.+?)(?: \[\S+\])?:$",
        after=8,
        until="$",
        reason=r"\S",
    ),
    phpunit,
    Rule(
        Rank.TEST,
        "Failed ",
        r"Failed (?P<test>(?P<name>[\w.+]++)(?: ?\(.*\))?) \[[<0-9. a-z]+[sm]\]$",
        after=25,
        until=r"(?:Passed|Skipped|Failed!) ",
        reason=r"(?!Error Message:)\S",
        command="dotnet test --filter {name}",
    ),
    Rule(Rank.HINT, "FAIL", r"(?:\[xUnit.net [0-9:.]+\] +)?\S.* \[FAIL\]$", after=6),
    Rule(
        Rank.TEST, "FAIL", r"FAILED +(?P<test>Tests\\\S+ > .+?)(?:  +\w+)?$", after=20, reason=r"\S"
    ),  # Pest
    Rule(
        Rank.TEST,
        " [E]",
        r"[0-9:]+ \+[0-9]+[ ~0-9]* -[0-9]+: (?P<test>.+) \[E\]$",
        after=12,
        reason=r"\S",
    ),  # Dart
    Rule(Rank.TEST, ") test ", r"[0-9]+\) (?P<test>test .+ \([\w.]+\))$", after=15),  # ExUnit
    Rule(Rank.TEST, "Test Case '", r"Test Case '(?P<test>.+)' failed", before=4),  # XCTest
    summary(" failure", r"[0-9]+ (?:examples?|tests?|runs), .*[0-9]+ failures?"),
    summary("Failed!", r"Failed! +- Failed: "),
    summary("Assertions: ", r"Tests: [0-9]+, Assertions: "),
]
