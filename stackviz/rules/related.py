"""Histories of PRs that bear on each other: one carries, reverts or relands another."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from msgspec.structs import replace

from stackviz.rules.answers import Event
from stackviz.rules.branches import ghstack_role, is_trunk
from stackviz.rules.facts import PullFacts
from stackviz.rules.history import History, tell_history
from stackviz.rules.parents import Heads


@dataclass
class Histories:
    of: dict[int, History] = field(default_factory=dict)
    landing_through: dict[int, int] = field(default_factory=dict)
    relanded_as: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))


def tell_histories(
    pulls: Mapping[int, PullFacts], commits: Mapping[int, list[Event]], default_branch: str
) -> Histories:
    """`commits` holds what trunk commits did to each PR."""
    told = Histories()
    carriers = _carriers(pulls, default_branch)
    sightings = {number: list(commits.get(number, [])) for number in pulls}
    for number, facts in pulls.items():
        if number not in carriers and not any(e.kind == "landed" for e in sightings[number]):
            sightings[number] += _merge_button(facts, default_branch)
        told.of[number] = tell_history(facts, sightings[number])

    def add_sighting(number: int, event: Event) -> None:
        if not any(known.kind == event.kind for known in commits.get(number, [])):
            sightings[number].append(event)
            told.of[number] = tell_history(pulls[number], sightings[number])

    for number in carriers:
        carrier = _last_carrier(number, carriers)
        for event in told.of[carrier].events:
            if event.kind in ("landed", "reverted") and carrier != number:
                add_sighting(number, replace(event, via=carrier))
        if told.of[number].state == "closed" and told.of[carrier].state == "open":
            told.landing_through[number] = carrier
    for number, facts in sorted(pulls.items()):
        references = facts.references
        if references and references.reland_of:
            told.relanded_as[references.reland_of].append(number)
        land = told.of[number].last("landed")
        for target in references.reverts if references and land else []:
            if (
                land
                and target in pulls
                and told.of[target].on_trunk
                and _came_first(told, target, land)
            ):
                revert = Event(kind="reverted", at=land.at, actor=facts.pull.author, via=number)
                add_sighting(target, revert)
    for number, history in told.of.items():
        _share_reverts(number, history, told)
    return told


def _came_first(told: Histories, target: int, revert: Event) -> bool:
    land = told.of[target].last("landed")
    return not (land and land.at and revert.at and land.at > revert.at)


def _merge_button(facts: PullFacts, default_branch: str) -> list[Event]:
    """GitHub also says "merged" of a PR that only went into some other branch."""
    pull = facts.pull
    if not _is_merged(facts) or (pull.base_ref and not is_trunk(pull.base_ref, default_branch)):
        return []
    return [
        Event(
            kind="landed",
            at=pull.merged_at,
            actor=pull.merged_by,
            sha=pull.merge_commit,
            method="merge button" if pull.base_ref else None,
            inferred=facts.classic,
        )
    ]


def _is_merged(facts: PullFacts) -> bool:
    return facts.pull.state == "MERGED" or facts.pull.merged_at is not None


def _carriers(pulls: Mapping[int, PullFacts], default_branch: str) -> dict[int, int]:
    """For each PR that was merged short of the trunk, the PR that takes its change further."""
    carriers = {}
    heads = Heads(pulls, lambda number: pulls[number].pull.state == "OPEN", default_branch)
    for number, facts in sorted(pulls.items()):
        base = facts.pull.base_ref
        if _is_merged(facts) and base and not is_trunk(base, default_branch):
            carrier = heads.under(facts)
            if carrier and not ghstack_role(base) and not _merged_before(pulls[carrier], facts):
                carriers[number] = carrier
    for number, facts in sorted(pulls.items()):
        carried = facts.references and facts.references.carries
        # Anyone can write the line, but only the repository's own people can use `orig`.
        from_orig = not facts.pull.from_fork and ghstack_role(facts.pull.head_ref) != "head"
        if carried and carried in pulls and from_orig and pulls[carried].pull.state != "OPEN":
            carriers[carried] = number
    return carriers


def _merged_before(one: PullFacts, other: PullFacts) -> bool:
    first, second = one.pull.merged_at or one.pull.closed_at, other.pull.merged_at
    return bool(first and second and first < second)


def _last_carrier(number: int, carriers: Mapping[int, int]) -> int:
    visited = set()
    while number in carriers and number not in visited:
        visited.add(number)
        number = carriers[number]
    return number


def _share_reverts(number: int, history: History, told: Histories) -> None:
    """A PR taken along has no command of its own: the class is only on the PR that got it."""
    for event in history.events:
        if event.kind != "reverted" or event.via in (None, number) or event.via not in told.of:
            continue
        candidates = [known for known in told.of[event.via].events if known.kind == "reverted"]
        if origin := min(candidates, key=lambda known: _distance(known, event), default=None):
            if _distance(origin, event) > 3600:
                continue
            for name in ("actor", "reason", "revert_class", "follow_up"):
                setattr(event, name, getattr(event, name) or getattr(origin, name))
            origin.others = sorted({*origin.others, number})


def _distance(one: Event, other: Event) -> float:
    return abs((one.at - other.at).total_seconds()) if one.at and other.at else 0
