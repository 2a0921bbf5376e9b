"""Text pasted into the filter bar that names one PR."""

import re
from collections.abc import Sequence

from stackviz.errors import UserError
from stackviz.formats.pull_names import parse_pull_name
from stackviz.stacks import search
from stackviz.stacks.models import PullRequest, Repository

_REVISION = re.compile(
    r"(?:Differential Revision: *)?(?:https?://\S*/)?(?P<id>D\d{4,})/?", re.ASCII | re.IGNORECASE
)


def targets(text: str, repositories: Sequence[Repository]) -> list[tuple[str, int]]:
    """The repository names and PR numbers that the text can mean; none if it is a filter."""
    if len(text) > search.MAX_LENGTH:
        return []
    if revision := _REVISION.fullmatch(text):
        return _with_revision(revision["id"].upper(), repositories)
    if not (named := parse_pull_name(text)):
        return []
    name, number = named
    if name:
        return [(name, number)]
    stored = PullRequest.objects.filter(repository__in=repositories, number=number)
    names = list(stored.values_list("repository__name", flat=True))
    names = names or [r.name for r in repositories if r.followed or len(repositories) == 1]
    if not names:
        raise UserError(f"No stored repository has #{number}. Paste its address instead.")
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
