"""Gradle, Maven, javac, kotlinc and sbt."""

from collections.abc import Iterator

from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule, command, summary

_THROWN = r"(?:\w++\.)++\w*(?:Error|Exception|Failure)\b"


def surefire(output: Output) -> Iterator[Finding]:
    """Surefire 3 prints `Class.method`, and Surefire 2 `method(Class)`."""
    title = r"(?:\[ERROR\] +)?([\w.$]++)(?:\(([\w.$]+\.[\w$]+)\))?\S*+ .*<<< (?:FAILURE|ERROR)!"
    for match, block in output.sections("<<< ", title, 40, r"\[(?:INFO|ERROR)\]"):
        if match[1] != "Tests":
            owner, _, method = match[1].rpartition(".")
            owner = match[2] or owner
            test = f"{owner}.{method}".lstrip(".")
            reason = output.first(r"\S", block[1:])
            yield Finding(
                reason[0] if reason else block.start,
                f"{test} - {reason[1].string}" if reason else test,
                Rank.TEST,
                block,
                test=test,
                command=command("mvn test -Dtest={name}", name=f"{owner}#{method}".lstrip("#")),
                related=[block.start],
            )


def gradle_failure(output: Output) -> Iterator[Finding]:
    for _, block in output.sections("* What went wrong:", r"\*", 20, r"\* Try:"):
        said = [output[index] for index in block[1:4] if output[index]]
        if said:
            # That a task failed is no reason, unless the lines under it give one.
            vague = any(text in " ".join(said) for text in ("See the", "see the", "non-zero exit"))
            yield Finding(block[1], " ".join(said), Rank.WRAPPER if vague else Rank.FATAL, block)


READERS: list[Reader] = [
    surefire,
    gradle_failure,
    Rule(
        Rank.TEST,
        "FAIL",
        r"(?P<test>(?P<owner>[\w.$]++) > .+) FAILED$",
        after=15,
        until="$",
        reason=_THROWN,
        command="./gradlew test --tests {owner}",
    ),
    Rule(Rank.TEST, "FAIL", r"(?:\[info\] )?- (?P<test>.+) \*\*\* FAILED \*\*\*", after=6),
    Rule(
        Rank.DIAGNOSTIC,
        "ERROR",
        r"\[ERROR\] (?P<file>\S+\.(?:java|kt|scala)):[\[ (]*[0-9][0-9,: ]*[\])]? ?(?P<message>.+)",
        after=4,
    ),
    Rule(
        Rank.DIAGNOSTIC,
        "e: file:",
        r"e: file://(?P<file>\S+?):[0-9]+:[0-9]+ (?P<message>.+)",
    ),
    Rule(
        Rank.DIAGNOSTIC,
        "error",
        r"\[error\] (?P<file>\S+\.(?:scala|java)):[0-9:]+ (?P<message>.+)",
        after=3,
    ),
    Rule(
        Rank.ERROR,
        "ERROR",
        r"\[ERROR\] Failed to execute goal (?!.*(?:test failures|Compilation failure))",
        after=6,
    ),
    Rule(Rank.ERROR, "Exception", r"Exception in thread ", after=10),
    summary("FAIL", r"> Task \S+ FAILED|BUILD FAILED|\[INFO\] BUILD FAILURE"),
    summary("ERROR", r"\[ERROR\] (?:Tests run: |Failed to execute goal)"),
    summary("ERROR", r"\[ERROR\] (?:Failures|Errors): *$", after=3),
    summary(" failed", r"[0-9]+ tests completed, "),
]
