"""Gradle, Maven, javac, kotlinc and sbt."""

import re
from collections.abc import Iterator

from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule, command, summary

_THROWN = r"(?:\w++\.)++\w*(?:Error|Exception|Failure)\b"


def surefire(output: Output) -> Iterator[Finding]:
    """Surefire 3 prints `Class.method`, and Surefire 2 `method(Class)`."""
    title = r"(?:\[ERROR\] +)?([\w.$]++)(?:\(([\w.$]+\.[\w$]+)\))?\S*+ .*<<< (?:FAILURE|ERROR)!"
    lists = output.sections("Flakes:", r"\[WARNING\] Flakes:", 200, r"\S+ Tests run:")
    flaky = {output[index].removeprefix("[WARNING] ") for _, block in lists for index in block}
    for match, block in output.sections("<<< ", title, 1000, r"\[(?:INFO|ERROR)\]"):
        if match[1] != "Tests" and match[1] not in flaky:
            owner, _, method = match[1].rpartition(".")
            owner = match[2] or owner
            test = f"{owner}.{method}".lstrip(".")
            reason = output.first(r"\S", block[1:])
            root = output.first("Caused by: ", reversed(block))
            said = [found for found in (reason, root) if found]
            yield Finding(
                reason[0] if reason else block.start,
                " - ".join([test, *(found[1].string for found in said)]),
                Rank.TEST,
                block,
                test=test,
                command=command("mvn test -Dtest={name}", name=f"{owner}#{method}".lstrip("#")),
                related=[block.start, *(found[0] for found in said)],
            )


def gradle_failure(output: Output) -> Iterator[Finding]:
    for _, block in output.sections("* What went wrong:", r"\*", 20, r"\* Try:"):
        if len(block) < 2:
            continue
        # The causes are nested under the task, the deepest last.
        deepest = [index for index in block[2:] if output[index].startswith("> ")][-1:]
        said = " ".join(output.sentence(index) for index in [block[1], *deepest])
        # That a task failed is no reason, unless the lines under it give one.
        is_vague = re.search(r"[Ss]ee (?:the|log)|non-zero exit|A failure occurred|'\.$", said)
        rank = Rank.WRAPPER if is_vague else Rank.FATAL
        yield Finding(block[1], said, rank, block, related=deepest)


READERS: list[Reader] = [
    surefire,
    gradle_failure,
    Rule(
        Rank.TEST,
        "FAIL",
        r"(?:Gradle Test .*? [0-9]+ > )?"
        r"(?P<test>(?:(?P<owner>[\w.$]++)|\w[^>]*?) > .+) FAILED$",
        after=300,
        until="$",
        reason=_THROWN,
        command="./gradlew test --tests {owner}",
    ),
    Rule(Rank.TEST, "FAIL", r"(?:\[info\] )?- (?P<test>.+) \*\*\* FAILED \*\*\*", after=6),
    Rule(
        Rank.DIAGNOSTIC,
        "ERROR",
        r"(?:\[ant:\w+\] )?\[ERROR\] (?P<file>\S+\.(?:java|kt|scala)):"
        r"[\[ (]*[0-9][0-9,: ]*[\])]? ?(?P<message>.+)",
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
        "Failed to ",
        r"(?:\[ERROR\]|Error:) +Failed to execute goal (?!.*Compilation failure)",
        after=6,
    ),
    Rule(Rank.ERROR, "Exception", r"Exception in thread ", after=10),
    summary("FAIL", r"> Task \S+ FAILED|BUILD FAILED|\[INFO\] BUILD FAILURE"),
    summary("ERROR", r"\[ERROR\] (?:Tests run: |Failed to execute goal)"),
    summary("ERROR", r"\[ERROR\] (?:Failures|Errors): *$", after=4),
    summary(" failed", r"[0-9]+ tests completed, "),
]
