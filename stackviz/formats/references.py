"""The other PRs that a title and a body point to: relands, reverts and carried changes."""

import re

from stackviz.formats.text import LINK, NUMBER, REPOSITORY, one_line
from stackviz.snapshot import Record

MAX_TITLE = 300  # more than GitHub allows

_REFERENCE = re.compile(
    rf"(?:https?://[\w.:-]{{1,100}}/(?P<linked>{REPOSITORY})/pull/"
    rf"|(?<![\w./-])(?P<named>{REPOSITORY})#|(?<![\w&])#)(?P<number>{NUMBER})"
)
_ONE = rf"(?:https?://[\w.:/-]{{1,320}}?/pull/|(?:{REPOSITORY})?#){NUMBER}"
_MANY = rf"{_ONE}(?:(?:,?\s(?:and|&)\s|, ?){_ONE}){{0,50}}"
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
    rf"{_FILLER}{_GAP}(?P<targets>{_ONE})",
    re.IGNORECASE | re.MULTILINE,
)
_RELAND_TITLE = re.compile(rf"\b{_RELAND}\b", re.IGNORECASE)
_ORIGINAL = re.compile(
    r"\b(?:(?:original|previous|reverted) (?:PR|pull request)(?: is| was|[\w -]{1,40}(?=:))?"
    r"|(?:actually|really) landing|re-?submi(?:t|ssion)(?: of)?|redo(?: of)?)"
    rf"{_GAP}(?P<targets>{_ONE})",
    re.IGNORECASE,
)
# Without "#", only a number that is called a PR, or is too long to be a year or a size.
_BARE_NUMBER = re.compile(
    rf"^(?P<verb>\[?(?:revert|{_RELAND})\]?(?: of)? )(?:PR \(?|(?=[0-9]{{5}}))"
    rf"(?P<number>{NUMBER})\)?(?: v[0-9])?$",
    re.IGNORECASE,
)
TAGS = r"(?:\[[^\[\]]{0,40}\] ?){0,5}"
_QUOTED_REVERT = re.compile(
    rf'{TAGS}(?:(?:Revert|Back ?out):? "(?P<quoted>.*)"|Revert D[0-9]+: (?P<rest>.*))',
    re.IGNORECASE,
)
_TITLE_REVERTS = re.compile(
    rf"^{TAGS}(?:Revert(?:s|ing)?|Back ?out):? (?:of |(?:\w{{1,30}} ){{0,2}}PRs? \(?)?"
    rf"(?P<targets>{_MANY})",
    re.IGNORECASE,
)
_BODY_REVERTS = re.compile(
    r"^(?:[*-] |Summary: )?(?:Reverts|Revert of|Manually reverts?|This (?:PR |commit )?reverts)"
    rf"(?: PRs?)?:?\s(?P<targets>{_MANY})",
    re.MULTILINE,
)
_LISTED_REVERTS = re.compile(
    r"^(?P<verb>Reverts|This (?:PR )?reverts)(?: the following| these)?(?: commits| PRs)?:"
    rf"(?P<rows>(?:\s{{1,4}}[*-] {_ONE}){{1,50}})",
    re.MULTILINE,
)
_SUFFIX = re.compile(rf" ?\(#({NUMBER})\)$")
_CARRIES = re.compile(rf"^ghstack PR number:\s++(?P<targets>{_ONE})", re.MULTILINE)
_REVISION = re.compile(
    r"Differential\sRevision\**:\**\s++(?:https?://[\w./-]{1,100}/)?(D[0-9]{1,15})\b"
)
_NOT_OWN_WORDS = re.compile(r"^(?:>|•|\* (?:__->__ |\*\*)?#[0-9]).*", re.MULTILINE)


class References(Record, kw_only=True):
    reland_of: int | None = None
    carries: int | None = None  # the ghstack PR whose change this one takes to the trunk
    reverts: list[int] = []
    differential_revision: str | None = None  # "D123"


def parse_references(title: str | None, body: str | None, names: set[str]) -> References:
    """`names` are the repository's own, in lower case: a PR elsewhere is no reference."""
    title, body = one_line(title or "", MAX_TITLE), own_words(body or "")
    title = whole_title(title, body)
    reverts = stated_reverts(title, body, names)
    quoted_number = split_number(reverted_title(title) or "")[1]
    return References(
        reland_of=_reland_of(title, body, names),
        carries=carried_pull(body, names),
        reverts=[quoted_number] if reverts is None and quoted_number else reverts or [],
        differential_revision=differential_revision(body),
    )


def own_words(body: str) -> str:
    """A body without quotations and stack rows, and with links to PRs as plain addresses."""
    body = body.replace("\r", "").replace("\xa0", " ")
    body = _NOT_OWN_WORDS.sub("", _LISTED_REVERTS.sub(_as_sentence, body))
    return LINK.sub(lambda link: link["url"] if "/pull/" in link["url"] else link["text"], body)


def _as_sentence(listed: re.Match[str]) -> str:
    """Its rows would otherwise pass for a stack's."""
    return f"{listed['verb']} {', '.join(re.findall(_ONE, listed['rows']))}"


def whole_title(title: str, body: str) -> str:
    """GitHub cuts a long title that it takes from a commit, and opens the body with the rest."""
    rest = body.lstrip()[:MAX_TITLE].partition("\n")[0].rstrip()
    return title[:-1] + rest[1:] if title.endswith("…") and rest.startswith("…") else title


def carried_pull(body: str, names: set[str]) -> int | None:
    return next(iter(_targets(_CARRIES, body, names)), None)


def differential_revision(body: str) -> str | None:
    return next(reversed(_REVISION.findall(body)), None)


def split_number(subject: str) -> tuple[str, int | None]:
    """Take a final "(#N)" off a title."""
    suffix = _SUFFIX.search(subject)
    return (subject[: suffix.start()], int(suffix[1])) if suffix else (subject, None)


def reverted_title(title: str) -> str | None:
    """The title that a revert's own title quotes."""
    revert = _QUOTED_REVERT.match(title)
    return (revert["quoted"] or revert["rest"]) if revert else None


def stated_reverts(title: str, body: str, names: set[str]) -> list[int] | None:
    """The PRs after the word "Reverts": none if they are elsewhere, None if it is not said."""
    for pattern, text in ((_BODY_REVERTS, body), (_TITLE_REVERTS, _with_hash(title))):
        if pattern.search(text):
            return list(dict.fromkeys(_targets(pattern, text, names)))
    return None


def _reland_of(title: str, body: str, names: set[str]) -> int | None:
    if quoted := reverted_title(title):
        original = reverted_title(quoted)  # a revert of a revert
        return split_number(original)[1] if original else None
    title = _with_hash(title)
    numbers = _targets(_SAYS_RELAND, title, names) or _targets(_SAYS_RELAND, body, names)
    if not numbers and _RELAND_TITLE.search(title) and not _SAYS_RELAND.search(body):
        numbers = _numbers(title, names) or _targets(_ORIGINAL, body, names)
    return next(iter(numbers), None)


def _with_hash(title: str) -> str:
    return _BARE_NUMBER.sub(r"\g<verb>#\g<number>", title)


def _targets(pattern: re.Pattern[str], text: str, names: set[str]) -> list[int]:
    return [n for match in pattern.finditer(text) for n in _numbers(match["targets"], names)]


def _numbers(text: str, names: set[str]) -> list[int]:
    return [
        int(reference["number"])
        for reference in _REFERENCE.finditer(text)
        if not (name := reference["linked"] or reference["named"]) or name.lower() in names
    ]
