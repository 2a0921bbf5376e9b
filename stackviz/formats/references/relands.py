"""The reverted PR that a title and a body say is brought back."""

import re

from stackviz.formats.references import links, reverts
from stackviz.formats.references.links import ONE
from stackviz.formats.text import NUMBER

_RELAND = r"(?:re-?land(?:s|ing|[0-9])?|re-?appl(?:y|ies|ying))"
_GAP = r"[\s:(\]-]{1,4}"
# "Relanding in #7" points forward, so "in" counts only after "changes".
_FILLER_WORDS = (
    "of|for|from|the|PR|pull request|attempt|version|v[0-9]|changes?(?: introduced| made)?(?: in)?"
)
_FILLER = rf"(?:{_GAP}(?:{_FILLER_WORDS})\b){{0,6}}"

# "To reland #5 we need this" is no reland, so the words must open a sentence or be "reland of".
_SAYS_RELAND = re.compile(
    rf"(?:(?:^\[?|[.:] |\bthis (?:PR |diff )?(?:is )?(?:an? )?){_RELAND}"
    rf"|\b{_RELAND} of\b|\band re-?lands)"
    rf"{_FILLER}{_GAP}(?P<targets>{ONE})",
    re.IGNORECASE | re.MULTILINE,
)
_RELAND_TITLE = re.compile(rf"\b{_RELAND}\b", re.IGNORECASE)
_ORIGINAL = re.compile(
    r"\b(?:(?:original|previous|reverted) (?:PR|pull request)(?: is| was|[\w -]{1,40}(?=:))?"
    r"|(?:actually|really) landing|re-?submi(?:t|ssion)(?: of)?|redo(?: of)?)"
    rf"{_GAP}(?P<targets>{ONE})",
    re.IGNORECASE,
)
# Without "#", only a number that is called a PR, or is too long to be a year or a size.
_BARE_NUMBER = re.compile(
    rf"\[?{_RELAND}\]?(?: of)? (?:PR \(?|(?=[0-9]{{5}}))(?P<number>{NUMBER})\)?(?: v[0-9])?",
    re.IGNORECASE,
)


def reland_of(title: str, body: str, names: set[str]) -> int | None:
    if quoted := reverts.quoted_title(title):
        return next(iter(reverts.quoted_numbers(quoted)), None)  # a revert of a revert
    if bare := _BARE_NUMBER.fullmatch(title):
        return int(bare["number"])
    found = links.targets(_SAYS_RELAND, title, names) or links.targets(_SAYS_RELAND, body, names)
    if not found and _RELAND_TITLE.search(title) and not _SAYS_RELAND.search(body):
        found = links.numbers(title, names) or links.targets(_ORIGINAL, body, names)
    return next(iter(found), None)
