"""Histories of PRs that bear on each other: one carries, reverts or relands another."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from stackviz.rules.answers import Event
from stackviz.rules.branches import ghstack_role, is_trunk
from stackviz.rules.facts import PullFacts
from stackviz.rules.history.events import History, add_details, read_history
from stackviz.rules.order.parents import HeadBranches

_ONE_REVERT_SECONDS = 3600


class Histories:
    """`commits` holds what trunk commits did to each PR."""

    def __init__(
        self,
        pulls: Mapping[int, PullFacts],
        commits: Mapping[int, list[Event]],
        default_branch: str,
    ) -> None:
        self._pulls, self._commits = pulls, commits
        self._sightings = {number: list(commits.get(number, [])) for number in pulls}
        self.of: dict[int, History] = {}
        self.landing_through: dict[int, int] = {}
        self.relanded_as: dict[int, list[int]] = {}
        carriers = _carriers(pulls, default_branch)
        for number, facts in pulls.items():
            if not self._trunk_shows(number, "landed"):
                self._sightings[number] += _merge_button(facts, default_branch)
            self.of[number] = read_history(facts, self._sightings[number])
        for number in carriers:
            self._follow_carrier(number, _last_carrier(number, carriers))
        for number, facts in sorted(pulls.items()):
            if facts.references.reland_of:
                self.relanded_as.setdefault(facts.references.reland_of, []).append(number)
            for target in pulls.keys() & facts.references.reverts:
                self._revert_by_pull(target, facts)
        for number, facts in pulls.items():
            self._mark_revert_pull(number, facts.references.reverts)
        for number, history in self.of.items():
            for event in history.events:
                if event.kind == "reverted" and event.via != number and event.via in self.of:
                    self._complete_revert(number, event, event.via)

    def _trunk_shows(self, number: int, kind: str) -> bool:
        return any(event.kind == kind for event in self._commits.get(number, []))

    def _add_sighting(self, number: int, event: Event) -> None:
        if not self._trunk_shows(number, event.kind):
            self._sightings[number].append(event)
            self.of[number] = read_history(self._pulls[number], self._sightings[number])

    def _follow_carrier(self, number: int, carrier: int) -> None:
        for event in self.of[carrier].events:
            if event.kind in ("landed", "reverted") and carrier != number:
                self._add_sighting(number, replace(event, via=carrier))
        if self.of[number].state == "closed" and self.of[carrier].state == "open":
            self.landing_through[number] = carrier

    def _revert_by_pull(self, target: int, reverter: PullFacts) -> None:
        undoing, land = self.of[reverter.number].last("landed"), self.of[target].outcome
        if not (undoing and land and self.of[target].on_trunk):
            return
        if not (land.at and undoing.at and land.at > undoing.at):
            actor, via = reverter.pull.author, reverter.number
            self._add_sighting(target, Event(kind="reverted", at=undoing.at, actor=actor, via=via))

    def _complete_revert(self, number: int, revert: Event, via: int) -> None:
        """`via` either landed to revert it, as by the Revert button, or was reverted with it."""
        other, history = self._pulls[via], self.of[via]
        if number in other.references.reverts or any(number in e.reverts for e in history.events):
            revert.actor = revert.actor or other.pull.author
        else:
            _share_revert(number, revert, history)

    def _mark_revert_pull(self, number: int, targets: list[int]) -> None:
        """Reverting a revert brings work back, so it counts as an ordinary land."""
        known = (self._pulls[target] for target in targets if target in self._pulls)
        if not any(target.references.reverts for target in known):
            for event in self.of[number].events:
                if event.kind == "landed" and not event.reverts:
                    event.reverts = sorted(targets)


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
    heads = HeadBranches(pulls, lambda number: pulls[number].pull.state == "OPEN", default_branch)
    for number, facts in sorted(pulls.items()):
        base = facts.pull.base_ref
        if _is_merged(facts) and base and not is_trunk(base, default_branch):
            carrier = heads.under(facts)
            if carrier and not ghstack_role(base) and not _merged_before(pulls[carrier], facts):
                carriers[number] = carrier
    for number, facts in sorted(pulls.items()):
        carried = facts.references.carries
        # Anyone can write the line, and a ghstack PR may only have copied it.
        trusted = not facts.pull.from_fork and not facts.ghstack
        if carried and carried in pulls and trusted and pulls[carried].pull.state != "OPEN":
            carriers[carried] = number
        if (carrier := facts.references.landed_in) and carrier in pulls:
            carriers[number] = carrier
        carriers.update(dict.fromkeys(_merged_along(facts, pulls), number))
    return carriers


def _merged_along(upper: PullFacts, pulls: Mapping[int, PullFacts]) -> Iterator[int]:
    """A Sapling PR holds the commits of the PRs under it, which are closed once it is merged."""
    if not (upper.sapling and upper.pull.merged_at):
        return
    for number in upper.rows[: upper.rows.index(upper.number)]:
        lower = pulls.get(number)
        if lower and lower.pull.state == "CLOSED" and upper.may_sit_on(lower):
            closed_at = lower.pull.closed_at
            if closed_at and closed_at >= upper.pull.merged_at:
                yield number


def _merged_before(one: PullFacts, other: PullFacts) -> bool:
    first, second = one.pull.merged_at or one.pull.closed_at, other.pull.merged_at
    return bool(first and second and first < second)


def _last_carrier(number: int, carriers: Mapping[int, int]) -> int:
    visited = set()
    while number in carriers and number not in visited:
        visited.add(number)
        number = carriers[number]
    return number


def _share_revert(number: int, event: Event, commanded: History) -> None:
    """A PR taken along has no command of its own: the class is only on the PR that got it."""
    reverts = [known for known in commanded.events if known.kind == "reverted"]
    origin = min(reverts, key=lambda known: _distance(known, event), default=None)
    if origin and _distance(origin, event) <= _ONE_REVERT_SECONDS:
        add_details(event, origin, ("actor", "reason", "revert_class", "follow_up"))
        origin.others = sorted({*origin.others, number})


def _distance(one: Event, other: Event) -> float:
    return abs((one.at - other.at).total_seconds()) if one.at and other.at else 0
