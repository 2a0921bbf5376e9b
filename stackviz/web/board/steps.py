"""A stack's next step as the pages word it: a verb, who takes it, and a short reason."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from stackviz.rules import words
from stackviz.rules.answers import Action, Blocker, GridRow, Member, StackAnswer
from stackviz.stacks.reviews import ReviewQueue, review_queue
from stackviz.stacks.turns import steps_of

# For each kind of action: its icon, its verb, and its colour unless it fixes a root blocker.
VERBS = {
    "land": ("git-merge", "Land", "ready"),
    "fix": ("x-circle", "Fix", "pending"),
    "rerun": ("sync", "Re-run", "pending"),
    "rebase": ("git-branch", "Rebase", "pending"),
    "resubmit": ("git-commit", "Resubmit", "pending"),
    "review": ("eye", "Review", "review"),
    "respond": ("comment", "Respond", "pending"),
    "request_review": ("people", "Get review", "pending"),
    "label": ("pencil", "Label", "pending"),
    "close": ("git-pull-request-closed", "Close", "pending"),
    "wait": ("clock", "Wait", "muted"),
}
_BUTTONS = {
    "land": "Copy merge command",
    "fix": "Copy checkout command",
    "rerun": "Copy re-run command",
}
_SHORT = 48  # characters


@dataclass(frozen=True)
class Step:
    stack: StackAnswer
    action: Action
    me: str = ""  # the viewer's login, if the step is theirs

    @cached_property
    def member(self) -> Member:
        return next(each for each in self.stack.pulls if each.number == self.action.pull)

    @cached_property
    def blocker(self) -> Blocker | None:
        """The one that this step clears."""
        wanted = self.action.kind, self.action.pull
        cleared = (b for b in self.stack.blockers if (b.action.kind, b.action.pull) == wanted)
        return next(cleared, None)

    @cached_property
    def queue(self) -> ReviewQueue | None:
        reviewer = self.me or self.action.actor
        is_review = self.action.kind == "review"
        return review_queue(self.stack, reviewer) if reviewer and is_review else None

    @property
    def look(self) -> tuple[str, str, str]:
        """Its icon, verb and colour."""
        if self.stack.verdict == "landing":
            return "git-merge-queue", "Landing", "landing"
        if self.stack.verdict == "draft":
            return "git-pull-request-draft", "Draft", "muted"
        icon, verb, colour = VERBS[self.action.kind]
        fixes_root = self.action.kind == "fix" and is_root_blocker(self.member)
        return icon, verb, "blocked" if fixes_root else colour

    @property
    def who(self) -> str:
        """A team goes without its organisation, which would fill the column."""
        if self.me:
            return "you"
        if self.action.actor:
            return self.action.actor.rpartition("/")[2]
        if self.action.kind == "review":
            return "a reviewer"
        return "for CI" if self.stack.waits_on == "ci" else "nobody"

    @property
    def since(self) -> datetime | None:
        if self.queue and self.queue.since:
            return self.queue.since
        if self.action == self.stack.actions[0]:
            return self.stack.since
        return self.blocker.since if self.blocker else None

    @property
    def button(self) -> str:
        return _BUTTONS.get(self.action.kind, "Copy command")

    @cached_property
    def reason(self) -> str:
        """It fits a row, and names one PR at most."""
        if self.queue:
            return self._what_to_review(self.queue)
        if self.stack.verdict == "landing":
            return self._about_the_pull(self.member.note)
        if not self.blocker:
            return self._what_lands() if self.action.kind == "land" else self.action.text
        if self.action.kind == "wait" and self.blocker.needs_action:
            return self.action.text
        if self.blocker.kind == "ci_failure" and (causes := self._own_causes()):
            return self._what_fails(causes, self.blocker)
        if self.blocker.quotation:
            quoted = words.clip(self.blocker.quotation, _SHORT - 12)
            return self._about_the_pull(f"was {self.blocker.note}: “{quoted}”", joint=" ")
        return self._text_if_short(self.blocker) or self._about_the_pull(self.blocker.note)

    @property
    def explanation(self) -> str:
        """The longer reason, under a heading that has named the PR."""
        if self.queue:
            return self.reason
        if self.stack.verdict == "landing":
            return self.stack.summary
        if not (blocker := self.blocker):
            return f"{can_land(self.stack)}." if self.action.kind == "land" else ""
        holds_up = blocker.holds_up if blocker.needs_action and blocker.kind != "incident" else 0
        above = f" It holds up {words.count(holds_up, 'PR')} above it." if holds_up else ""
        return f"It {blocker.text}.{above}"

    @property
    def also_landable(self) -> int:
        lands = self.action.kind == "land" or self.stack.verdict == "landing"
        return 0 if lands else len(self.stack.landable)

    @property
    def _pull(self) -> str:
        """With its author, in a stack that several people wrote."""
        author = self.member.author
        whose = f"{author}’s " if author and author != self.stack.author else ""
        return f"{whose}#{self.action.pull}"

    def _about_the_pull(self, note: str, joint: str = ": ") -> str:
        if len(self.stack.pulls) > 1:
            return f"{self._pull}{joint}{note}"
        return note[:1].upper() + note[1:]

    def _text_if_short(self, blocker: Blocker) -> str:
        return self._about_the_pull(blocker.text, joint=" ") if len(blocker.text) <= _SHORT else ""

    def _what_lands(self) -> str:
        if self.stack.verdict != "blocked":
            return can_land(self.stack)
        root = self.stack.blockers[0]
        return f"{can_land(self.stack)} · #{root.pull}: {root.note}"

    def _own_causes(self) -> list[GridRow]:
        """What the author can fix comes before what the runners broke."""
        blocking = [row for row in self.stack.grid if row.blocking]
        own = [row for row in blocking if row.cells.get(self.action.pull) in ("origin", "failed")]
        return sorted(own, key=lambda row: (row.infra, not row.test))

    def _what_fails(self, causes: list[GridRow], blocker: Blocker) -> str:
        """An error's own text is left to the pane, since it seldom fits."""
        test, others = causes[0].test, len(causes) - 1
        name = words.clip(test or "", _SHORT) + (f" and {others} more" if others else "")
        if self.action.kind != "fix":  # the note says why it is not theirs: "flaky"
            return f"{name}: {blocker.note}" if test else self._about_the_pull(blocker.note)
        where = f" in {self._pull}" if len(self.stack.pulls) > 1 else ""
        if test:
            return f"{name} {'fail' if others else 'fails'}{where}"
        if all("fixed" in cause.cells.values() for cause in causes):
            return f"CI fails{where}, and passes again above it"
        return self._text_if_short(blocker) or f"{words.count(len(causes), 'CI failure')}{where}"

    def _what_to_review(self, queue: ReviewQueue) -> str:
        if len(queue.pulls) > 1:
            parts = [f"{len(queue.pulls)} PRs, start at #{queue.start}"]
        else:
            parts = [f"Only #{queue.start}" if len(self.stack.pulls) > 1 else "Needs a review"]
        if queue.changed:
            which = f"{len(queue.changed)} changed" if len(queue.pulls) > 1 else "changed"
            parts.append(f"{which} since {'your' if self.me else 'their'} review")
        if queue.additions is not None and queue.deletions is not None:
            parts.append(f"+{queue.additions:,}\N{NO-BREAK SPACE}−{queue.deletions:,}")
        return " · ".join(parts)


def next_step(stack: StackAnswer, me: str) -> Step | None:
    """The viewer's own if they have one, and else anyone's rather than a wait."""
    mine = steps_of(stack, me)
    anyones = [action for action in stack.actions if action.kind != "wait"]
    if not (actions := mine or anyones or stack.actions):
        return None
    step = Step(stack, actions[0], me if mine else "")
    if step.queue and step.queue.start != step.action.pull:
        start = (a for a in actions if a.kind == "review" and a.pull == step.queue.start)
        return Step(stack, next(start, step.action), step.me)
    return step


def is_root_blocker(member: Member) -> bool:
    return member.tone in ("blocked", "reverted")


def can_land(stack: StackAnswer) -> str:
    count, of = len(stack.landable), sum(member.state == "open" for member in stack.pulls)
    if count < of:
        return f"{count} of {of} can land"
    return {1: "Nothing blocks it", 2: "Both can land"}.get(count, f"All {count} can land")
