"""Repository-wide reads: the poll, the repository's facts, and listings of PRs."""

import hashlib
import json
from dataclasses import dataclass

from stackviz.sources.github import batches, reads, summaries
from stackviz.sources.github.answer import Json, dig, nodes
from stackviz.sources.github.errors import Unavailable
from stackviz.sources.github.parts import RepositoryPart
from stackviz.sources.github.queries import PAGE, REPOSITORY, aliased
from stackviz.sources.github.reads import Batch, Fragment, Query
from stackviz.sources.github.remote import IDENTITY, Remote
from stackviz.sources.github.results import Result
from stackviz.sources.github.summaries import LISTED_FIELDS, SUMMARY, ListedPull, Summary

NEWEST_FIRST = {"field": "CREATED_AT", "direction": "DESC"}  # stable, so a scan skips nothing
LAST_CHANGED_FIRST = {"field": "UPDATED_AT", "direction": "DESC"}

_BY_LAST_CHANGE = "orderBy: {field: UPDATED_AT, direction: DESC}"
_LISTED = f"{PAGE} nodes {{ {LISTED_FIELDS} }}"

TRUNK = Fragment(
    name="Trunk",
    gives="the default branch",
    needs="Contents",
    on="Repository",
    fields="defaultBranchRef { name target { oid } }",
)
LAST_ISSUE = Fragment(
    name="LastIssue",
    gives="changes to issues",
    needs="Issues",
    on="Repository",
    fields=f"issues(first: 1, {_BY_LAST_CHANGE}) {{ nodes {{ updatedAt }} }}",
)
SIGNATURE = Fragment(
    name="Signature",
    gives="the shared poll of quiet repositories",
    needs="Contents, Checks and Commit statuses",
    on="Repository",
    fields=f"""databaseId nameWithOwner isPrivate defaultBranchRef {{ name target {{ oid }} }}
      last: pullRequests(first: 1, {_BY_LAST_CHANGE}) {{ nodes {{ number updatedAt }} }}
      open: pullRequests(first: 50, states: [OPEN], {_BY_LAST_CHANGE}) {{
        nodes {{ number updatedAt statusCheckRollup {{ state }} }} }}""",
)
# What may fail has a root of its own, so that its error cannot null the listing.
POLL = Query(
    name="Poll",
    largest=SUMMARY.largest,
    fields=f"""{REPOSITORY} {{ databaseId nameWithOwner isPrivate
        pullRequests(first: 100, {_BY_LAST_CHANGE}) {{ {_LISTED} }} }}
      trunk: {REPOSITORY} {{ {TRUNK} }} issue: {REPOSITORY} {{ {LAST_ISSUE} }}""",
)
LIST = Query(
    name="List",
    variables="$size: Int!, $after: String, $states: [PullRequestState!], $order: IssueOrder!",
    fields=f"""{REPOSITORY} {{
      pullRequests(first: $size, after: $after, states: $states, orderBy: $order) {{
        {_LISTED} }} }}""",
    example=lambda example: {"size": 100, "order": NEWEST_FIRST, "states": ["OPEN"]},
)
FACTS = Batch(
    name="Facts",
    largest=20,
    top_level=True,
    example=lambda example: " ".join(
        f"{part.name}: " * bool(index) + _facts_field(part)
        for index, part in enumerate(reads.all_of(RepositoryPart))
    ),
)


@dataclass(frozen=True)
class Signature:
    """While it stays the same, nothing much has happened in a repository."""

    checksum: str
    numbers: list[int]  # the open PRs whose checks it covers


@dataclass(frozen=True)
class Poll:
    """None is unknown."""

    github_id: int | None
    name: str
    private: bool
    default_branch: str | None
    trunk_tip: str | None
    last_issue_change: str | None
    pulls: list[ListedPull]
    cursor: str | None
    summaries: list[Summary]
    signature: Signature | None


def fetch_poll(remote: Remote, numbers: list[int], *, with_signature: bool = False) -> Poll:
    """One point buys the last 100 changes, the trunk's tip and these PRs' summaries."""

    def fields(size: int) -> str:
        asked = aliased([summaries.field(number) for number in numbers[:size]])
        extras = {"summaries": asked, "signature": SIGNATURE if with_signature else ""}
        roots = (f"{name}: {REPOSITORY} {{ {text} }}" for name, text in extras.items() if text)
        return " ".join([POLL.fields, *roots])

    reply, items, cursor = remote.page(POLL, "pullRequests", fields=fields)
    data, repository = reply.answer.data, reply.answer.data["repository"]
    results = [
        Result.of(reply.answer, reply.document, "summaries", f"a{index}")
        for index in range(len(numbers))
    ]
    remote.note_parts(POLL, reply, [TRUNK, LAST_ISSUE] + [SIGNATURE] * with_signature)
    return Poll(
        github_id=repository.get("databaseId"),
        name=repository["nameWithOwner"],
        private=repository["isPrivate"],
        default_branch=dig(data, "trunk", "defaultBranchRef", "name"),
        trunk_tip=dig(data, "trunk", "defaultBranchRef", "target", "oid"),
        last_issue_change=last_issue_change(data.get("issue")),
        pulls=[ListedPull.of(item) for item in items],
        cursor=cursor,
        summaries=[summaries.read_summary(r) for r in results if r.value and not r.damaged],
        signature=read_signature(Result.of(reply.answer, reply.document, "signature")),
    )


def last_issue_change(repository: Json | None) -> str | None:
    return dig(repository, "issues", "nodes", 0, "updatedAt")


def read_signature(result: Result) -> Signature | None:
    if result.damaged or (pulls := nodes(dig(result.value, "open"))) is None:
        return None
    checksum = hashlib.sha1(json.dumps(result.value, sort_keys=True).encode()).hexdigest()
    return Signature(checksum, [pull["number"] for pull in pulls])


def _facts_field(part: RepositoryPart) -> str:
    return f"{REPOSITORY} {{ {part} }}"


def fetch_facts(remote: Remote) -> Json:
    """The Repository's fields, from each `RepositoryPart` that came whole."""
    parts = [part for part in reads.all_of(RepositoryPart) if not remote.has_dropped(part)]
    results = batches.each(remote, FACTS, {part.name: _facts_field(part) for part in parts})
    facts: Json = {}
    for part in parts:
        result = results[part.name]
        if result.value and not result.damaged and not result.lacks(part):
            facts |= part.read(result.value)
    return facts


def fetch_identity(remote: Remote) -> tuple[int | None, str]:
    """The repository's id and present name. GitHub follows renames."""

    def attempt() -> Json:
        if found := remote.send(IDENTITY, IDENTITY.fields, {}).answer.data.get("repository"):
            return found
        raise Unavailable("GitHub's answers are incomplete. Try again in a few minutes.")

    found = remote.client.persist(attempt)
    return found.get("databaseId"), found["nameWithOwner"]


def list_pulls(
    remote: Remote, order: Json, after: str | None, *, only_open: bool = False
) -> tuple[list[ListedPull], str | None]:
    """There is no filter for closed PRs, because GitHub times out on it in a large repository."""
    states = ["OPEN"] if only_open else None
    _, items, cursor = remote.page(LIST, "pullRequests", order=order, after=after, states=states)
    return [ListedPull.of(item) for item in items], cursor
