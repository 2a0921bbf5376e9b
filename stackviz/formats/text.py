"""Small pieces of GitHub's text that several formats share.

Every pattern in this package must match in linear time: anyone can write a comment.
"""

import html
import re

NUMBER = r"[1-9][0-9]{0,8}(?![0-9])"  # fits a 32-bit column
REPOSITORY = r"[\w.-]{1,100}/[\w.-]{1,100}"
PULL_URL = rf"https?://[\w.:-]{{1,100}}/(?P<repository>{REPOSITORY})/pull/(?P<number>{NUMBER})"

LINK = re.compile(r"\[(?P<text>(?:[^\[\]]|\[[^\[\]]*+\])*+)\]\((?P<url>[^\s()]*+)\)")
_MARKUP = re.compile(
    r"</?(?:a|b|blockquote|br|code|details|img|li|p|sub|summary|ul)\b[^<>]*+>|<!--[^<>]*+>"
)
_EMPHASIS = re.compile(r"\*\*|`|^#{1,6} ", re.MULTILINE)
# Controls, line breaks, direction overrides, and what XML forbids.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]+"
)
# No database stores NUL or half a surrogate pair. The group holds the escapes that are fine.
_UNSTORABLE = re.compile(
    r"\\(?:(\\|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2})|u0000|ud[89a-f][0-9a-f]{2})", re.IGNORECASE
)


def account(login: str | None) -> str:
    """A login in the one spelling that REST, GraphQL and `gh` can be compared by."""
    return (login or "").lower().removeprefix("app/").removesuffix("[bot]")


def team_name(repository: str | None, slug: str) -> str:
    """A team as "org/team". Only teams of a repository's own organisation can review in it."""
    return slug if "/" in slug else f"{(repository or '').partition('/')[0]}/{slug}"


def plain(markdown: str) -> str:
    """What a reader sees of a bot's Markdown, line breaks included."""
    text = _MARKUP.sub(" ", LINK.sub(r"\g<text>", markdown))
    return html.unescape(_EMPHASIS.sub("", text))


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def storable_json(text: str) -> str:
    return _UNSTORABLE.sub(lambda escape: escape[0] if escape[1] else r"\ufffd", text)


def one_line(text: str, limit: int = 1000) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1] + "…"
