"""What readers are made of: a step's output, the findings in it, and rules that give findings."""

import re
import shlex
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import accumulate

from stackviz.formats.logs.boilerplate import is_boilerplate
from stackviz.formats.logs.results import Kind
from stackviz.formats.logs.steps import Log, Step

# What other programs put before a tool's own line.
_RELAYED = re.compile(
    r"""(?: \s++ | \#\#\[error\]
      | \#[0-9]++\ [0-9]++\.[0-9]++\  | ^[0-9]++\.[0-9]{2,3}\ (?!\w*+$)  # BuildKit
      | \[(?:rank|default)?[0-9]++\](?::\ ?|\ )  # torchrun, concurrently
      | [\w.-]++(?<=[-_][0-9])\ ++\|\   # Compose
      | [@\w/.-]++[:\ ](?:build|test|lint|typecheck|check)(?:[:-][\w-]++)?:\   # Turborepo, pnpm
      | [\[(]?(?:\w{3}\ [0-9]{2}\ |[0-9-]{10}[T\ ])?  # a date and a time
          [0-9]{2}:[0-9]{2}:[0-9]{2}[.0-9]*+Z?[\])]?[ ]
    )*+""",
    re.VERBOSE,
)


class Rank(IntEnum):
    """How well a finding explains a failure. Those of the highest rank are the job's causes."""

    SUMMARY = 0  # shown, but never a cause
    HINT = 1  # an error that was survived, or a line that only sounds alarming
    WRAPPER = 2  # says what failed, but not why
    STOPPED = 3  # the job was cancelled or ran out of time
    ERROR = 4  # of several, the last ended the step; earlier ones may have been caught
    FATAL = 5  # of several, the first counts, and the rest follow from it
    DIAGNOSTIC = 6  # from a compiler or a linter: each file is a cause
    TEST = 7  # each test is a cause
    DECISIVE = 8  # whatever else failed, it failed because of this


@dataclass
class Finding:
    line: int
    headline: str
    rank: Rank
    block: range = range(0)  # the lines that belong to it
    kind: Kind = Kind.ERROR
    generic: bool = False
    test: str | None = None
    scope: str = ""  # the test's package, where its name is unique only there
    file: str | None = None
    message: str | None = None  # the error without its place, or what else differs between runs
    command: str | None = None  # runs it again
    related: list[int] = field(default_factory=list)  # lines to show from outside the block


class Output:
    """What one step printed. Lines are numbered from the step's start."""

    def __init__(self, log: Log, step: Step) -> None:
        self.log, self.step = log, step
        self.lines = log.lines[step.start : step.end]
        for header in step.headers:
            self.lines[header.start - step.start : header.stop - step.start] = [""] * len(header)
        self._text = _narrow("\n".join(self.lines))
        self._holding: dict[str, list[tuple[int, str]]] = {}

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: int) -> str:
        """A line as its tool wrote it, without indentation. Empty beyond either end."""
        if not 0 <= index < len(self.lines):
            return ""
        return _RELAYED.sub("", self.lines[index], 1).rstrip()

    def sentence(self, index: int) -> str:
        """A line, and if it ends with a colon, the next one too."""
        line = self[index]
        rest = self.reason(r"\S", range(index + 1, index + 3)) if line.endswith(":") else None
        return f"{line} {rest}" if rest else line

    def reason(self, pattern: str, among: Iterable[int]) -> str | None:
        """The first matching line that says more than that something failed."""
        match = re.compile(pattern).match
        lines = (self[index] for index in among)
        return next((line for line in lines if match(line) and not is_boilerplate(line)), None)

    def find(self, clue: str, pattern: str) -> list[tuple[int, re.Match[str]]]:
        """The lines that hold `clue` and whose start matches `pattern`.

        Looking for the plain text first is what makes a hundred patterns affordable.
        """
        if clue not in self._holding:
            self._holding[clue] = [(index, self[index]) for index in self._lines_with(clue)]
        if not self._holding[clue]:
            return []
        match = re.compile(pattern).match
        return [(index, found) for index, line in self._holding[clue] if (found := match(line))]

    def first(self, pattern: str, among: Iterable[int]) -> tuple[int, re.Match[str]] | None:
        match = re.compile(pattern).match
        return next(((index, found) for index in among if (found := match(self[index]))), None)

    def block(self, start: int, limit: int, until: str | None = None) -> range:
        """From `start` up to `limit`, or to the next line that matches `until`."""
        lines = range(max(start, 0), min(limit, len(self)))
        end = self.first(until, lines[1:]) if until else None
        return range(lines.start, end[0]) if end else lines

    def sections(
        self, clue: str, pattern: str, length: int, until: str | None = None
    ) -> Iterator[tuple[re.Match[str], range]]:
        """Each matching line, with the block that it opens."""
        found = self.find(clue, pattern)
        limits = [*(index for index, _ in found[1:]), len(self)]
        for (index, match), limit in zip(found, limits, strict=False):
            yield match, self.block(index, min(limit, index + length + 1), until)

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self.lines))

    def _lines_with(self, clue: str) -> Iterator[int]:
        sought = _narrow(clue)
        position = self._text.find(sought)
        while position >= 0:
            index = bisect_right(self._ends, position)
            if clue in self.lines[index]:
                yield index
            position = self._text.find(sought, self._ends[index])


def _narrow(text: str) -> bytes:
    """A byte for each character, as one emoji would otherwise slow every search of the log."""
    return text.encode("ascii", "replace")


Reader = Callable[[Output], Iterable[Finding]]


@dataclass(frozen=True)
class Rule:
    """A reader for an error that one line announces.

    The pattern may name the groups `test`, `file`, `message` and `headline` (else the whole line).
    """

    rank: Rank
    clue: str  # plain text that every matching line holds
    pattern: str
    before: int = 0  # how many lines around it belong to it
    after: int = 0
    until: str | None = None  # a line that ends the block early
    reason: str | None = None  # the first such line of the block is added to the headline
    items: str | None = None  # such lines of the block tell this error from others of its sort
    command: str | None = None  # a template for the pattern's groups
    kind: Kind = Kind.ERROR
    generic: bool = False

    def __call__(self, output: Output) -> Iterator[Finding]:
        for match, block in output.sections(self.clue, self.pattern, self.after, self.until):
            groups = match.groupdict()
            headline = groups.get("headline") or match.string
            reason = output.reason(self.reason, block[1:]) if self.reason else None
            message = groups.get("message") or (reason if "file" in groups else None)
            if self.items:
                listed = (output[index] for index in block[1:] if output.first(self.items, [index]))
                message = " ".join(dict.fromkeys([headline, reason or headline, *listed]))
            yield Finding(
                block.start,
                f"{headline} - {reason}" if reason else headline,
                self.rank,
                range(max(block.start - self.before, 0), block.stop),
                self.kind,
                self.generic,
                test=groups.get("test"),
                file=groups.get("file"),
                message=message,
                command=command(self.command, **groups) if self.command else None,
            )


def command(template: str, **values: str | None) -> str | None:
    """A shell command in which text from the log can only be an argument, and never an option."""
    used = [value for name, value in values.items() if f"{{{name}}}" in template]
    if any(not value or value.startswith("-") for value in used):
        return None
    return template.format(**{name: shlex.quote(value or "") for name, value in values.items()})


def summary(clue: str, pattern: str, after: int = 0) -> Rule:
    return Rule(Rank.SUMMARY, clue, pattern, after=after)
