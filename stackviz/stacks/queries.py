"""The questions that the API, the commands and the MCP tools ask, answered in the public types.

`site` is the app's URL, for links.
"""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from stackviz.stacks import public, search
from stackviz.stacks.models import PullRequest, Repository, Stack

_MAX_NUMBER = 2**31 - 1
_MOST_BY_NAME = 200  # a branch's name can be used again and again


def stacks(
    repository: Repository, query: search.Query, site: str, limit: int | None, offset: int = 0
) -> public.Page[public.Stack]:
    found = search.stacks([repository], query)
    rows = found.only("answer_json", "repository", "synced_at")[offset:][:limit]
    for row in rows:
        row.repository = repository
    items = [public.stack(row, repository.name, site) for row in rows]
    is_whole = not offset and (limit is None or len(items) < limit)
    return public.Page(items, len(items) if is_whole else found.count())


def stack(repository: Repository, stack_id: int, site: str) -> public.Stack | None:
    row = Stack.by_any_id(stack_id, [repository])
    return public.stack(row, repository.name, site) if row and row.verdict else None


def pulls(
    repository: Repository,
    site: str,
    *,
    numbers: Collection[int] = (),
    branches: Collection[str] = (),
    head_shas: Collection[str] = (),
) -> list[public.Pull]:
    """The PRs with any of these numbers, head branches or head commits, the newest first.

    A branch on a fork is written "author:name", and finds only an open PR.
    """
    numbers = [*numbers, *_from_forks(repository, branches)]
    matches = Q(number__in=[number for number in numbers if 0 < number <= _MAX_NUMBER])
    for column, values in {"head_ref": branches, "head_sha": head_shas}.items():
        if usable := [value for value in values if value and value.isprintable()]:
            # A subquery for each, since SQLite would scan the repository for a plain OR.
            named = repository.pulls.filter(**{f"{column}__in": usable})
            matches |= Q(number__in=named.values("number"))
    rows = answered_pulls(repository).filter(matches).order_by("-number")
    return [public.pull(row, repository.name, site) for row in rows[: len(numbers) + _MOST_BY_NAME]]


def _from_forks(repository: Repository, branches: Collection[str]) -> list[int]:
    wanted = {branch.lower() for branch in branches if ":" in branch and branch.isprintable()}
    authors = {branch.partition(":")[0] for branch in wanted}
    rows = answered_pulls(repository).filter(state="open", head_ref="", author__in=authors)
    return [row.number for row in rows if (row.answer.branch or "").lower() in wanted]


def answered_pulls(repository: Repository) -> QuerySet[PullRequest]:
    """The PRs that have an answer, without their large columns."""
    answered = PullRequest.objects.filter(repository=repository).exclude(answer_json="")
    return answered.only("number", "stack", "head_sha", "answer_json")
