"""Text pasted into the filter bar that names one PR, or one stack."""

import re
from collections.abc import Sequence

from stackviz.errors import UserError
from stackviz.formats.pull_names import parse_pull_name
from stackviz.stacks import search
from stackviz.stacks.models import PullRequest, Repository, Stack

_REVISION = re.compile(
    r"(?:Differential Revision: *)?(?:https?://\S*/)?(?P<id>D\d{4,})/?", re.ASCII | re.IGNORECASE
)
_STACK_URL = re.compile(
    r"https?://\S{1,300}(?:/stack/|[?&]stack=)(?P<id>[0-9]{1,15})(?:[/?#&]\S*)?"
)


def targets(text: str, repositories: Sequence[Repository]) -> list[tuple[str, int]]:
    """The repository names and PR numbers that the text can mean; none if it is a filter."""
    if text.partition(":")[0].lstrip("-").lower() in search.QUALIFIERS:
        return []
    if named := parse_pull_name(text):
        return _with_number(*named, repositories)
    if len(text) > search.MAX_LENGTH:
        return []
    if revision := _REVISION.fullmatch(text):
        return _with_revision(revision["id"].upper(), repositories)
    if url := _STACK_URL.fullmatch(text):
        return _of_stack(int(url["id"]), repositories)
    return []


def _of_stack(stack_id: int, repositories: Sequence[Repository]) -> list[tuple[str, int]]:
    """The PR of its next step."""
    stack = Stack.by_any_id(stack_id, list(repositories))
    if not (stack and stack.verdict):
        raise UserError(f"There is no stack {stack_id} here. Paste the URL of one of its PRs.")
    answer = stack.answer
    number = answer.actions[0].pull if answer.actions else answer.pulls[0].number
    return [(stack.repository.name, number)]


def _with_number(
    name: str | None, number: int, repositories: Sequence[Repository]
) -> list[tuple[str, int]]:
    if name:
        return [(name, number)]
    stored = PullRequest.objects.filter(repository__in=repositories, number=number)
    names = list(stored.values_list("repository__name", flat=True))
    names = names or [r.name for r in repositories if r.followed or len(repositories) == 1]
    if not names:
        raise UserError(f"No stored repository has #{number}. Paste its URL instead.")
    return [(name, number) for name in names]


def _with_revision(revision: str, repositories: Sequence[Repository]) -> list[tuple[str, int]]:
    pulls = PullRequest.objects.filter(stack__in=search.with_revision(repositories, revision))
    found = [
        (pull.repository.name, pull.number)
        for pull in pulls.select_related("repository").defer("snapshot_json", "facts_json")
        if pull.answer.differential_revision == revision
    ]
    if not found:
        raise UserError(f"No stored pull request has Differential Revision {revision}.")
    return found
