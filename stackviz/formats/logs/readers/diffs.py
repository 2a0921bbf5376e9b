"""Checks that generated or formatted files are unchanged, which print only what differs."""

from collections.abc import Iterator

from stackviz.formats.logs.reading import Finding, Output, Rank, Reader, Rule

_TITLE = r"diff (?:--git|-\w+|\S+\.orig) \S"
_BODY = (" ", "+", "-", "@@", "\\", "index ", "new ", "old ", "deleted ", "rename ", "Binary ")


def quoted_lines(output: Output) -> set[int]:
    """A diff quotes source code, which can sound as alarming as any error."""
    return {index for diff in _each_file(output) for index in diff}


def _each_file(output: Output) -> Iterator[range]:
    for _, block in output.sections("diff ", _TITLE, len(output)):
        ends = (i for i in block[1:] if output.lines[i] and not output.lines[i].startswith(_BODY))
        yield range(block.start, next(ends, block.stop))


def changed_files(output: Output) -> Iterator[Finding]:
    """A diff may be shown only to explain another failure, so it is no sure cause."""
    if found := list(_each_file(output)):
        start, others = found[0].start, [block.start for block in found[1:]]
        # pre-commit has named the hook that made the changes, which says more.
        rank = Rank.HINT if output[start - 1] == "All changes made by hooks:" else Rank.WRAPPER
        yield Finding(start, output[start], rank, range(start, found[-1].stop), related=others)


READERS: list[Reader] = [
    changed_files,
    Rule(Rank.WRAPPER, "Changes not staged", "Changes", after=20, reason=r"(?:modified|deleted): "),
]
