"""A snapshot from a PR's page saved as text.

One layout puts `[login]` above each post. The other puts `Nov 20 '24 22:11 login` under it, and
the repository's name before the title.
"""

import re
from datetime import UTC, datetime

from stackviz.errors import UserError
from stackviz.formats.bots import is_bot
from stackviz.formats.drci import parse_report
from stackviz.formats.stack_list import parse_stack_lists
from stackviz.formats.text import NUMBER, PULL_URL, REPOSITORY
from stackviz.snapshot import Comment, PullSnapshot
from stackviz.sources.files.gh_shapes import MAX_LINE_LENGTH
from stackviz.sources.files.json_entries import MAX_ENTRY_LENGTH

_LOGIN = r"(?P<login>[A-Za-z0-9][A-Za-z0-9_-]{0,38})(?:\[bot\])?"
_BYLINE = re.compile(rf"\[(?!ghstack-poisoned\]){_LOGIN}\]")
_SIGNATURE = re.compile(
    rf"(?P<time>[A-Z][a-z]{{2}} [0-9]{{1,2}} ['’][0-9]{{2}} [0-9]{{1,2}}:[0-9]{{2}})\s++{_LOGIN}"
)
_MAX_HEADING_LINES = 8
_HUD_LINK = re.compile(
    rf"hud\.pytorch\.org/pr/(?:(?P<repository>{REPOSITORY})/)?(?P<number>{NUMBER})"
)
_HUD_DEFAULT = "pytorch/pytorch"  # the only repository that HUD's addresses leave out
_ADDRESS_LINE = re.compile(rf"(?:\w{{1,20}}: )?{PULL_URL}\S*+")
_FILE_NUMBER = re.compile(rf"(?:(?:.*[_ .-])?(?:pr|pull)[_ #-]?|.*__|#)?({NUMBER})", re.IGNORECASE)


def read_thread(
    text: str, file_stem: str, repository: str | None
) -> tuple[str | None, PullSnapshot]:
    """The repository that the page belongs to, if known, and its PR."""
    if len(text) > MAX_ENTRY_LENGTH:
        raise UserError(
            f"It is not JSON, and a saved page may have at most {MAX_ENTRY_LENGTH >> 20} MB. "
            "Save the PR with `gh pr view --json`."
        )
    text = text.replace("\0", "\ufffd").replace("\xa0", " ")
    lines = [line.rstrip() for line in text.strip().split("\n")]
    address = _take_address(lines)
    signed = _is_signed(lines)
    heading, posts = ("", _signed_posts(lines)) if signed else _bylined_posts(lines)
    if not posts:
        raise UserError(
            "It is neither JSON from `gh` nor a saved PR page: no line names an author. "
            "Save the PR with `gh pr view --json`."
        )
    reports = (post.body for post in posts if parse_report(post.author, post.body))
    link = address or _HUD_LINK.search(next(reports, ""))
    repository = (link and link["repository"]) or repository or (_HUD_DEFAULT if link else None)
    title = _take_title(posts[0], repository) if signed else heading
    if len(title) > MAX_LINE_LENGTH:
        raise UserError(f"Its title is over {MAX_LINE_LENGTH:,} characters long. Shorten it.")
    described = not parse_report(posts[0].author, posts[0].body)
    opening = posts.pop(0) if described else Comment(author=None, body="")
    return repository, PullSnapshot(
        number=int(link["number"]) if link else _number(title, opening, posts, file_stem),
        title=title or None,
        body=opening.body,
        author=opening.author,
        created_at=opening.created_at,
        comments=posts,
    )


def _take_address(lines: list[str]) -> re.Match[str] | None:
    """People often paste the page's address above it."""
    address = _ADDRESS_LINE.fullmatch(lines[0])
    if address:
        lines[0] = ""
    return address


def _is_signed(lines: list[str]) -> bool:
    bylined = any(_BYLINE.fullmatch(line) for line in lines[1:_MAX_HEADING_LINES])
    return bool(_SIGNATURE.fullmatch(lines[-1].strip())) or (
        not bylined and any(map(_SIGNATURE.fullmatch, lines))
    )


def _bylined_posts(lines: list[str]) -> tuple[str, list[Comment]]:
    """The title and the posts."""
    marks = [(i, mark) for i, line in enumerate(lines) if i and (mark := _BYLINE.fullmatch(line))]
    if not marks or sum(map(bool, lines[: marks[0][0]])) > _MAX_HEADING_LINES:
        return "", []

    def stands_alone(index: int) -> bool:
        return not lines[index - 1] and not any(lines[index + 1 : index + 2])

    if stands_alone(marks[0][0]):  # then a "[rank0]" inside a pasted log is no author
        marks = [(index, mark) for index, mark in marks if stands_alone(index)]
    ends = [index for index, _ in marks[1:]] + [len(lines)]
    title = next(filter(None, reversed(lines[: marks[0][0]])), "")
    return title.strip(), [
        Comment(author=mark["login"], body="\n".join(lines[index + 1 : end]).strip())
        for (index, mark), end in zip(marks, ends, strict=True)
    ]


def _signed_posts(lines: list[str]) -> list[Comment]:
    """The title is still in the first of these."""
    posts, start = [], 0
    for index, line in enumerate(lines):
        if mark := _SIGNATURE.fullmatch(line.strip()):
            body = "\n".join(lines[start:index]).strip()
            posts.append(Comment(author=mark["login"], body=body, created_at=_time(mark["time"])))
            start = index + 1
    if unsigned := "\n".join(lines[start:]).strip():
        posts.append(Comment(author=None, body=unsigned))
    return posts


def _time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text.replace("’", "'"), "%b %d '%y %H:%M").replace(tzinfo=UTC)
    except ValueError:
        return None


def _take_title(opening: Comment, repository: str | None) -> str:
    lines = opening.body.split("\n")
    prefix = f"{(repository or '').partition('/')[2]} ".lower()
    named = (i for i, line in enumerate(lines[:4]) if line.lower().startswith(prefix))
    index = next(named, None)
    opening.body = "\n".join(lines[(index or 0) + 1 :]).strip()
    return (lines[0] if index is None else lines[index][len(prefix) :]).strip()


def _number(title: str, opening: Comment, comments: list[Comment], file_stem: str) -> int:
    """For a page without a link to itself: its stack list or its file's name."""
    named = _FILE_NUMBER.fullmatch(file_stem)
    numbers = [int(named[1])] if named else []
    if not is_bot(opening.author):  # the cherry-pick bot copies the title too
        own = [opening, *(comment for comment in comments if comment.author == opening.author)]
        numbers += [
            found.marked
            for post in own
            for found in parse_stack_lists(post.body)
            if found.marked and _same_title(title, found.titles.get(found.marked, title))
        ]
    if not numbers:
        raise UserError("The page does not show its PR's number. Rename it, as in pr-12345.txt.")
    return max(numbers)  # a copy of a list is younger than the PR that it marks


def _same_title(first: str, second: str) -> bool:
    return re.findall(r"\w+", first.casefold()) == re.findall(r"\w+", second.casefold())
