"""Cheap looks at many repositories in one request."""

from collections.abc import Hashable, Mapping
from typing import TypeVar

from stackviz.sources.github import summaries
from stackviz.sources.github.answer import Json
from stackviz.sources.github.errors import GitHubError
from stackviz.sources.github.queries import aliased, repository
from stackviz.sources.github.reads import Batch
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.repository import LAST_ISSUE, SIGNATURE
from stackviz.sources.github.results import Result

K = TypeVar("K", bound=Hashable)

FOCUS = Batch(
    name="Focus",
    largest=74,  # with two connections each, so many cost one point
    top_level=True,
    example=lambda example: summary_field(example.repository, example.number),
)
QUIET = Batch(
    name="Quiet",
    largest=98,  # two fields and three connections for each of 49 repositories cost one point
    top_level=True,
    example=lambda example: signature_field(example.repository),
)


def summary_field(name: str, number: int) -> str:
    return repository(name, summaries.field(number))


def signature_field(name: str) -> str:
    return repository(name, str(SIGNATURE))


def issue_field(name: str) -> str:
    return repository(name, str(LAST_ISSUE))


def look(remote: Remote, batch: Batch, fields: Mapping[K, str]) -> dict[K, Result]:
    """One try for each key. After a fault the rest is left out, for each repository to ask alone.

    That way the one that causes it gets the error, and holds up no other.
    """
    waiting, results = list(fields), {}

    def build(size: int) -> tuple[str, Json]:
        return aliased([fields[key] for key in waiting[:size]]), {}

    while waiting:
        try:
            reply = remote.try_sized(batch, len(waiting), build)
        except GitHubError:
            break
        for index, key in enumerate(waiting[: reply.size]):
            results[key] = Result.of(reply.answer, reply.document, f"a{index}")
        del waiting[: reply.size]
    return results
