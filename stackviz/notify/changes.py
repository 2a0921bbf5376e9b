"""What is news: a stack as it is now, against what has been announced about its PRs. No I/O.

The comparison is with what people were last told, not with the stack a moment ago. So news that
undoes itself before it goes out leaves nothing to say, and a repeat says nothing new.

For example, ann's #1 is under bob's #2, and CI starts on both:

    What happens                      Announced so far         News
    #2 fails; #1 still runs that job  nothing                  none: held, as the origin is open
    #1 fails with the same error      nothing                  blocked: fix #1 (ann)
    ann pushes, and CI starts again   #1 has that error        none: the error is only out of sight
    #2 fails the same way             #1 has that error        none: probably still #1's
    #1 passes                         #1 has that error        blocked: fix #2 (bob)
    bob pushes, and #2 passes         #2 has that error        unblocked
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from msgspec.structs import replace

from stackviz.notify.announced import Announced, AnnouncedTurn, BlockReason
from stackviz.notify.reasons import NewReason, ReasonTracker, is_dormant
from stackviz.rules.answers import Event, PullAnswer, Reviewer, StackAnswer

_OLD_NEWS = timedelta(hours=24)
_LATE = timedelta(hours=1)  # how long after the fact GitHub, or a sync, may show the evidence


@dataclass(frozen=True)
class SyncTimes:
    now: datetime
    previous_sync: datetime

    def is_recent(self, at: datetime | None) -> bool:
        return at is not None and at >= max(self.previous_sync - _LATE, self.now - _OLD_NEWS)

    @property
    def continuous(self) -> bool:
        """False after a long stop, when a change that is seen now may be days old."""
        return self.now - self.previous_sync < _OLD_NEWS


@dataclass(frozen=True)
class NewTurn:
    name: str  # whose it is: the PR's author, or the reviewer
    reason: str
    is_authors: bool
    pull: PullAnswer
    reviewer: Reviewer


@dataclass
class News:
    announced: dict[int, Announced] = field(default_factory=dict)  # once this news is out
    blocked: list[NewReason] = field(default_factory=list)
    held: bool = False  # a failure is kept back until its origin is known
    fixed: list[tuple[int, BlockReason]] = field(default_factory=list)  # if nothing else blocks
    ready: list[int] = field(default_factory=list)
    landed: list[int] = field(default_factory=list)
    reverted: list[int] = field(default_factory=list)
    merge_failed: list[int] = field(default_factory=list)
    turns: list[NewTurn] = field(default_factory=list)


def events_of(pull: PullAnswer, kind: str) -> list[Event]:
    return [event for event in pull.events if event.kind == kind]


def compare(
    announced: dict[int, Announced],
    stack: StackAnswer,
    pulls: dict[int, PullAnswer],
    times: SyncTimes,
    hold_open_origins: bool,
) -> News:
    before = {member.number: announced.get(member.number) or Announced() for member in stack.pulls}
    reasons = {number: old.reasons for number, old in before.items()}
    tracker = ReasonTracker(reasons, stack, pulls, hold_open_origins)
    news = News()
    for member in stack.pulls:
        pull, old = pulls[member.number], before[member.number]
        new = news.announced[pull.number] = _compare_history(old, pull, times, news)
        new.reasons = tracker.update(pull, member.head_sha)
        new.turns = _compare_turns(old, pull, times, news)
        head = member.head_sha or ""
        if pull.number in stack.landable and head != old.ready_head:
            new.ready_head = head
            news.ready.append(pull.number)
    news.blocked, news.held = tracker.new, tracker.held
    is_clear = stack.verdict in ("ready", "landing", "waiting")
    if is_clear and not _active_reasons(news.announced, pulls):
        news.fixed = _active_reasons(before, pulls)
    return news


def until_sent(announced: dict[int, Announced], news: News) -> dict[int, Announced]:
    """What counts as announced while `news` waits. A turn that has ended is forgotten at once."""
    return {
        number: replace(old, turns={n: t for n, t in old.turns.items() if new.turns.get(n) == t})
        for number, new in news.announced.items()
        if (old := announced.get(number))
    }


def _active_reasons(
    announced: dict[int, Announced], pulls: dict[int, PullAnswer]
) -> list[tuple[int, BlockReason]]:
    return [
        (number, reason)
        for number, each in announced.items()
        for reason in each.reasons
        if not is_dormant(reason, pulls[number])
    ]


def _compare_history(old: Announced, pull: PullAnswer, times: SyncTimes, news: News) -> Announced:
    """Note a land, a revert or a failed merge, unless it is only being learnt of late."""
    lands, reverts = events_of(pull, "landed"), events_of(pull, "reverted")
    failures = events_of(pull, "merge_failed")
    states = {old.state, pull.state}
    moved = times.continuous and len(states) == 2 and "open" in states and "unknown" not in states
    moved_at = times.now if moved else old.moved_at

    def just_happened(events: list[Event]) -> bool:
        return times.is_recent(moved_at) or any(times.is_recent(e.at) for e in events[-1:])

    if pull.state == "landed":
        if old.state != "landed" and just_happened(lands):
            news.landed.append(pull.number)
    elif len(reverts) > old.reverts and just_happened(reverts):
        news.reverted.append(pull.number)
    still_failed = not pull.draft and any(b.kind == "merge_failed" for b in pull.blockers)
    seen_before = old.state == "open" and times.continuous
    if (
        still_failed
        and len(failures) > old.failed_merges
        and (seen_before or just_happened(failures))
    ):
        news.merge_failed.append(pull.number)
    return Announced(
        state=pull.state,
        moved_at=moved_at,
        ready_head=old.ready_head,
        reverts=len(reverts),
        failed_merges=len(failures),
    )


def _compare_turns(
    old: Announced, pull: PullAnswer, times: SyncTimes, news: News
) -> dict[str, AnnouncedTurn]:
    """Note each turn that has passed to a reviewer or back to the author."""
    turns = {}
    for reviewer in pull.reviewers if pull.state == "open" and not pull.draft else []:
        if not (turn := reviewer.turn):
            continue
        # More comments do not make it the author's turn anew, but a new review ends a reviewer's.
        after_review = None if turn.is_authors else reviewer.reviewed_at
        turns[reviewer.name] = AnnouncedTurn(is_authors=turn.is_authors, after_review=after_review)
        name = pull.author if turn.is_authors else reviewer.name
        recent = times.is_recent(turn.since) or (old.state == "open" and times.continuous)
        if name and recent and turns[reviewer.name] != old.turns.get(reviewer.name):
            news.turns.append(NewTurn(name, turn.reason, turn.is_authors, pull, reviewer))
    return turns
