"""Finding the objects of a JSON file, whether in arrays, on lines or back to back."""

import json
import re
from collections.abc import Iterator

from stackviz.errors import UserError

# Parsed JSON can take 25 times its size, so no more than this is parsed at once.
MAX_ENTRY_LENGTH = 10 * 1024 * 1024
MAX_ENTRIES = 100_000
CURE = "Save it again with `gh pr view --json` or `gh pr list --json`."

_BETWEEN_ENTRIES = re.compile(r"[\s,\[\]]*+")
# What gets saved along with JSON: a title or the command above it, or a Markdown fence around it.
_HEADING = re.compile(r'(?:(?:[^\n{}\[\]"]*+\n){1,8}+(?=\s*+[{\[]))?')
_ENDING = re.compile(r"(?:```\s*+)?")
_LONGEST_TOKEN = len(r"\ud83d\ude80")
# Only where an object ends matters here, so none is kept.
_SCANNER = json.JSONDecoder(object_hook=lambda _: None)


def find_entries(text: str) -> list[slice]:
    """Where each object is. Bad syntax anywhere raises."""
    entries: list[slice] = []
    for entry in _scan(text):
        if len(entries) == MAX_ENTRIES:
            raise UserError(f"It holds over {MAX_ENTRIES:,} entries. Split it into smaller files.")
        entries.append(entry)
    return entries


def _scan(text: str) -> Iterator[slice]:
    depth = offset = 0
    position = heading.end() if (heading := _HEADING.match(text)) else 0
    window = text[:MAX_ENTRY_LENGTH]  # the part that the parser sees; it starts at `offset`
    while gap := _BETWEEN_ENTRIES.match(text, position):
        start = gap.end()
        at_end = _ENDING.fullmatch(text, start)
        if not at_end:
            try:
                position = offset + _SCANNER.raw_decode(window, start - offset)[1]
            except json.JSONDecodeError as error:
                if offset + len(window) == len(text) or not _ran_out(error):
                    raise _invalid(text, offset + error.pos) from error
                if offset == start:
                    raise _too_large(text, start) from error
                offset, window = start, text[start : start + MAX_ENTRY_LENGTH]
                continue
            except (RecursionError, ValueError) as error:
                reason = "Its JSON is nested too deeply or has a huge number."
                raise UserError(f"{reason} {CURE}") from error
        depth += gap[0].count("[") - gap[0].count("]")
        if at_end:
            break
        if text[start] != "{":
            raise UserError(f"Its JSON holds a value that is not a PR object. {CURE}")
        yield slice(start, position)
    if depth:
        raise UserError(f"Its JSON is cut short. {CURE}")


def _ran_out(error: json.JSONDecodeError) -> bool:
    """Whether more text might have completed it."""
    return error.msg.startswith("Unterminated") or error.pos >= len(error.doc) - _LONGEST_TOKEN


def _invalid(text: str, position: int) -> UserError:
    found = text[position : position + 20].partition("\n")[0]
    what = f"has {found!r}" if found else "ends"
    return UserError(f"It is not valid JSON at {_place(text, position)}, where it {what}. {CURE}")


def _too_large(text: str, position: int) -> UserError:
    size = f"larger than {MAX_ENTRY_LENGTH >> 20} MB"
    return UserError(f"The entry at {_place(text, position)} is {size}. Take it out of the file.")


def _place(text: str, position: int) -> str:
    line, line_start = text.count("\n", 0, position) + 1, text.rfind("\n", 0, position)
    return f"line {line}, column {position - line_start}"
