"""A PR's conversation, where the bots report too."""

from stackviz.snapshot import Comment
from stackviz.sources.github.answer import Json, is_app, login, moment, nodes
from stackviz.sources.github.parts import PagedList, PullPart
from stackviz.sources.github.queries import AUTHOR

# The bots' edited-in-place comments and ghstack's direct-mode list come early in a thread.
_WATCHED = 10
_LIST = PagedList("comments", f"fullDatabaseId body createdAt updatedAt {AUTHOR}")


def _comment(node: Json, pull_url: str) -> Comment:
    key = node.get("fullDatabaseId")
    return Comment(
        author=login(node, "author"),
        body=node["body"],
        id=int(key) if key else None,
        created_at=moment(node["createdAt"]),
        updated_at=moment(node["updatedAt"]),
        association=node["authorAssociation"],
        url=f"{pull_url}#issuecomment-{key}" if key else None,
        by_bot=is_app(node, "author"),
    )


def _last_edit(pull: Json) -> str | None:
    comments = (nodes(pull.get("comments")) or [])[:_WATCHED]
    return max((comment["updatedAt"] for comment in comments), default=None)


COMMENTS = PullPart(
    name="Comments",
    gives="comments",
    needs="Pull requests",
    lists=(_LIST,),
    read=lambda pull: {"comments": _LIST.read(pull, lambda node: _comment(node, pull["url"]))},
    decides_landing=True,
    watch=_last_edit,
    watched_fields=f"comments(first: {_WATCHED}) {{ nodes {{ updatedAt }} }}",
)
