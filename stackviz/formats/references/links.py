"""The ways of naming a PR: `#5`, `owner/name#5` or its URL."""

import re

from stackviz.formats.text import LINK, NUMBER, REPOSITORY

ONE = rf"(?:https?://[\w.:/-]{{1,320}}?/pull/|(?:{REPOSITORY})?#){NUMBER}"
_SEPARATOR = r"(?:,?\s(?:and|&)\s| ?[,+/;] ?| )(?:PR ?)?"
MANY = rf"{ONE}(?:{_SEPARATOR}{ONE}){{0,50}}"

_REFERENCE = re.compile(
    rf"(?:https?://[\w.:-]{{1,100}}/(?P<linked>{REPOSITORY})/pull/"
    rf"|(?<![\w./#-])(?P<named>{REPOSITORY})#|(?<![\w&])#)(?P<number>{NUMBER})"
)
_SUFFIX = re.compile(rf" ?\(#({NUMBER})\)$")


def numbers(text: str, names: set[str]) -> list[int]:
    """`names` are the repository's own, in lower case: a PR elsewhere is left out."""
    return [
        int(reference["number"])
        for reference in _REFERENCE.finditer(text)
        if not (name := reference["linked"] or reference["named"]) or name.lower() in names
    ]


def targets(pattern: re.Pattern[str], text: str, names: set[str]) -> list[int]:
    """The PRs in the group `targets` of each match."""
    return [n for match in pattern.finditer(text) for n in numbers(match["targets"], names)]


def without_markdown_links(text: str) -> str:
    """A link to a PR becomes its URL, and any other its text."""
    return LINK.sub(lambda link: link["url"] if "/pull/" in link["url"] else link["text"], text)


def split_number(subject: str) -> tuple[str, int | None]:
    """Take a final "(#N)" off a title."""
    suffix = _SUFFIX.search(subject)
    return (subject[: suffix.start()], int(suffix[1])) if suffix else (subject, None)
