"""Repository-wide reads: the poll, listings of PRs, and the trunk's history."""

import re
from dataclasses import dataclass
from datetime import datetime

from stackviz.snapshot import CommitSnapshot, Incident
from stackviz.sources.github import queries, summaries
from stackviz.sources.github.answer import Answer, Json, dig, nodes
from stackviz.sources.github.errors import Unavailable
from stackviz.sources.github.remote import Part, Remote
from stackviz.sources.github.summaries import ListedPull, Summary

NEWEST_FIRST = {"field": "CREATED_AT", "direction": "DESC"}  # stable, so a scan skips nothing
LAST_CHANGED_FIRST = {"field": "UPDATED_AT", "direction": "DESC"}

_MERGE_BOT = re.compile(r"^mergebot: *true\b", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class RuleFiles:
    merge_rules: str
    merge_bot: bool | None  # None without the bots' configuration file


@dataclass(frozen=True)
class Poll:
    """None is unknown."""

    github_id: int | None
    name: str
    private: bool
    default_branch: str | None
    trunk_tip: str | None
    entries: list[ListedPull]
    cursor: str | None
    summaries: list[Summary]
    files: RuleFiles | None
    incidents: list[Incident] | None


def fetch_poll(remote: Remote, numbers: list[int]) -> Poll:
    """One point buys the last 100 changes, the rules, the incidents and some PRs' summaries."""

    def build(size: int) -> tuple[str, Json]:
        return queries.poll([summaries.field(number) for number in numbers[:size]]), {}

    answer, items, cursor = remote.page(queries.SUMMARY, build, "pullRequests")
    repository = answer.data["repository"]
    riders = [Part.of(answer, "summaries", index) for index in range(len(numbers))]
    return Poll(
        github_id=repository.get("databaseId"),
        name=repository["nameWithOwner"],
        private=repository["isPrivate"],
        default_branch=dig(repository, "defaultBranchRef", "name"),
        trunk_tip=dig(repository, "defaultBranchRef", "target", "oid"),
        entries=[ListedPull.of(item) for item in items],
        cursor=cursor,
        summaries=[
            summaries.read_summary(part) for part in riders if part.value and not part.damaged
        ],
        files=_rule_files(answer),
        incidents=_incidents(answer),
    )


def _rule_files(answer: Answer) -> RuleFiles | None:
    files = answer.data.get("files")
    if not files or answer.errors_under("files"):
        return None
    probot = dig(files, "probot", "text")
    merge_bot = None if probot is None else bool(_MERGE_BOT.search(probot))
    return RuleFiles(dig(files, "rules", "text") or "", merge_bot)


def _incidents(answer: Answer) -> list[Incident] | None:
    issues = nodes(dig(answer.data, "incidents", "issues"))
    if issues is None or answer.errors_under("incidents"):
        return None
    return [
        Incident(
            title=issue["title"],
            url=issue["url"],
            blocking=any(
                label["name"].lower() == "merge blocking" for label in nodes(issue["labels"]) or []
            ),
        )
        for issue in issues
    ]


def fetch_identity(remote: Remote) -> tuple[int | None, str]:
    """The repository's id and present name. GitHub follows renames."""

    def attempt() -> Json:
        if found := remote.ask_once(queries.IDENTITY).data.get("repository"):
            return found
        raise Unavailable("GitHub's answers are incomplete. Try again in a few minutes.")

    found = remote.client.persist(attempt)
    return found.get("databaseId"), found["nameWithOwner"]


def list_pulls(
    remote: Remote, order: Json, after: str | None, states: list[str] | None = None
) -> tuple[list[ListedPull], str | None]:
    variables = {"order": order, "after": after, "states": states}
    _, items, cursor = remote.page(
        queries.LIST, lambda size: (queries.LIST_QUERY, variables | {"size": size}), "pullRequests"
    )
    return [ListedPull.of(item) for item in items], cursor


def list_commits(
    remote: Remote, after: str | None = None, between: tuple[datetime, datetime] | None = None
) -> tuple[list[CommitSnapshot], str | None]:
    """A page of the default branch, newest first."""
    variables: Json = {"after": after}
    if between:
        variables |= {"since": between[0].isoformat(), "until": between[1].isoformat()}
    _, items, cursor = remote.page(
        queries.HISTORY,
        lambda size: (queries.HISTORY_QUERY, variables | {"size": size}),
        *("defaultBranchRef", "target", "history"),
    )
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
