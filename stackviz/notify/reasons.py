"""Which of the things that block a stack are news. No I/O."""

from dataclasses import dataclass
from enum import Enum, auto

from stackviz.notify.announced import BlockReason
from stackviz.rules.answers import Action, Blocker, Cause, PullAnswer, StackAnswer

# These have an event of their own, so they never make a "blocked".
_OWN_EVENT = {"merge_failed", "reverted"}
# A push hides these until CI has run again.
_HIDDEN_BY_A_PUSH = {"ci_failure", "too_many_unrelated", "missing_label", *_OWN_EVENT}


@dataclass
class NewReason:
    blocker: Blocker
    reason: BlockReason
    cause: Cause | None
    corrects: int | None  # the PR whose author was asked to fix it before

    @property
    def action(self) -> Action:
        return _action(self.blocker, self.cause)


class _Novelty(Enum):
    NEW = auto()
    ANNOUNCED = auto()
    PROBABLY_INHERITED = auto()  # a lower PR is known to have it: wait until CI says more


class ReasonTracker:
    """Compares the reasons of one stack's PRs with those that were announced."""

    def __init__(
        self,
        announced: dict[int, list[BlockReason]],
        stack: StackAnswer,
        pulls: dict[int, PullAnswer],
        hold_open_origins: bool,
    ) -> None:
        self.announced, self.stack, self.pulls = announced, stack, pulls
        self.hold_open_origins = hold_open_origins
        self.new: list[NewReason] = []
        self.held = False  # whether a failure was kept back because its origin is open
        self._inherited = {
            (blocker.inherited_from, blocker.kind)
            for pull in pulls.values()
            for blocker in pull.blockers
            if not pull.draft
        }

    def update(self, pull: PullAnswer, head: str | None) -> list[BlockReason]:
        """Add the PR's news to `new`, and return its announced reasons once that is out."""
        if pull.state != "open":
            return []
        kept = []
        for blocker in filter(self._counts, pull.blockers):
            for reason in _reasons_of(blocker, pull, head):
                novelty = self._novelty(pull, reason)
                if novelty is _Novelty.ANNOUNCED:
                    kept.append(self._as_announced(pull, reason))
                elif novelty is _Novelty.PROBABLY_INHERITED or self.stack.verdict != "blocked":
                    continue
                elif reason.origin_open and self.hold_open_origins:
                    self.held = True
                else:
                    kept.append(reason)
                    corrects = self._wrongly_blamed(pull, reason)
                    self.new.append(NewReason(blocker, reason, _cause(pull, reason.key), corrects))
        return kept + [old for old in self.announced[pull.number] if self._lasts(old, pull, kept)]

    def _counts(self, blocker: Blocker) -> bool:
        """A reason belongs to the PR where it starts. A draft's counts only if others have it."""
        if not blocker.needs_action or blocker.inherited_from is not None:
            return False
        return not self.pulls[blocker.pull].draft or (blocker.pull, blocker.kind) in self._inherited

    def _novelty(self, pull: PullAnswer, reason: BlockReason) -> _Novelty:
        if reason.kind == "ci_failure":
            return self._novelty_of_failure(pull, reason)
        if reason.kind == "incident":
            known = bool(self._announced_anywhere(reason))
        else:
            old = self._announced_here(pull, reason)
            known = old is not None and (old.action != reason.action or old.actor == reason.actor)
        return _Novelty.ANNOUNCED if known or reason.kind in _OWN_EVENT else _Novelty.NEW

    def _novelty_of_failure(self, pull: PullAnswer, reason: BlockReason) -> _Novelty:
        """CI finishes in any order, so the lowest PR that has an error changes for a while."""
        old = self._announced_here(pull, reason)
        known = not _asks_more(reason, old) if old else self._is_known_job_failure(pull, reason)
        if known:
            return _Novelty.ANNOUNCED
        elsewhere = self._announced_anywhere(reason)
        said_to_be_open = any(each.origin_open for each in elsewhere.values())
        if said_to_be_open and reason.origin_open and reason.action == "wait":
            return _Novelty.ANNOUNCED
        for lower in self._under(pull):
            blamed = lower.number in elsewhere and not elsewhere[lower.number].origin_open
            if (blamed and _is_unsettled(lower)) or _may_fail_alike(lower, reason):
                return _Novelty.PROBABLY_INHERITED
        return _Novelty.NEW

    def _is_known_job_failure(self, pull: PullAnswer, reason: BlockReason) -> bool:
        """A job's failure, its error line and its log arrive one by one, but are one event."""
        same_jobs = [
            old
            for old in self.announced[pull.number]
            if not set(old.jobs).isdisjoint(reason.jobs) and not _asks_more(reason, old)
        ]
        if reason.vague:
            return bool(same_jobs)
        explained = any(not old.vague for old in same_jobs)
        # A vague reason beside an explained one only stood in for it, and was not announced itself.
        return any(old.head == reason.head and not (old.vague and explained) for old in same_jobs)

    def _announced_here(self, pull: PullAnswer, reason: BlockReason) -> BlockReason | None:
        return next((old for old in self.announced[pull.number] if _same(old, reason)), None)

    def _announced_anywhere(self, reason: BlockReason) -> dict[int, BlockReason]:
        return {n: old for n, olds in self.announced.items() for old in olds if _same(old, reason)}

    def _as_announced(self, pull: PullAnswer, reason: BlockReason) -> BlockReason:
        """A doubt that comes up after a push does not take back what people were asked to do."""
        old = self._announced_here(pull, reason)
        if old and reason.origin_open:
            reason.origin_open, reason.actor, reason.action = old.origin_open, old.actor, old.action
        return reason

    def _wrongly_blamed(self, pull: PullAnswer, reason: BlockReason) -> int | None:
        for number, old in self._announced_anywhere(reason).items():
            if (
                old.action == "fix"
                and not old.origin_open
                and pull in self._under(self.pulls[number])
            ):
                return number
        return None

    def _under(self, pull: PullAnswer) -> list[PullAnswer]:
        lower = []
        while pull.parent in self.pulls:
            pull = self.pulls[pull.parent]
            lower.append(pull)
        return [each for each in lower if each.state == "open"]

    def _lasts(self, old: BlockReason, pull: PullAnswer, current: list[BlockReason]) -> bool:
        """Whether a reason that is no longer seen is only out of sight, rather than fixed."""
        if any(_same(old, reason) for reason in current):
            return False
        if old.kind == "incident":
            return any(incident.blocking for incident in self.stack.incidents)
        if is_dormant(old, pull):
            return True
        if any(old.key in blocker.reasons for blocker in pull.blockers):
            return self.held  # it now belongs to a lower PR, or its correction is waiting
        if any(reason.vague and not set(reason.jobs).isdisjoint(old.jobs) for reason in current):
            return True
        if old.kind == "conflict":
            return _is_running(pull)
        return old.kind in _HIDDEN_BY_A_PUSH and _is_unsettled(pull)


def is_dormant(reason: BlockReason, pull: PullAnswer) -> bool:
    """It was announced before the PR became a draft, and is not news again afterwards."""
    return pull.draft and not reason.in_draft


def _reasons_of(blocker: Blocker, pull: PullAnswer, head: str | None) -> list[BlockReason]:
    if blocker.kind == "merge_failed":
        failures = [event for event in pull.events if event.kind == "merge_failed"]
        jobs = failures[-1].checks if failures else []
        return [BlockReason(kind=blocker.kind, jobs=jobs, vague=True, head=head)]
    reasons = []
    for key in blocker.reasons or [""]:
        cause = _cause(pull, key)
        action = _action(blocker, cause)
        reason = BlockReason(
            kind=blocker.kind, key=key, actor=action.actor, action=action.kind, in_draft=pull.draft
        )
        if cause:
            reason.jobs, reason.vague, reason.head = cause.jobs, cause.generic, head
            reason.origin_open = bool(cause.origin_waits_for)
        reasons.append(reason)
    return reasons


def _action(blocker: Blocker, cause: Cause | None) -> Action:
    return (cause and cause.action) or blocker.action


def _asks_more(reason: BlockReason, old: BlockReason) -> bool:
    """Whether the same failure now needs another person, or another step."""
    if not old.action or (reason.vague and not old.vague):
        return False
    if reason.origin_open and (reason.action == "wait" or not old.origin_open):
        return False
    return (old.actor, old.action) != (reason.actor, reason.action)


def _may_fail_alike(lower: PullAnswer, reason: BlockReason) -> bool:
    """The same jobs fail there, and on one of the two PRs their error is not known."""
    causes = [c for c in lower.ci.causes if c.blocking and (c.generic or reason.vague)]
    return bool(causes) and {job for cause in causes for job in cause.jobs}.issuperset(reason.jobs)


def _same(one: BlockReason, other: BlockReason) -> bool:
    return (one.kind, one.key) == (other.kind, other.key)


def _cause(pull: PullAnswer, key: str) -> Cause | None:
    return next((cause for cause in pull.ci.causes if cause.key == key), None)


def _is_running(pull: PullAnswer) -> bool:
    return pull.ci.state == "pending" or pull.ci.pending > 0


def _is_unsettled(pull: PullAnswer) -> bool:
    return _is_running(pull) or pull.ci.state == "unknown"
