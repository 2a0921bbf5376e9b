"""The ways in which people name one PR: its number, `owner/name#N`, or a URL."""

import re
from typing import NamedTuple

_MAX_LENGTH = 2000
_NAME = r"(?P<name>\w[\w-]{0,99}/[\w.-]{1,100})"
_NUMBER = r"(?P<number>[1-9]\d{0,8})"
_REST = r"(?:[/?#]\S*)?"
_PULL_PARAMETER = rf"\?(?:[^\s#]*&)?pull={_NUMBER}(?:[&#]\S*)?"
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"#?{_NUMBER}",
        rf"{_NAME}#{_NUMBER}",
        # GitHub and stackviz, and their APIs
        rf"(?:\S*?/)??{_NAME}/pulls?/{_NUMBER}(?:\.diff|\.patch)?{_REST}",
        rf"\S*/(?:pr|reviews)/(?:{_NAME}/)?{_NUMBER}{_REST}",  # HUD, Graphite, Reviewable
        # A page of stackviz with that PR in its pane
        rf"(?:\w+://)?[^\s/]*/(?:{_NAME}(?:/[^\s?]*)?)?{_PULL_PARAMETER}",
    )
]


class PullName(NamedTuple):
    repository: str | None
    number: int


def parse_pull_name(text: str) -> PullName | None:
    if len(text) > _MAX_LENGTH:
        return None
    if "/" in text:
        text = text.lstrip("<(").rstrip(">).,")  # copied from a sentence
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    return PullName(match.groupdict().get("name"), int(match["number"])) if match else None
