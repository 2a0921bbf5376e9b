"""Load the PRs whose answers can depend on some changed ones, and no others."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.json import decode

from stackviz.rules.answers import State
from stackviz.rules.branches import as_head, ghstack_role, is_trunk
from stackviz.rules.facts import Observations, PullFacts
from stackviz.stacks.models import OUTDATED, Mention, PullRequest, Repository
from stackviz.stacks.parsing import parse_again


class StoredPull(NamedTuple):
    """The columns of a PR that a rebuild reads."""

    pk: int
    number: int
    stack_id: int | None
    position: int
    parent: int | None
    state: State
    archived: bool
    head_ref: str
    base_ref: str
    observations_json: str
    answer_json: str
    facts_json: str

    @property
    def observed(self) -> Observations:
        return decode(self.observations_json or "{}", type=Observations)

    @property
    def facts(self) -> PullFacts:
        return decode(self.facts_json, type=PullFacts)


@dataclass
class Neighbourhood:
    rows: dict[int, StoredPull] = field(default_factory=dict)
    archived: set[int] = field(default_factory=set)  # loaded or not


def neighbourhood(repository: Repository, numbers: Iterable[int]) -> Neighbourhood:
    """Follow links from the changed PRs until nothing new turns up.

    A long-lived stack's lists and branches link all of its history, so these lead into or out of
    an archived PR only from a changed one. A PR's stack, reverts and relands are always followed.
    """
    found, changed = Neighbourhood(), set(numbers)
    stacks: set[int | None] = {None}
    needed, adjacent, visited = set(changed), set[int](), set[int]()
    while frontier := (needed | (adjacent - found.archived)) - visited:
        rows = _load(repository, frontier)
        found.archived.update(row.number for row in rows if row.archived)
        frontier -= found.archived - needed
        visited |= frontier
        rows = [row for row in rows if row.number in frontier]
        found.rows.update((row.number, row) for row in rows)
        if new_stacks := {row.stack_id for row in rows} - stacks:
            stacks |= new_stacks
            members = PullRequest.objects.filter(stack__in=new_stacks)
            needed.update(members.values_list("number", flat=True))
        for number, other, only_listed in _mentions(repository, frontier):
            if not only_listed or number in changed:
                needed.add(other)
            elif number not in found.archived:
                adjacent.add(other)
        needed.update(_on_same_branches(repository, [r for r in rows if r.number in changed]))
        others = [row for row in rows if not (row.archived or row.number in changed)]
        adjacent.update(_on_same_branches(repository, others))
    return found


def _load(repository: Repository, numbers: set[int]) -> list[StoredPull]:
    stored = repository.pulls.filter(number__in=numbers).values_list(*StoredPull._fields)
    rows = list(map(StoredPull._make, stored))
    if outdated := [row.number for row in rows if row.facts_json == OUTDATED]:
        parse_again(repository, outdated)
        return list(map(StoredPull._make, stored.all()))
    return rows


def _mentions(repository: Repository, numbers: set[int]) -> Iterator[tuple[int, int, bool]]:
    # One plain query each way: with OR or DISTINCT, SQLite scans the whole repository.
    mentions = Mention.objects.filter(repository=repository)
    yield from mentions.filter(source__in=numbers).values_list("source", "target", "only_listed")
    yield from mentions.filter(target__in=numbers).values_list("target", "source", "only_listed")


def _on_same_branches(repository: Repository, rows: list[StoredPull]) -> Iterator[int]:
    """The PRs whose head is the base of one of these, or whose base is its head."""
    pulls = repository.pulls.values_list("number", flat=True)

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
