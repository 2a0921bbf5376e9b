"""The other PRs that a title and a body point to: relands, reverts and carried changes."""

import re

from stackviz.formats.text import LINK, NUMBER, REPOSITORY
from stackviz.snapshot import Record

_REFERENCE = re.compile(
    rf"(?:https?://[\w.:-]{{1,100}}/(?P<linked>{REPOSITORY})/pull/"
    rf"|(?<![\w./-])(?P<named>{REPOSITORY})#|(?<![\w&])#)(?P<number>{NUMBER})"
)
_ONE = rf"(?:https?://[\w.:/-]{{1,320}}?/pull/|(?:{REPOSITORY})?#){NUMBER}"
_MANY = rf"{_ONE}(?:(?:,? and |,? |,){_ONE}){{0,50}}"
_RELAND = r"(?:re-?land(?:s|ing)?|re-?appl(?:y|ies|ying))"
_FILLER = r"(?:[\s:(\]-]{1,4}(?:of|for|the|PR|pull request|attempt|version|v[0-9])\b){0,4}"
_GAP = r"[\s:(\]-]{1,4}"

# "To reland #5 we need this" is no reland, so the words must open a sentence or be "reland of".
_SAYS_RELAND = re.compile(
    rf"(?:(?:^\[?|[.:] |\bthis (?:PR |diff )?(?:is )?(?:an? )?){_RELAND}|\b{_RELAND} of\b)"
    rf"{_FILLER}{_GAP}(?P<targets>{_ONE})",
    re.IGNORECASE | re.MULTILINE,
)
_RELAND_TITLE = re.compile(rf"\b{_RELAND}\b", re.IGNORECASE)
_ORIGINAL = re.compile(
    rf"\b(?:original|previous|reverted) (?:PR|pull request)(?: is| was)?{_GAP}(?P<targets>{_ONE})",
    re.IGNORECASE,
)
_TAGS = r"(?:\[[^\[\]]{0,40}\] ?){0,5}"
_QUOTED_REVERT = re.compile(
    rf'{_TAGS}(?:(?:Revert|Back ?out):? "(?P<quoted>.*)"|Revert D[0-9]+: (?P<rest>.*))',
    re.IGNORECASE,
)
_SAYS_REVERT = re.compile(
    rf"^{_TAGS}(?:This (?:PR |commit )?)?(?:Revert(?:s|ing)?|Back ?out):? (?:PRs? )?"
    rf"(?P<targets>{_MANY})",
    re.IGNORECASE | re.MULTILINE,
)
_SUFFIX = re.compile(rf" ?\(#({NUMBER})\)$")
_CARRIES = re.compile(rf"^ghstack PR number:\s++(?P<targets>{_ONE})", re.MULTILINE)
_REVISION = re.compile(
    r"Differential\sRevision\**:\**\s++\[?(?:https?://[\w./-]{1,100}/)?(D[0-9]{1,15})\b"
)
_NOT_OWN_WORDS = re.compile(r"^(?:>|•|\* (?:__->__ |\*\*)?#[0-9]).*", re.MULTILINE)


class References(Record, kw_only=True):
    reland_of: int | None = None
    carries: int | None = None  # the ghstack PR whose change this one takes to the trunk
    reverts: list[int] = []
    differential_revision: str | None = None  # "D123"


def parse_references(title: str | None, body: str | None, names: set[str]) -> References:
    """`names` are the repository's own, in lower case: a PR elsewhere is no reference."""
    title = (title or "")[:1000].strip()
    body = _NOT_OWN_WORDS.sub("", (body or "").replace("\r", ""))
    revisions = _REVISION.findall(body)
    body = LINK.sub(lambda link: link["url"] if "/pull/" in link["url"] else link["text"], body)
    return References(
        reland_of=_reland_of(title, body, names),
        carries=next(iter(_targets(_CARRIES, body, names)), None),
        reverts=_reverts(title, body, names),
        differential_revision=revisions[-1] if revisions else None,
    )


def split_number(subject: str) -> tuple[str, int | None]:
    """Take a final "(#N)" off a title."""
    suffix = _SUFFIX.search(subject)
    return (subject[: suffix.start()], int(suffix[1])) if suffix else (subject, None)


def reverted_title(title: str) -> str | None:
    """The title that a revert's own title quotes."""
    revert = _QUOTED_REVERT.match(title)
    return revert and (revert["quoted"] or revert["rest"])


def _reverts(title: str, body: str, names: set[str]) -> list[int]:
    if _SAYS_REVERT.search(body):
        numbers = _targets(_SAYS_REVERT, body, names)
    elif quoted := reverted_title(title):
        numbers = [number] if (number := split_number(quoted)[1]) else []
    else:
        numbers = _targets(_SAYS_REVERT, title, names)
    return list(dict.fromkeys(numbers))


def _reland_of(title: str, body: str, names: set[str]) -> int | None:
    if quoted := reverted_title(title):
        original = reverted_title(quoted)  # a revert of a revert
        return split_number(original)[1] if original else None
    numbers = _targets(_SAYS_RELAND, title, names) or _targets(_SAYS_RELAND, body, names)
    if not numbers and _RELAND_TITLE.search(title) and not _SAYS_RELAND.search(body):
        numbers = _numbers(title, names) or _targets(_ORIGINAL, body, names)
    return next(iter(numbers), None)


def _targets(pattern: re.Pattern[str], text: str, names: set[str]) -> list[int]:
    return [n for match in pattern.finditer(text) for n in _numbers(match["targets"], names)]


def _numbers(text: str, names: set[str]) -> list[int]:
    return [
        int(reference["number"])
        for reference in _REFERENCE.finditer(text)
        if not (name := reference["linked"] or reference["named"]) or name.lower() in names
    ]
