"""Trying every kind of read once on a real repository. No result quotes the repository's data."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from stackviz.sources.github import batches, reads, refusals
from stackviz.sources.github.answer import dig, nodes
from stackviz.sources.github.client import Client, optional
from stackviz.sources.github.errors import (
    Forbidden,
    GitHubError,
    RateLimited,
    Unauthorized,
    Unreadable,
)
from stackviz.sources.github.limits import Limits
from stackviz.sources.github.queries import REPOSITORY
from stackviz.sources.github.reads import Batch, Endpoint, Example, Query, Read
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.repository import TRUNK
from stackviz.sources.github.runs import fetch_checks

_SEARCHED_FOR_A_JOB = 10

EXAMPLES = Query(
    name="Examples",
    fields=f"""{REPOSITORY} {{
        pullRequests(first: 80, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
          nodes {{ number headRefName headRefOid }} }} }}
      trunk: {REPOSITORY} {{ {TRUNK} }}""",
)


@dataclass(frozen=True)
class Trial:
    name: str
    outcome: Literal["ok", "partial", "failed", "untried"]
    text: str
    seconds: float = 0
    points: int | None = None  # None for REST, and where GitHub sets no limit


def try_each(client: Client, name: str) -> Iterator[Trial]:
    """A batch is as large as in a sync, so that its time and points mean something."""
    examples = _examples(Remote(client, name))
    for read in reads.all_of(Read):
        if isinstance(read, Query | Batch | Endpoint) and read is not EXAMPLES:
            remote = Remote(client, name, Limits())
            if request := _request(remote, read, examples):
                yield _trial(remote, read, request)
            else:
                yield Trial(read.name, "untried", "There is nothing to try it on.")


def _examples(remote: Remote) -> list[Example]:
    data = remote.ask(EXAMPLES).data
    trunk = dig(data, "trunk", "defaultBranchRef") or {}
    pulls = nodes(dig(data, "repository", "pullRequests")) or []
    heads = {pull["number"]: pull["headRefOid"] for pull in pulls[:_SEARCHED_FOR_A_JOB]}
    jobs = []
    with optional():
        lists = fetch_checks(remote, heads).values()
        jobs = [check.id for checks in lists for check in checks.failed or [] if check.id]
    branch, tip = trunk.get("name", "main"), dig(trunk, "target", "oid") or "0" * 40
    plain = Example(remote.name, branch, tip, 1, branch, tip, next(iter(jobs), None))
    return [
        replace(plain, number=p["number"], head_ref=p["headRefName"], head_sha=p["headRefOid"])
        for p in pulls
    ] or [plain]


def _request(
    remote: Remote, read: Query | Batch | Endpoint, examples: list[Example]
) -> Callable[[], object] | None:
    if isinstance(read, Endpoint):
        path = read.example(examples[0])
        return partial(_get, remote, read, path) if path else None
    if isinstance(read, Query):
        return partial(_ask, remote, read, read.fields, read.example(examples[0]))
    fields = list(dict.fromkeys(map(read.example, examples)))[: read.largest]
    return partial(_ask, remote, read, batches.text(read, fields), {})


def _get(remote: Remote, endpoint: Endpoint, path: str) -> None:
    with remote.using(endpoint), remote.client.download(f"/repos/{remote.name}{path}"):
        pass


def _ask(remote: Remote, read: Read, fields: str, variables: dict[str, object]) -> None:
    reply = remote.send(read, fields, variables)
    for error in reply.answer.errors:
        parts = reply.document.parts_in([error])
        for part in parts:
            remote.limits.failed(part, refusals.cause_of(error), [read.name], costly=False)
        if not parts and error.get("type") != "NOT_FOUND":
            raise GitHubError(f"GitHub says: {remote.client.quote(str(error.get('message')))}")


def _trial(remote: Remote, read: Read, request: Callable[[], object]) -> Trial:
    before, began = remote.client.budget.allowances.get("graphql"), time.monotonic()
    trial = Trial(read.name, "ok", "")
    try:
        request()
    except (RateLimited, Unauthorized):
        raise
    except GitHubError as error:
        trial = Trial(read.name, "partial" if read.part else "failed", str(error))
        if isinstance(error, Unreadable) and not isinstance(error, Forbidden) and read.part:
            trial = Trial(read.name, "untried", "What it was tried on is gone.")
    if trial.outcome != "failed" and (missing := refusals.describe(remote.limits)):
        trial = Trial(read.name, "partial", missing)
    after = remote.client.budget.allowances.get("graphql")
    counted = before and after and before.reset_at == after.reset_at
    points = before.left - after.left if before and after and counted else None
    return replace(
        trial,
        seconds=time.monotonic() - began,
        points=None if isinstance(read, Endpoint) else points,
    )
