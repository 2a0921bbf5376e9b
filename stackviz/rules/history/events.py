"""One history for a PR, from trunk commits, state changes, labels and bot messages.

Each source sees only part of a land or a revert, so a second sighting of the same one adds its
details to the first. Only the order of events is trusted, as saved pages have no dates.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from stackviz.formats.bots import MERGE_BOT
from stackviz.rules.answers import Event, State
from stackviz.rules.branches import same_commit
from stackviz.rules.facts import BotComment, PullFacts

EARLIEST = datetime.min.replace(tzinfo=UTC)
# The merge bot gives up after this long, and a job that dies says nothing.
MERGE_TIMEOUT = timedelta(minutes=400)
_ONE_REVERT = timedelta(hours=6)  # all sightings of it come within this time
_DETAILS = (
    "at", "actor", "reason", "revert_class", "url", "sha", "via", "method", "follow_up", "others",
    "reverts",
)  # fmt: skip
_AROUND_A_REVERT = {
    "revert_requested", "revert_started", "revert_failed", "command_refused", "reopened",
}  # fmt: skip
_OPINIONS = {"APPROVED": "approved", "CHANGES_REQUESTED": "changes_requested"}


@dataclass
class History:
    events: list[Event] = field(default_factory=list)
    state: State = "open"
    attempts: list[Event] = field(default_factory=list)  # started merges with no outcome yet
    outcome: Event | None = None  # the latest land or revert
    since_outcome: dict[str, Event] = field(default_factory=dict)  # the latest of each kind

    @property
    def on_trunk(self) -> bool:
        return self.outcome is not None and self.outcome.kind == "landed"

    def last(self, *kinds: str) -> Event | None:
        return next((event for event in reversed(self.events) if event.kind in kinds), None)


def read_history(facts: PullFacts, sightings: list[Event]) -> History:
    """`sightings` are lands and reverts seen elsewhere: trunk commits, the merge button."""
    history = History(state="open" if facts.seen else "unknown")
    for event in _in_order(facts, sightings):
        _HANDLERS.get(event.kind, _append)(history, event)
    _read_labels(history, facts)
    pull = facts.pull
    if history.on_trunk:
        history.state = "landed"
    elif _is_closed(facts):
        history.state = "closed"
        change = history.last("closed", "reopened", "reverted")
        if not change or change.kind == "reopened":
            _append(history, Event(kind="closed", at=pull.closed_at))
            _backdate_last(history.events)
    if history.state != "open":
        history.attempts.clear()
    return history


def _is_closed(facts: PullFacts) -> bool:
    pull = facts.pull
    if pull.state:
        return pull.state != "OPEN"
    # A saved page has no state, but the bot may have said it since the last reopening.
    replies = [comment.message for comment in facts.bot_comments if comment.author == MERGE_BOT]
    said = bool(replies) and replies[-1].problem == "closed"
    return said or bool(pull.closed_at or pull.merged_at)


def _backdate_last(events: list[Event]) -> None:
    """An event read from the PR's state can be older than its last comments."""
    last, place = events.pop(), len(events)
    while place and last.at and (events[place - 1].at or EARLIEST) > last.at:
        place -= 1
    events.insert(place, last)


def _in_order(facts: PullFacts, sightings: list[Event]) -> list[Event]:
    keyed, clock = [], EARLIEST
    for comment in facts.bot_comments:
        if comment.message.kind != "label_needed":
            clock = max(clock, comment.at or clock)
            keyed.append((clock, _from_comment(comment)))
    # An undated sighting is a merged PR's state, which comes after its comments.
    keyed += [(event.at or clock, replace(event)) for event in sightings]
    keyed += [(event.at or EARLIEST, event) for event in _github_events(facts)]
    return [event for _, event in sorted(keyed, key=lambda pair: pair[0])]


def _from_comment(comment: BotComment) -> Event:
    message = comment.message
    return Event(
        kind=message.kind,
        at=comment.at,
        actor=comment.author if message.kind.endswith("_requested") else None,
        reason=message.reason,
        revert_class=message.revert_class,
        url=message.run_url or comment.url,
        sha=message.sha,
        via=message.via,
        method=message.method,
        flags=message.flags,
        checks=message.checks,
        follow_up=comment.follow_up,
    )


def _github_events(facts: PullFacts) -> Iterator[Event]:
    for review in facts.pull.reviews or []:
        if kind := _OPINIONS.get(review.state):
            yield Event(kind=kind, at=review.submitted_at, actor=review.author)
    for change in facts.pull.state_changes or []:
        # Any commit can say "closes #N", so a closing commit alone is no land.
        by_landing = change.actor == MERGE_BOT or facts.ghstack or facts.has_label("merged")
        if change.kind == "closed" and change.commit and by_landing:
            yield Event(kind="landed", at=change.at, sha=change.commit)
        else:
            yield Event(kind=change.kind, at=change.at, actor=change.actor)


def _append(history: History, event: Event) -> None:
    history.events.append(event)
    history.since_outcome[event.kind] = event


def add_details(event: Event, source: Event | None, names: tuple[str, ...] = _DETAILS) -> None:
    for name in names if source else ():
        if not getattr(event, name):
            setattr(event, name, getattr(source, name))


def _merge_started(history: History, event: Event) -> None:
    if not event.via:
        request = history.since_outcome.get("merge_requested")
        add_details(event, request, ("actor", "flags", "reason"))
    history.attempts.append(event)
    _append(history, event)


def _merge_failed(history: History, event: Event) -> None:
    add_details(event, history.since_outcome.get("merge_requested"), ("actor",))
    history.attempts.clear()
    _append(history, event)


def _merge_cancelled(history: History, event: Event) -> None:
    """A new merge cancels the running one, and that news can arrive after the new start."""
    runs = [attempt.url for attempt in history.attempts]
    if event.url and event.url in runs:
        del history.attempts[: runs.index(event.url) + 1]
    elif not (_is_run(event.url) and all(map(_is_run, runs))):
        del history.attempts[:1]
    _append(history, event)


def _is_run(url: str | None) -> bool:
    return "/actions/runs/" in (url or "")


def _revert_failed(history: History, event: Event) -> None:
    if not history.outcome and "git " in (event.reason or ""):  # git had a commit to revert
        _infer_land(history)
    _append(history, event)


def _closed(history: History, event: Event) -> None:
    if not history.on_trunk:
        _append(history, event)


def _reopened(history: History, event: Event) -> None:
    history.attempts.clear()
    _append(history, event)


def _landed(history: History, event: Event) -> None:
    if history.on_trunk and history.outcome:
        add_details(history.outcome, event)
        history.outcome.inferred &= event.inferred
        return
    if history.outcome and any(_is_same_land(event, known) for known in history.events):
        return  # late news of a land that has been reverted since
    _credit_attempt(history, event)
    close = history.last("closed", "reopened", "reverted")
    if close and close.kind == "closed":  # the land is what closed it
        history.events = [known for known in history.events if known is not close]
    _conclude(history, event)
    _backdate_last(history.events)


def _is_same_land(event: Event, known: Event) -> bool:
    return known.kind == "landed" and same_commit(event.sha, known.sha)


def _credit_attempt(history: History, land: Event) -> None:
    land.reland = history.outcome is not None
    if history.attempts:
        attempt = history.attempts[-1]
        land.actor = attempt.actor or land.actor
        land.method = "merge bot"
        add_details(land, attempt, ("via", "flags"))


def _conclude(history: History, outcome: Event) -> None:
    history.events.append(outcome)
    history.outcome = outcome
    history.attempts.clear()
    history.since_outcome = {}


def _reverted(history: History, event: Event) -> None:
    previous = history.outcome
    if previous and not history.on_trunk and _is_same_revert(history, previous, event):
        add_details(previous, event)
        return
    if not event.via:
        add_details(event, history.since_outcome.get("revert_requested"))
    if not history.on_trunk:
        _infer_land(history)
    _conclude(history, event)


def _is_same_revert(history: History, known: Event, event: Event) -> bool:
    if known.sha and event.sha:
        return same_commit(known.sha, event.sha)
    if known.at and event.at and event.at - known.at > _ONE_REVERT:
        return False
    in_between = {"merge_requested", "merge_started", "revert_requested", "closed"}
    return in_between.isdisjoint(history.since_outcome)


def _infer_land(history: History) -> None:
    """Only what has landed can be reverted."""
    land = Event(kind="landed", inferred=True)
    _credit_attempt(history, land)
    events, place = history.events, len(history.events)
    while place and events[place - 1].kind in _AROUND_A_REVERT:
        place -= 1
    if place and events[place - 1].kind == "closed":
        place -= 1
        land.at = events.pop(place).at
    events.insert(place, land)
    history.outcome = land
    history.attempts.clear()


def _read_labels(history: History, facts: PullFacts) -> None:
    """The bots never remove `Merged` or `Reverted`, so these count only as a last resort."""
    pull = facts.pull
    unexplained_revert = facts.has_label("reverted") and not history.last("reverted")
    if pull.state == "OPEN":
        if unexplained_revert and (not history.on_trunk or "reopened" in history.since_outcome):
            reopened = history.since_outcome.get("reopened")
            at = reopened.at if reopened else None
            _reverted(history, Event(kind="reverted", at=at, inferred=True))
        return
    if history.on_trunk:
        return
    close = history.since_outcome.get("closed")
    merged_last = _closed_by_merge(history, pull.closed_at)
    if facts.has_label("merged"):
        never_reverted = not history.outcome and not unexplained_revert
        landed = never_reverted or (merged_last and _is_closed(facts))
    else:
        landed = pull.labels is None and merged_last and _is_closed(facts)
    if landed:
        at = pull.closed_at or (close.at if close else None)
        _landed(history, Event(kind="landed", at=at, inferred=pull.labels is None))


def _closed_by_merge(history: History, closed_at: datetime | None) -> bool:
    """A successful merge leaves no comment: all that shows is a close during the attempt."""
    close = history.since_outcome.get("closed")
    if close and close.actor:
        return close.actor == MERGE_BOT
    if not history.attempts:
        return False
    started_at, closed_at = history.attempts[-1].at, close.at if close else closed_at
    return not (started_at and closed_at) or closed_at - started_at <= MERGE_TIMEOUT


_HANDLERS = {
    "merge_started": _merge_started,
    "merge_failed": _merge_failed,
    "merge_cancelled": _merge_cancelled,
    "revert_failed": _revert_failed,
    "closed": _closed,
    "reopened": _reopened,
    "landed": _landed,
    "reverted": _reverted,
}
