"""The test runners of Ruby, PHP, .NET, Elixir and Swift."""

from stackviz.formats.logs.reading import Rank, Reader, Rule, summary

READERS: list[Reader] = [
    Rule(
        Rank.TEST,
        "rspec ",
        r"rspec '?(?P<place>\./[^\s']+)'? # (?P<test>.+)",
        command="bundle exec rspec {place}",
    ),
    Rule(Rank.HINT, "Failure/Error:", r"Failure/Error:", before=1, after=8),
    Rule(  # Minitest
        Rank.TEST,
        "#test_",
        r"(?P<test>[\w:]++#test_.+?)(?: \[\S+\])?:$",
        after=8,
        until="$",
        reason=r"\S",
    ),
    Rule(  # PHPUnit
        Rank.TEST,
        "::test",
        r"[0-9]+\) (?P<test>[\w\\]++::test.+)",
        after=20,
        reason=r"\S",
    ),
    Rule(
        Rank.TEST,
        "Failed ",
        r"Failed (?P<test>(?P<name>[\w.+]++)(?:\(.*\))?) \[[<0-9. a-z]+s\]$",
        after=15,
        reason=r"(?!Error Message:)\S",
        command="dotnet test --filter {name}",
    ),
    Rule(Rank.TEST, ") test ", r"[0-9]+\) (?P<test>test .+ \([\w.]+\))$", after=15),  # ExUnit
    Rule(Rank.TEST, "Test Case '", r"Test Case '(?P<test>.+)' failed", before=4),  # XCTest
    summary(" failure", r"[0-9]+ (?:examples?|tests?|runs), .*[0-9]+ failures?"),
    summary("Failed!", r"Failed! +- Failed: "),
    summary("Assertions: ", r"Tests: [0-9]+, Assertions: "),
]
