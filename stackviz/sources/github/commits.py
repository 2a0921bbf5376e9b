"""The history of the default branch."""

from datetime import datetime

from stackviz.snapshot import CommitSnapshot
from stackviz.sources.github.answer import Json, dig
from stackviz.sources.github.queries import PAGE, REPOSITORY
from stackviz.sources.github.reads import Query
from stackviz.sources.github.remote import Remote

HISTORY = Query(
    name="History",
    gives="the trunk's commits",
    needs="Contents",
    variables="$size: Int!, $after: String, $since: GitTimestamp, $until: GitTimestamp",
    fields=f"""{REPOSITORY} {{ defaultBranchRef {{ target {{ ... on Commit {{
      history(first: $size, after: $after, since: $since, until: $until) {{ {PAGE}
        nodes {{ oid message committedDate committer {{ user {{ login }} }} }} }} }} }} }} }}""",
    example=lambda example: {"size": 100},
)


def list_commits(
    remote: Remote, after: str | None = None, between: tuple[datetime, datetime] | None = None
) -> tuple[list[CommitSnapshot], str | None]:
    """A page of the default branch, newest first."""
    variables: Json = {"after": after}
    if between:
        variables |= {"since": between[0].isoformat(), "until": between[1].isoformat()}
    _, items, cursor = remote.page(HISTORY, "defaultBranchRef", "target", "history", **variables)
    commits = [
        CommitSnapshot(
            oid=item["oid"],
            message=item["message"],
            committed_at=datetime.fromisoformat(item["committedDate"]),
            committer=dig(item, "committer", "user", "login"),
        )
        for item in items
    ]
    return commits, cursor
