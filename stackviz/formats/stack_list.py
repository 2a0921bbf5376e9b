"""The list of PRs that ghstack or Sapling writes into a body or a comment."""

import re
from contextlib import suppress
from typing import NamedTuple

from stackviz.errors import UserError
from stackviz.formats.text import NUMBER, PULL_URL
from stackviz.snapshot import Record

MAX_STACK = 500

# A body copied from a squash commit is wrapped, so any space in a header can be a line break.
_HEADER = re.compile(
    r"""(?:
        Stack\s++from\s++(?:\[ghstack\]\((?P<link>[^\s()]*+)\)|(?P<rendered>ghstack))
            (?P<modern>\s++\(oldest\s++at\s++bottom\))?:?
      | (?P<sapling>
            Stack\s++created\s++with\s++(?:\[Sapling\]\([^\s()]*+\)|(?P<rendered_sapling>Sapling))\.
            (?:\s++Best\s++reviewed\s++with\s++\[?ReviewStack(?:\]\([^\s()]*+\))?\.)?
          | \[//\]:\ \#\ \(BEGIN\ SAPLING\ FOOTER\))
      | ^(?P<bare>Stack:)
    )[^\S\n]*+\n\s*+""",
    re.VERBOSE | re.MULTILINE,
)
_LINE = re.compile(r"(.+)\n?")
_VERSION = re.compile(r"/tree/v?([0-9]{1,4}(?:\.[0-9]{1,4}){1,3})")
_ROW = re.compile(
    r"(?P<bullet>[*-](?=\s)|[•⚫⚪]\ufe0f?|:(?:black|white)_circle:|)\s*+"
    r"(?P<arrow>__->__|\*\*->\*\*|->|→)?\s*+(?P<bold>\*\*)?(?P<text>.*)"
)
_NUMBER_FIRST = re.compile(rf"(?:#(?P<short>{NUMBER})|{PULL_URL})(?!\w)(?P<title>.*)")
_NUMBER_LAST = re.compile(rf"(?P<title>.*\s|)#(?P<short>{NUMBER})(?: \([0-9]+ commits\))?$")
_NUMBER_INSIDE = re.compile(rf"(?P<title>.*?\s)#(?P<short>{NUMBER})(?!\S)")
_NO_TITLE = re.compile(r"\([0-9]+ commits\)|")
_OWN_CIRCLES = ("⚫", ":black_circle:")


class StackTooDeep(UserError):
    def __init__(self) -> None:
        super().__init__(f"The stack list has more than {MAX_STACK} PRs. Split the stack.")


class StackList(Record, kw_only=True):
    rows: list[int]  # bottom first, without repeats
    marked: int | None = None  # the first row that says "this PR"
    titles: dict[int, str] = {}
    version: list[int] = []  # ghstack's, where the header shows it
    tool: str = "ghstack"  # or "sapling"


class _Row(NamedTuple):
    number: int | None  # None for "(to be filled)"
    title: str
    marked: bool
    arrow: bool
    shape: tuple[str, bool]  # the rows of one list look alike, and the text under it does not


def parse_stack_lists(text: str) -> list[StackList]:
    """Every list in the text, in order. Raises `StackTooDeep` past `MAX_STACK` rows."""
    text = text.replace("\r", "")
    lists = []
    position = 0
    while header := _HEADER.search(text, position):
        rows, position = _read_rows(text, header)
        if rows:
            lists.append(_to_list(header, rows))
    return lists


def without_stack_lists(text: str) -> str:
    """What the author wrote around the lists."""
    text = text.replace("\r", "")
    kept, position = [], 0
    with suppress(StackTooDeep):
        while header := _HEADER.search(text, position):
            rows, end = _read_rows(text, header)
            kept.append(text[position : header.start() if rows else end])
            position = end
    return "".join([*kept, text[position:]]).strip()


def _read_rows(text: str, header: re.Match[str]) -> tuple[dict[int, _Row], int]:
    rows: dict[int, _Row] = {}
    position, shape = header.end(), None
    while line := _LINE.match(text, position):
        row = _read_row(line[1], header)
        if row is None or shape not in (None, row.shape):
            break
        position, shape = line.end(), row.shape
        if row.number and (row.number not in rows or row.marked):
            rows[row.number] = row
        if len(rows) > MAX_STACK:
            raise StackTooDeep
    return rows, position


def _read_row(line: str, header: re.Match[str]) -> _Row | None:
    row = _ROW.match(line.replace("&nbsp;", " ").strip())
    assert row  # every part is optional
    bullet, text = row["bullet"], row["text"]
    if "circle" in bullet:
        text = text.rpartition("[:")[0] or text  # a link to Phabricator follows the title
    text = text.strip().removesuffix("**")
    marked = bool(row["arrow"] or row["bold"]) or bullet.startswith(_OWN_CIRCLES)
    number, title = None, ""
    if text != "(to be filled)":
        found = next(filter(None, (p.match(text) for p in _number_patterns(header, bullet))), None)
        if found is None:
            return None
        number, title = int(found["short"] or found["number"]), found["title"].strip()
    title = "" if _NO_TITLE.fullmatch(title) else title
    shape = ("bullet", True) if bullet else ("", bool(title))
    return _Row(number, title, marked, bool(row["arrow"]), shape)


def _number_patterns(header: re.Match[str], bullet: str) -> tuple[re.Pattern[str], ...]:
    """GitHub shows "#N" in a list as "Title #N", and titles hold numbers of their own."""
    if header["rendered_sapling"] or (header["rendered"] and header["modern"]):
        return _NUMBER_LAST, _NUMBER_FIRST
    if header["rendered"] or bullet == "•":
        return _NUMBER_FIRST, _NUMBER_INSIDE
    return (_NUMBER_FIRST,) if bullet else ()


def _to_list(header: re.Match[str], rows: dict[int, _Row]) -> StackList:
    bottom_first = header["bare"] and not any(row.arrow for row in rows.values())
    version = _VERSION.search(header["link"] or "")
    return StackList(
        rows=list(rows if bottom_first else reversed(rows)),
        marked=next((number for number, row in rows.items() if row.marked), None),
        titles={number: row.title for number, row in rows.items() if row.title},
        version=[int(part) for part in version[1].split(".")] if version else [],
        tool="sapling" if header["sapling"] else "ghstack",
    )
