"""A PR whose change reaches the trunk inside another PR."""

import re

from stackviz.formats.references import links
from stackviz.formats.references.links import ONE

# The first line of the follow-up PR that ExecuTorch's bot opens.
_CARRIES = re.compile(rf"^ghstack PR number:\s++(?P<targets>{ONE})", re.MULTILINE)
# spr writes "Commit merged in pull request #2", and people write much the same. Only the past
# tense counts, at the start of a sentence: "will be merged in #2" is a plan.
_LANDED = (
    r"(?:^\W{0,3}|[.!] |closing[,:]? (?:as |since )?)"
    r"(?:(?:this|it|these|the|commits?|changes?|PR|was|were|has|have|been|got|is|already) ){0,6}"
    r"(?:(?:merged|landed|squashed|folded|rolled|included|shipped|cherry-picked|went in)"
    r"(?: manually)?(?: (?:in|into|on|to) (?:main|master))?|(?:in|on) (?:main|master))"
)
_LANDED_IN = re.compile(
    rf"{_LANDED} (?:in|into|via|with|through|as part of|together with|along with)"
    rf" (?:(?:the )?(?:pull request|PR) ?)?(?P<targets>{ONE})",
    re.IGNORECASE | re.MULTILINE,
)
_LANDED_AS = re.compile(
    rf"{_LANDED} (?:in|as|via|with|as part of):? (?:commit )?"
    r"(?:`|https?://[\w.:/-]{1,320}?/commit/)?(?P<oid>[0-9a-f]{7,64})\b",
    re.IGNORECASE | re.MULTILINE,
)
_COMMENT_LENGTH = 500  # a closing remark is short, or says it first


def carried_pull(body: str, names: set[str]) -> int | None:
    return next(iter(links.targets(_CARRIES, body, names)), None)


def landed_as(comment: str) -> str | None:
    """The commit, perhaps abbreviated, that a comment says this PR landed as."""
    found = _LANDED_AS.search(links.without_markdown_links(comment[:_COMMENT_LENGTH]))
    return found["oid"].lower() if found else None


def landed_in(comment: str, names: set[str]) -> int | None:
    """The PR that a comment says this one was merged in."""
    text = links.without_markdown_links(comment[:_COMMENT_LENGTH])
    return next(iter(links.targets(_LANDED_IN, text, names)), None)
