"""The PRs that a title and a body say are reverted. A partial revert leaves its PR landed."""

import re

from stackviz.formats.references import links
from stackviz.formats.references.links import MANY, ONE
from stackviz.formats.text import NUMBER

# An emoji, "[hotfix] ", or the "chore(ci): " of Conventional Commits.
_EMOJI = r"(?:[^\x00-\x7f\w]{1,3} ?|:\w{1,20}: )?"
TAGS = _EMOJI + r"(?:\[[^\[\]]{0,40}\] ?){0,5}(?:\w{1,15}(?:\([^()]{0,40}\))?!?: )??"
_VERB = (
    r"(?:revert(?:s|ed|ing)?|back(?:s|ed|ing)?[ -]?out|roll(?:s|ed|ing)?[ -]?back"
    r"|undo(?:es)?|unlands?)"
)
_OPENING = (
    rf"{TAGS}(?:(?:manual|manually|temporarily|automated) )?"
    rf"\[?{_VERB}(?![\w-])\]?(?:\([^()#]{{0,40}}\))?:?"
)
_PULLS = r"(?:PRs?|pull requests?)"
_FILLER = (
    rf"(?: (?:of|the|both|all|commits?|{_PULLS}"
    r"|changes?(?: made| introduced)? (?:from|in|of|by))\b){0,4}"
)

_UNDOES = re.compile(_OPENING, re.IGNORECASE)
_PARTIAL = re.compile(r"\b(?:partial(?:ly)?|parts? of|some of|half of|most of)\b", re.IGNORECASE)
_QUOTED = re.compile(
    rf"""{_OPENING} (?:of )?(?:"(?P<double>.*)"|“(?P<curly>.*)”|'(?P<single>.*)'|`(?P<ticks>.*)`)"""
    rf"|{TAGS}Revert D[0-9]+: (?P<after_revision>.*)",
    re.IGNORECASE,
)
_NEXT_QUOTE = re.compile(r"""["”](?:,? and|,| &) ["“]""")
_IN_TITLE = re.compile(
    rf"^{_OPENING}(?:{_FILLER}|(?: \w{{1,30}}){{0,2}} {_PULLS}):? \(?(?P<targets>{MANY})(?!['’]s)",
    re.IGNORECASE,
)
_BY_REVERTING = re.compile(rf"\bby reverting{_FILLER} (?P<targets>{MANY})(?!['’]s)", re.IGNORECASE)
# Without "#", only a number that is called a PR, or is too long to be a year or a size.
_BARE_NUMBER = re.compile(
    rf"^{_OPENING}(?: of)? (?:{_PULLS}[ -]?\(?|gh-|(?=[0-9]{{5}}))"
    rf"(?P<number>{NUMBER})\)?(?: v[0-9])?$",
    re.IGNORECASE,
)
_IN_ANY_BODY = re.compile(
    r"^(?:[*-] |Summary: )?(?:Reverts|Revert of|Manually reverts?|Rolls back|Backs out"
    rf"|This (?:PR |commit |change |pull request )?(?:reverts|rolls back|backs out|is a revert of))"
    rf"{_FILLER}:?\s(?P<targets>{MANY})",
    re.MULTILINE,
)
# Once the title says "revert", looser words can only be about this revert.
_IN_A_REVERTS_BODY = re.compile(
    rf"(?:^(?:[*-] |Summary: )?|\bthis (?:\w{{1,10}} )?){_VERB}{_FILLER}:?\s(?P<targets>{MANY})"
    r"(?!['’]s| if\b)",
    re.IGNORECASE | re.MULTILINE,
)
_LISTED = re.compile(
    rf"^(?:Reverts?|Reverting|Reverted|This (?:PR )?reverts)(?: the following| these)?"
    rf"(?: commits| {_PULLS})?(?: (?:to|because|as|since) [^\n:]{{1,200}})?:"
    rf"(?P<rows>(?:\s{{1,4}}[*-] {ONE}[^\n]{{0,300}}){{1,50}})",
    re.MULTILINE,
)
_COUNTED = re.compile(rf"{_OPENING} (?P<count>[0-9]{{1,2}}) {_PULLS}", re.IGNORECASE)
_ROW = re.compile(rf"^\s{{0,4}}[*-] ({ONE})", re.MULTILINE)


def undoes(title: str) -> bool:
    """Whether the title announces a revert."""
    return bool(_UNDOES.match(title))


def lists_as_sentences(body: str) -> str:
    """The rows of a list of reverted PRs would otherwise pass for a stack's."""
    return _LISTED.sub(lambda found: f"Reverts {', '.join(_ROW.findall(found['rows']))}", body)


def quoted_title(title: str) -> str | None:
    """The title that a revert's own title quotes."""
    quote = _QUOTED.match(title)
    return quote[quote.lastgroup] if quote and quote.lastgroup else None


def reverted_title(title: str) -> str | None:
    """The quoted title, or else all that follows the verb, which may be a title."""
    if not (opening := _UNDOES.match(title)) or is_partial(title):
        return None
    return quoted_title(title) or title[opening.end() :].strip() or None


def is_partial(title: str) -> bool:
    return bool(_PARTIAL.search(title.replace(quoted_title(title) or "\n", "")))


def stated(title: str, body: str, names: set[str]) -> list[int] | None:
    """The PRs that follow the verb: none if they are elsewhere, and None if it is not said."""
    if is_partial(title) and (undoes(title) or "revert" in title.lower()):
        return []
    if bare := _BARE_NUMBER.match(title):
        title = f"Revert #{bare['number']}"
    elif counted := _COUNTED.fullmatch(title):
        rows = _ROW.findall(body)
        title = f"Revert {', '.join(rows)}" if len(rows) == int(counted["count"]) else title
    places = [(_IN_ANY_BODY, body), (_IN_TITLE, title), (_BY_REVERTING, title)]
    places += [(_IN_A_REVERTS_BODY, body)] if undoes(title) else []
    if not any(pattern.search(text) for pattern, text in places):
        return None
    found = (number for pattern, text in places for number in links.targets(pattern, text, names))
    return list(dict.fromkeys(found))


def each_title(repeated: str) -> list[str]:
    """Of `Revert "One" and "Two"`, whose outer quotation marks are already gone."""
    return _NEXT_QUOTE.split(repeated)


def quoted_numbers(title: str) -> list[int]:
    """The "(#N)" that ends each title that the revert repeats."""
    titles = each_title(reverted_title(title) or "")
    return [number for each in titles if (number := links.split_number(each)[1])]
