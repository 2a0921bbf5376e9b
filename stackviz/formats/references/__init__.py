"""The other PRs that a title and a body point to: relands, reverts and carried changes."""

import re

from stackviz.formats.references import carried, links, relands, reverts
from stackviz.formats.text import one_line
from stackviz.snapshot import Record

MAX_TITLE = 300  # more than GitHub allows

_REVISION = re.compile(
    r"Differential\sRevision\**:\**\s++(?:https?://[\w./-]{1,100}/)?(D[0-9]{1,15})\b"
)
_NOT_OWN_WORDS = re.compile(r"^(?:>|•|\* (?:__->__ |\*\*)?#[0-9]).*", re.MULTILINE)


class References(Record, kw_only=True):
    reland_of: int | None = None
    carries: int | None = None  # the ghstack PR whose change this one takes to the trunk
    landed_in: int | None = None  # the PR that a comment says took this one's change there
    landed_as: str | None = None  # the commit that a comment says it landed as
    reverts: list[int] = []
    differential_revision: str | None = None  # "D123"

    @property
    def numbers(self) -> set[int]:
        return {n for n in (self.reland_of, self.carries, self.landed_in, *self.reverts) if n}


def parse_references(title: str | None, body: str | None, names: set[str]) -> References:
    """`names` are the repository's own, in lower case: a PR elsewhere is no reference."""
    title, body = one_line(title or "", MAX_TITLE), own_words(body or "")
    title = whole_title(title, body)
    stated = reverts.stated(title, body, names)
    return References(
        reland_of=relands.reland_of(title, body, names),
        carries=carried.carried_pull(body, names),
        reverts=reverts.quoted_numbers(title) if stated is None else stated,
        differential_revision=differential_revision(body),
    )


def own_words(body: str) -> str:
    """A body without quotations and stack rows, and with links to PRs as plain URLs."""
    body = reverts.lists_as_sentences(body.replace("\r", "").replace("\xa0", " "))
    return links.without_markdown_links(_NOT_OWN_WORDS.sub("", body))


def whole_title(title: str, body: str) -> str:
    """GitHub cuts a long title that it takes from a commit, and opens the body with the rest."""
    rest = body.lstrip()[:MAX_TITLE].partition("\n")[0].rstrip()
    return title[:-1] + rest[1:] if title.endswith("…") and rest.startswith("…") else title


def differential_revision(body: str) -> str | None:
    return next(reversed(_REVISION.findall(body)), None)
