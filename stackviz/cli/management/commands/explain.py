import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from stackviz.cli.base import ProductCommand
from stackviz.cli.terminal.output import Line, log_lines, write_json, write_lines
from stackviz.errors import UserError
from stackviz.formats.logs import Explanation, explain

MAX_BYTES = 100_000_000
_LISTED = 10


class Command(ProductCommand):
    help = "Say why a CI job failed, from its saved or piped log."
    prepares_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", metavar="FILE", nargs="?", default="-", help="the log (default: standard input)"
        )
        parser.add_argument(
            "--json", action="store_true", help="print headline, lines, generic and reproduce"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        found = explain(_read(options["file"]))
        if options["json"]:
            keys = ("headline", "lines", "generic", "reproduce")
            write_json(self.stdout, {key: getattr(found, key) for key in keys})
        else:
            write_lines(self.stdout, _lines(found))


def _read(name: str) -> str:
    if name == "-" and sys.stdin.isatty():
        raise UserError("Name a log, or pipe one in: gh run view --log-failed | stackviz explain")
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read {name}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise UserError("The log is larger than 100 MB. Pipe in its end, with `tail -c 50000000`.")
    if data.startswith((b"\x1f\x8b", b"PK\x03\x04")):
        raise UserError("The log is compressed. Unpack it, and name one job's text file.")
    return data.decode(errors="replace")


def _lines(found: Explanation) -> Iterator[Line]:
    if not found.headline:
        yield ["The log shows no failure."]
        return
    yield [(found.headline, "bold")]
    if found.generic:
        yield [("No specific error was recognised, so this line is a guess.", "dim")]
    yield []
    yield from log_lines(found.lines, found.telling)
    if others := found.failures[1:]:
        yield []
        yield [("Also failed:", "dim")]
        yield from ([f"  {failure.headline}"] for failure in others[:_LISTED])
        if more := len(others[_LISTED:]) + found.omitted:
            yield [(f"  and {more} more", "dim")]
    if found.reproduce:
        yield []
        yield [("Reproduce: ", "dim"), found.reproduce]
