"""Every GraphQL text that is sent.

A query costs one point for each 100 connections that it opens, however long they are. So many PRs
share a request, each under an alias of its own: a `Batch` says how, and how many at most.
"""

import json
from collections.abc import Iterable
from typing import NamedTuple


class Batch(NamedTuple):
    name: str
    largest: int
    fragments: str = ""


_PAGE = "pageInfo { hasNextPage endCursor }"
_NAMED = "$owner: String!, $name: String!"
_REPOSITORY = "repository(owner: $owner, name: $name)"
_WHO = "author { login } authorAssociation"

VIEWER = "query Viewer { viewer { login } }"

IDENTITY = f"query Identity({_NAMED}) {{ {_REPOSITORY} {{ databaseId nameWithOwner }} }}"

TEAM = f"""query Team($org: String!, $slug: String!, $after: String) {{
  organization(login: $org) {{ team(slug: $slug) {{
    members(first: 100, after: $after) {{ {_PAGE} nodes {{ login }} }} }} }} }}"""

OWN_PULLS = """query OwnPulls { viewer { login
  pullRequests(first: 100, states: [OPEN], orderBy: {field: UPDATED_AT, direction: DESC}) {
    pageInfo { hasNextPage } nodes { number repository { nameWithOwner } } } } }"""

SEARCH = """query Search($words: String!) {
  search(query: $words, type: ISSUE, first: 100) { nodes { ... on PullRequest { number } } } }"""

RELEASES = f"""query Releases({_NAMED}) {{ {_REPOSITORY} {{
  refs(refPrefix: "refs/heads/", query: "release", last: 100) {{ nodes {{ name }} }} }} }}"""

_ENTRIES = f"{_PAGE} nodes {{ number state updatedAt headRefOid }}"

LIST = Batch("List", 100)
LIST_QUERY = f"""query List({_NAMED}, $size: Int!, $after: String,
    $states: [PullRequestState!], $order: IssueOrder!) {{ {_REPOSITORY} {{
  pullRequests(first: $size, after: $after, states: $states, orderBy: $order) {{ {_ENTRIES} }}
}} }}"""

HISTORY = Batch("History", 100)
HISTORY_QUERY = f"""query History({_NAMED}, $size: Int!, $after: String,
    $since: GitTimestamp, $until: GitTimestamp) {{ {_REPOSITORY} {{
  defaultBranchRef {{ target {{ ... on Commit {{
    history(first: $size, after: $after, since: $since, until: $until) {{ {_PAGE}
      nodes {{ oid message committedDate committer {{ user {{ login }} }} }} }} }} }} }} }} }}"""

# The bots' edited-in-place comments and ghstack's direct-mode list come early in a thread.
WATCHED_COMMENTS = 10

_COUNTS = """statusCheckRollup { state contexts(first: 1) {
  checkRunCountsByState { state count } statusContextCountsByState { state count } } }"""

SUMMARY = Batch(
    "Summary",
    60,
    f"""fragment Summary on PullRequest {{ number state updatedAt headRefOid mergeable {_COUNTS}
      comments(first: {WATCHED_COMMENTS}) {{ nodes {{ updatedAt }} }} }}""",
)

# A PR's lists: the arguments and the fields of each.
LISTS = {
    "labels": ("", "name"),
    "comments": ("", f"fullDatabaseId body createdAt updatedAt {_WHO}"),
    "reviews": ("", f"state body submittedAt {_WHO}"),
    "reviewRequests": ("", "requestedReviewer { ... on User { login } }"),
    "timelineItems": (
        ", itemTypes: [CLOSED_EVENT, REOPENED_EVENT]",
        """__typename ... on ReopenedEvent { createdAt actor { login } }
        ... on ClosedEvent { createdAt actor { login } closer { ... on Commit { oid } } }""",
    ),
}


def quoted(text: str | None) -> str:
    """A JSON string is also a GraphQL one."""
    return json.dumps(text, ensure_ascii=False)


def _first(after: str | None, size: int = 100) -> str:
    return f"first: {size}" + (f", after: {quoted(after)}" if after else "")


def pull_list(name: str, after: str | None = None) -> str:
    arguments, fields = LISTS[name]
    return f"{name}({_first(after)}{arguments}) {{ {_PAGE} nodes {{ {fields} }} }}"


DETAILS = Batch(
    "Details",
    40,
    f"""fragment Details on PullRequest {{
      number title body state isDraft createdAt updatedAt closedAt mergedAt
      author {{ login }} mergedBy {{ login }} mergeCommit {{ oid }} mergeable reviewDecision
      headRefName headRefOid baseRefName isCrossRepository
      headRef {{ target {{ ... on Commit {{ oid committedDate }} }} }}
      {_COUNTS} {" ".join(map(pull_list, LISTS))} }}""",
)
MORE = Batch("More", 20)
FILES = Batch("Files", 50)
ANCESTRY = Batch("Ancestry", 80)
DEEP_ANCESTRY = Batch("DeepAncestry", 40)
_WORKFLOW_RUN = "workflowRun { databaseId event workflow { id name } }"
RUNS = Batch(
    "Runs",
    25,
    f"""fragment Runs on StatusCheckRollupContextConnection {{ {_PAGE} nodes {{ __typename
      ... on StatusContext {{ context state targetUrl }}
      ... on CheckRun {{ databaseId name status conclusion startedAt completedAt detailsUrl summary
        checkSuite {{ {_WORKFLOW_RUN} }} }} }} }}""",
)


def pull(number: int, fields: str) -> str:
    return f"pullRequest(number: {number:d}) {{ {fields} }}"


def pull_files(number: int, after: str | None) -> str:
    return pull(number, f"headRefOid files({_first(after)}) {{ {_PAGE} nodes {{ path }} }}")


def _runs(after: str | None) -> str:
    # A workflow that could not start has a suite, and no run in the rollup.
    suites = f"commit {{ checkSuites(last: 100) {{ nodes {{ conclusion {_WORKFLOW_RUN} }} }} }}"
    return f"""statusCheckRollup {{ contexts({_first(after)}) {{ ...Runs }}
      {"" if after else suites} }}"""


def pull_runs(number: int, after: str | None) -> str:
    return pull(number, f"headRefOid {_runs(after)}")


def commit_runs(sha: str, after: str | None) -> str:
    return f"object(oid: {quoted(sha)}) {{ ... on Commit {{ {_runs(after)} }} }}"


def comparison(trunk: str, branch: str, size: int = 0, after: str | None = None) -> str:
    """How far `branch` is ahead of `trunk`, and its last `size` commits."""
    commits = f"""headTarget {{ ... on Commit {{ history({_first(after, size)}) {{
      {_PAGE} nodes {{ oid message tree {{ oid }} }} }} }} }}"""
    return f"""ref(qualifiedName: {quoted(f"refs/heads/{trunk}")}) {{
      compare(headRef: {quoted(branch)}) {{ aheadBy {commits if size else ""} }} }}"""


def _aliased(fields: Iterable[str]) -> str:
    return " ".join(f"a{index}: {field}" for index, field in enumerate(fields))


def batched(batch: Batch, fields: list[str]) -> str:
    return f"""query {batch.name}({_NAMED}) {{
      {_REPOSITORY} {{ {_aliased(fields)} }} }} {batch.fragments}"""


def poll(summaries: list[str]) -> str:
    """What may fail has a root of its own, so that its error cannot null the listing."""
    riders = f"summaries: {_REPOSITORY} {{ {_aliased(summaries)} }}"
    return f"""query Poll({_NAMED}) {{
      {_REPOSITORY} {{ databaseId nameWithOwner isPrivate
        defaultBranchRef {{ name target {{ oid }} }}
        pullRequests(first: 100, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
          {_ENTRIES} }} }}
      files: {_REPOSITORY} {{
        rules: object(expression: "HEAD:.github/merge_rules.yaml") {{ ... on Blob {{ text }} }}
        probot: object(expression: "HEAD:.github/pytorch-probot.yml") {{ ... on Blob {{ text }} }}
      }}
      incidents: {_REPOSITORY} {{ issues(first: 20, states: [OPEN], labels: ["ci: sev"]) {{
        nodes {{ title url labels(first: 100) {{ nodes {{ name }} }} }} }} }}
      {riders if summaries else ""} }} {SUMMARY.fragments if summaries else ""}"""
