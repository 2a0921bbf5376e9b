"""Signals, sanitizers, failed assertions and lack of memory."""

from collections.abc import Iterator

from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule
from stackviz.formats.logs.results import Kind


def _crash(clue: str, pattern: str, after: int = 3) -> Rule:
    """That a process died says nothing about why."""
    return Rule(Rank.FATAL, clue, pattern, before=8, after=after, generic=True)


def interpreter_crashes(output: Output) -> Iterator[Finding]:
    """Python dumps the stack of every thread. Only the current one shows which test was running."""
    dumps = [
        *output.sections("Fatal Python error", r"(?:\S++ ){0,4}?[.FEsx]*Fatal Python error", 300),
        *output.sections("Windows fatal exception", "", 300),
    ]
    for match, dump in dumps:
        current = output.first("Current thread", dump)
        frames = range(current[0], dump.stop) if current else dump
        test = output.first(r'File ".*?([^/\\]+)", line ([0-9]+) in (test\w*)$', frames)
        place = " in {2} ({0}:{1})".format(*test[1].groups()) if test else ""
        yield Finding(
            dump.start,
            match.string + place,
            Rank.FATAL,
            output.block(dump.start - 8, dump.start + 3),
            generic=True,
            related=[*([test[0]] if test else []), *frames[1:10]],
        )


READERS: list[Reader] = [
    interpreter_crashes,
    Rule(Rank.FATAL, "Sanitizer: ", r"SUMMARY: \w+Sanitizer: ", before=5),
    Rule(Rank.ERROR, "Sanitizer: ", r"(?:==[0-9]+== ?)?(?:ERROR|WARNING): \w+Sanitizer", after=20),
    Rule(Rank.FATAL, "error", r"\S+:[0-9]+:[0-9]+: runtime error: ", after=10),
    Rule(
        Rank.FATAL,
        "terminate called ",
        r".*?(?P<headline>terminate called .*)",
        before=3,
        after=8,
        reason=r"what\(\)",
    ),
    Rule(Rank.FATAL, "Assertion `", r".*?(?P<message>Assertion `.*failed)", before=3, after=3),
    Rule(Rank.FATAL, "ERROR", r"FATAL ERROR: .*out of memory", after=3, generic=True),
    Rule(Rank.FATAL, "+ Timeout +", r"\+", before=3, after=25, kind=Kind.TIMEOUT, generic=True),
    _crash("Memory access fault by GPU", ""),
    _crash("error", r"# A fatal error has been detected by the Java", after=10),
    _crash("Segmentation fault", r"(?:.*: line [0-9]+: +[0-9]+ )?Segmentation fault"),
    _crash("(core dumped)", r"(?!\+)"),
    _crash("Killed", r"(?:.*: line [0-9]+: +[0-9]+ )?Killed(?:$|:? )"),
]
