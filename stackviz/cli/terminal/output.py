"""Writing to a terminal or a pipe. Whatever came from GitHub stays plain text."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, cast

import msgspec
from django.core.management.base import OutputWrapper

from stackviz.formats.text import printable

# A line is a row of pieces, each bare or with the name of a tone, a verdict or a rich style.
Line = Sequence[str | tuple[str, str]]

_COLOURS = {
    "red": ("blocked", "reverted"),
    "green": ("ready", "passing"),
    "yellow": ("pending",),
    "magenta": ("landing", "landed"),
    "cyan": ("command",),
    "dim": ("inherited", "failing", "unknown", "closed", "draft", "waiting"),
}
_STYLES = {name: colour for colour, names in _COLOURS.items() for name in names}


def log_lines(lines: Sequence[str], telling: int | None, margin: str = "") -> Iterator[Line]:
    """`telling` is the index of the line to point at."""
    for index, line in enumerate(line.expandtabs(4) for line in lines):
        yield [(margin, "dim"), (f"> {line}", "red") if index == telling else f"  {line}"]


def write_json(out: OutputWrapper, value: object) -> None:
    # The json module escapes all but ASCII, and with it every code that a terminal would obey.
    out.write(msgspec.json.format(json.dumps(msgspec.to_builtins(value))))


def write_lines(out: OutputWrapper, lines: Iterable[Line]) -> None:
    from rich.console import Console
    from rich.segment import Segment, Segments

    colours = None if os.environ.get("NO_COLOR") else "auto"
    console = Console(file=cast(IO[str], out), color_system=colours)  # type: ignore[arg-type]
    segments = []
    for line in lines:
        for piece in line:
            text, style = (piece, "none") if isinstance(piece, str) else piece
            segments.append(Segment(printable(text), console.get_style(_STYLES.get(style, style))))
        segments.append(Segment.line())
    console.print(Segments(segments), crop=False)
