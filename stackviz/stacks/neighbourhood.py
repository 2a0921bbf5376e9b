"""Load the PRs whose answers can depend on some changed ones, and no others."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.json import decode

from stackviz.rules.answers import State
from stackviz.rules.branches import as_head, ghstack_role, is_trunk
from stackviz.rules.facts import Observations, PullFacts
from stackviz.stacks.models import Mention, PullRequest, Repository


class Row(NamedTuple):
    pk: int
    number: int
    stack_id: int | None
    position: int
    parent: int | None
    state: State
    head_ref: str
    base_ref: str
    memory_json: str
    answer_json: str
    facts_json: str

    @property
    def observed(self) -> Observations:
        return decode(self.memory_json or "{}", type=Observations)

    @property
    def facts(self) -> PullFacts:
        return decode(self.facts_json, type=PullFacts)


def neighbourhood(repository: Repository, numbers: Iterable[int]) -> dict[int, Row]:
    rows: dict[int, Row] = {}
    visited: set[int] = set()
    stacks: set[int | None] = {None}
    frontier = set(numbers)
    while frontier:
        visited |= frontier
        found = [
            Row(*values)
            for values in repository.pulls.filter(number__in=frontier).values_list(*Row._fields)
        ]
        rows.update((row.number, row) for row in found)
        new_stacks = {row.stack_id for row in found} - stacks
        stacks |= new_stacks
        frontier = set(_neighbours(repository, frontier, found, new_stacks)) - visited
    return rows


def _neighbours(
    repository: Repository, numbers: set[int], rows: list[Row], stacks: set[int | None]
) -> Iterator[int]:
    # One plain query a link: with OR or DISTINCT, SQLite scans the whole repository.
    mentions = Mention.objects.filter(repository=repository)
    yield from mentions.filter(source__in=numbers).values_list("target", flat=True)
    yield from mentions.filter(target__in=numbers).values_list("source", flat=True)
    pulls = repository.pulls.values_list("number", flat=True)
    if stacks:
        yield from PullRequest.objects.filter(stack__in=stacks).values_list("number", flat=True)

    def chains(ref: str) -> bool:
        return (
            bool(ref)
            and ghstack_role(ref) != "base"
            and not is_trunk(ref, repository.default_branch)
        )

    if bases := {as_head(row.base_ref) for row in rows if chains(row.base_ref)}:
        yield from pulls.filter(head_ref__in=bases)
    if heads := {row.head_ref for row in rows if chains(row.head_ref)}:
        staged = {ref.removesuffix("head") + "next" for ref in heads if ghstack_role(ref)}
        yield from pulls.filter(base_ref__in=heads | staged)
