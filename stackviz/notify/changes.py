"""What is news: a stack as it is now, against what has been said about its PRs. No I/O."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from stackviz.rules.answers import Blocker, Event, PullAnswer, StackAnswer
from stackviz.snapshot import Record

_OLD_NEWS = timedelta(hours=24)
_LATE = timedelta(hours=1)  # how long after the fact GitHub, or a sync, may show the evidence

# These have an event of their own, so they never make a "blocked".
_OWN_EVENT = {"merge_failed", "reverted"}
# A push hides these until CI has run again.
_HIDDEN_BY_A_PUSH = {"ci_failure", "too_many_unrelated", "missing_label", *_OWN_EVENT}


class Reason(Record, kw_only=True):
    kind: str
    key: str = ""
    jobs: list[str] = []
    vague: bool = False  # the jobs are known and their error is not
    head: str | None = None
    inherited: bool = False


class Told(Record, kw_only=True):
    """What has been said about one PR. It follows the PR through joins and splits."""

    state: str = "unknown"
    moved_at: datetime | None = None  # when we watched it stop or start being open
    reasons: list[Reason] = []
    ready_head: str | None = None
    reverts: int = 0
    failed_merges: int = 0


@dataclass(frozen=True)
class Clock:
    now: datetime
    last_look: datetime  # the end of the previous sync

    def is_recent(self, at: datetime | None) -> bool:
        return at is not None and at >= max(self.last_look - _LATE, self.now - _OLD_NEWS)

    @property
    def watching(self) -> bool:
        return self.now - self.last_look < _OLD_NEWS


@dataclass
class News:
    told: dict[int, Told] = field(default_factory=dict)  # once this has been said
    blocked: list[tuple[Blocker, Reason]] = field(default_factory=list)
    mended: list[tuple[int, Reason]] = field(default_factory=list)  # only if nothing else blocks
    ready: list[int] = field(default_factory=list)
    landed: list[int] = field(default_factory=list)
    reverted: list[int] = field(default_factory=list)
    merge_failed: list[int] = field(default_factory=list)


def events_of(pull: PullAnswer, kind: str) -> list[Event]:
    return [event for event in pull.events if event.kind == kind]


def compare(
    told: dict[int, Told], stack: StackAnswer, pulls: dict[int, PullAnswer], clock: Clock
) -> News:
    before = {member.number: told.get(member.number) or Told() for member in stack.pulls}
    said = _Said(before, pulls)
    news = News()
    for member in stack.pulls:
        pull, old = pulls[member.number], before[member.number]
        new = news.told[pull.number] = _history(old, pull, clock, news)
        new.reasons = _reasons(old, pull, member.head_sha, stack, said, news)
        head = member.head_sha or ""
        if pull.number in stack.landable and head != old.ready_head:
            new.ready_head = head
            news.ready.append(pull.number)
    counted = [number for number in before if not pulls[number].draft]
    if stack.verdict in ("ready", "waiting") and not any(news.told[n].reasons for n in counted):
        news.mended = [(n, reason) for n in counted for reason in before[n].reasons]
    return news


def _history(old: Told, pull: PullAnswer, clock: Clock, news: News) -> Told:
    """Note a land, a revert or a failed merge, unless it is only being learnt of late."""
    lands, reverts = events_of(pull, "landed"), events_of(pull, "reverted")
    failures = events_of(pull, "merge_failed")
    states = {old.state, pull.state}
    moved = clock.watching and len(states) == 2 and "open" in states and "unknown" not in states
    moved_at = clock.now if moved else old.moved_at

    def just_happened(events: list[Event]) -> bool:
        return clock.is_recent(moved_at) or any(clock.is_recent(e.at) for e in events[-1:])

    if pull.state == "landed":
        if old.state != "landed" and just_happened(lands):
            news.landed.append(pull.number)
    elif len(reverts) > old.reverts and just_happened(reverts):
        news.reverted.append(pull.number)
    still_failed = not pull.draft and any(b.kind == "merge_failed" for b in pull.blockers)
    seen_before = old.state == "open" and clock.watching
    if (
        still_failed
        and len(failures) > old.failed_merges
        and (seen_before or just_happened(failures))
    ):
        news.merge_failed.append(pull.number)
    return Told(
        state=pull.state,
        moved_at=moved_at,
        ready_head=old.ready_head,
        reverts=len(reverts),
        failed_merges=len(failures),
    )


class _Said:
    """The reasons that have been given for a stack, indexed."""

    def __init__(self, told: dict[int, Told], pulls: dict[int, PullAnswer]) -> None:
        reasons = [(number, reason) for number, one in told.items() for reason in one.reasons]
        # Once every PR that was blamed for an error passes, the error is news about another.
        blamed = [(n, r.key) for n, r in reasons if r.kind == "ci_failure" and not r.inherited]
        standing = {key for number, key in blamed if pulls[number].ci.state != "passing"}
        lapsed = {key for _, key in blamed} - standing
        reasons = [(number, reason) for number, reason in reasons if reason.key not in lapsed]
        self.names = {self.name(number, reason) for number, reason in reasons}
        self.jobs = {job for _, reason in reasons for job in reason.jobs}
        explained = {job for _, reason in reasons if not reason.vague for job in reason.jobs}
        self.vague = {(r.head, job) for _, r in reasons for job in r.jobs if job not in explained}

    @staticmethod
    def name(number: int, reason: Reason) -> tuple[int | None, str, str]:
        # An error's origin moves about, since the PRs' CI finishes in any order.
        shared = reason.kind in ("ci_failure", "incident")
        return (None if shared else number, reason.kind, reason.key)

    def covers(self, number: int, reason: Reason) -> bool:
        """A job's error line arrives after its failure, so either may stand for the other."""
        return (
            self.name(number, reason) in self.names
            or (reason.vague and not self.jobs.isdisjoint(reason.jobs))
            or any((reason.head, job) in self.vague for job in reason.jobs)
        )


def _reasons(
    old: Told, pull: PullAnswer, head: str | None, stack: StackAnswer, said: _Said, news: News
) -> list[Reason]:
    if pull.state != "open":
        return []
    if pull.draft:
        return old.reasons
    kept = []
    for blocker in pull.blockers:
        for reason in _reasons_of(blocker, pull, head):
            if reason.kind in _OWN_EVENT or said.covers(pull.number, reason):
                kept.append(reason)
            elif stack.verdict == "blocked":
                kept.append(reason)
                news.blocked.append((blocker, reason))
    names = {(reason.kind, reason.key) for reason in kept}
    unexplained = {job for reason in kept if reason.vague for job in reason.jobs}
    return kept + [
        reason
        for reason in old.reasons
        if (reason.kind, reason.key) not in names
        and (_may_return(reason, pull, stack) or not unexplained.isdisjoint(reason.jobs))
    ]


def _reasons_of(blocker: Blocker, pull: PullAnswer, head: str | None) -> list[Reason]:
    if not blocker.needs_action:
        return []
    if blocker.kind == "merge_failed":
        jobs = [job for event in events_of(pull, "merge_failed")[-1:] for job in event.checks]
        return [Reason(kind=blocker.kind, jobs=jobs, vague=True, head=head)]
    causes = {cause.key: cause for cause in pull.ci.causes}
    reasons = []
    for key in blocker.reasons or [""]:
        reason = Reason(kind=blocker.kind, key=key, inherited=blocker.inherited_from is not None)
        if cause := causes.get(key):
            reason.jobs, reason.vague, reason.head = cause.jobs, cause.generic, head
        reasons.append(reason)
    return reasons


def _may_return(reason: Reason, pull: PullAnswer, stack: StackAnswer) -> bool:
    """Whether a reason is only out of sight, rather than seen to be mended."""
    if reason.kind == "incident":
        return any(incident.blocking for incident in stack.incidents)
    running = pull.ci.state == "pending" or pull.ci.pending > 0
    if reason.kind == "conflict":
        return running
    unsettled = running or pull.ci.state == "unknown"
    return unsettled and reason.kind in _HIDDEN_BY_A_PUSH and not reason.inherited
