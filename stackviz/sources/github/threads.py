"""The conversations about a PR's lines.

The comments of each thread cost as much as a whole PR's list of threads, so the list comes first.
"""

from collections.abc import Callable, Iterable, Mapping

from stackviz.snapshot import Comment, ReviewThread
from stackviz.sources.github import batches
from stackviz.sources.github.answer import Json, dig, is_app, login, moment, nodes
from stackviz.sources.github.queries import PAGE, first, pull
from stackviz.sources.github.reads import Batch
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.results import cursor_at, joined

_MOST_COMMENTS = 20  # of one thread, the latest
_LONGEST_COMMENT = 2000
_COMMENTS = f"""comments(last: {_MOST_COMMENTS}) {{
  nodes {{ body createdAt url author {{ __typename login }} }} }}"""

THREADS = Batch(
    name="Threads",
    gives="review threads",
    needs="Pull requests",
    largest=100,
    example=lambda example: _field(example.number, None),
)
THREAD_COMMENTS = Batch(
    name="ThreadComments",
    gives="the comments in review threads",
    needs="Pull requests",
    largest=25,
    example=lambda example: _field(example.number, None, 1, _COMMENTS),
)


def _field(number: int, after: str | None, size: int = 100, more: str = "") -> str:
    fields = f"path line isResolved isOutdated {more}"
    return pull(number, f"reviewThreads({first(after, size)}) {{ {PAGE} nodes {{ {fields} }} }}")


def list_threads(remote: Remote, numbers: Iterable[int]) -> dict[int, list[ReviewThread]]:
    """Without their comments. A PR is left out unless all of its threads came."""
    return _fetch(remote, THREADS, numbers, _field)


def fetch_threads(remote: Remote, counts: Mapping[int, int]) -> dict[int, list[ReviewThread]]:
    """With their comments. `counts` says how many threads each PR has."""

    def field(number: int, after: str | None) -> str:
        return _field(number, after, min(counts[number], 100), _COMMENTS)

    return _fetch(remote, THREAD_COMMENTS, counts, field)


def _fetch(
    remote: Remote, batch: Batch, numbers: Iterable[int], field: Callable[[int, str | None], str]
) -> dict[int, list[ReviewThread]]:
    found = batches.each_paged(remote, batch, numbers, field, cursor_at("reviewThreads"))
    return {
        number: [_thread(node) for node in threads]
        for number, pages in found.items()
        if (threads := joined(pages, "reviewThreads")) is not None
    }


def _thread(node: Json) -> ReviewThread:
    return ReviewThread(
        path=node["path"],
        line=node.get("line"),
        resolved=node["isResolved"],
        outdated=node["isOutdated"],
        comments=[_comment(comment) for comment in nodes(dig(node, "comments")) or []],
    )


def _comment(node: Json) -> Comment:
    return Comment(
        author=login(node, "author"),
        body=node["body"][:_LONGEST_COMMENT],
        created_at=moment(node["createdAt"]),
        url=node["url"] if node["url"].startswith(("https://", "http://")) else None,
        by_bot=is_app(node, "author"),
    )
