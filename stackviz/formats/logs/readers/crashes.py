"""Signals, sanitizers, failed assertions and lack of memory."""

from stackviz.formats.logs.reading import Rank, Reader, Rule
from stackviz.formats.logs.results import Kind


def _crash(clue: str, pattern: str, after: int = 3) -> Rule:
    """That a process died says nothing about why."""
    return Rule(Rank.FATAL, clue, pattern, before=8, after=after, generic=True)


READERS: list[Reader] = [
    Rule(Rank.FATAL, "Sanitizer: ", r"SUMMARY: \w+Sanitizer: ", before=5),
    Rule(Rank.ERROR, "Sanitizer: ", r"(?:==[0-9]+== ?)?(?:ERROR|WARNING): \w+Sanitizer", after=20),
    Rule(Rank.FATAL, "error", r"\S+:[0-9]+:[0-9]+: runtime error: ", after=10),
    Rule(Rank.FATAL, "terminate called ", "terminate", before=3, after=8, reason=r"what\(\)"),
    Rule(Rank.FATAL, "Assertion `", r".*?Assertion `.*failed", before=3, after=3),
    Rule(Rank.FATAL, "ERROR", r"FATAL ERROR: .*out of memory", after=3, generic=True),
    Rule(Rank.FATAL, "+ Timeout +", r"\+", before=3, after=25, kind=Kind.TIMEOUT, generic=True),
    _crash("Fatal Python error", r"(?:\S++ ){0,2}?[.FEsx]*Fatal Python error", after=15),
    _crash("Windows fatal exception", "", after=15),
    _crash("Segmentation fault", r"(?:.*: line [0-9]+: +[0-9]+ )?Segmentation fault"),
    _crash("(core dumped)", r"(?!\+)"),
    _crash("Killed", r"(?:.*: line [0-9]+: +[0-9]+ )?Killed(?:$|:? )"),
]
