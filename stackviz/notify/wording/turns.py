"""A review is asked for, given or answered. People are named, as a channel may be shared."""

from collections import defaultdict

from msgspec.structs import replace

from stackviz.notify.changes import News, NewTurn
from stackviz.notify.notice import Notice
from stackviz.notify.wording.parts import MAX_LINES, make_notice, steps
from stackviz.rules import words
from stackviz.rules.answers import Action, ActionKind, StackAnswer
from stackviz.stacks.reviews import review_queue

_HEADLINES = {
    "asked": "{reviewer} is asked to review {pulls}",
    "asked_again": "{reviewer} is asked to review {pulls} again",
    "answered": "{author} answered {reviewer} on {pulls}",
    "dismissed": "The review by {reviewer} was dismissed on {pulls}",
    "reviewed": "{reviewer} reviewed {pulls} and waits for an answer from {author}",
}
_SINCE_REVIEW = {"changed": "changed", "rebased": "only rebased", "same": "unchanged"}


def notices(news: News, stack: StackAnswer) -> list[Notice]:
    by_name = defaultdict(list)
    for turn in news.turns:
        by_name[turn.name].append(turn)
    return [_notice(name, turns, stack) for name, turns in by_name.items()]


def join(notice: Notice, other: Notice) -> Notice:
    """For a channel that hears of several people's turns in one stack."""
    actions = notice.actions + other.actions
    return replace(
        notice,
        details=[*notice.details, other.headline][:MAX_LINES],
        actions=actions,
        next_step=steps(actions),
        turn_of=notice.turn_of + other.turn_of,
    )


def _notice(name: str, turns: list[NewTurn], stack: StackAnswer) -> Notice:
    members = [login for turn in turns if not turn.is_authors for login in turn.reviewer.members]
    action = _action(name, turns, stack)
    return make_notice(
        stack.title,
        [*_what_happened(turns), *_since_review(turns), *_size(turns)],
        [action],
        events=["your_turn"],
        pull=action.pull,
        turn_of=sorted({each.lower() for each in (name, *members)}),
    )


def _what_happened(turns: list[NewTurn]) -> list[str]:
    alike = defaultdict(list)
    for turn in turns:
        alike[turn.reason, turn.reviewer.name, turn.pull.author].append(turn.pull.number)
    return [
        _HEADLINES[reason]
        .format(reviewer=reviewer, author=author or "its author", pulls=words.pulls(numbers))
        .rstrip(",")
        + "."
        for (reason, reviewer, author), numbers in alike.items()
    ]


def _since_review(turns: list[NewTurn]) -> list[str]:
    alike = defaultdict(list)
    for turn in turns:
        if not turn.is_authors and turn.reviewer.since_review in _SINCE_REVIEW:
            alike[_SINCE_REVIEW[turn.reviewer.since_review]].append(turn.pull.number)
    parts = [f"{words.pulls(numbers)} {change}" for change, numbers in alike.items()]
    return [f"Since the last review: {'; '.join(parts)}."] if parts else []


def _size(turns: list[NewTurn]) -> list[str]:
    pulls = [turn.pull for turn in turns]
    if any(turn.reason != "asked" or turn.pull.additions is None for turn in turns):
        return []
    added = sum(pull.additions or 0 for pull in pulls)
    deleted = sum(pull.deletions or 0 for pull in pulls)
    return [f"+{added:,} −{deleted:,} lines."]


def _action(name: str, turns: list[NewTurn], stack: StackAnswer) -> Action:
    """The stack's own action for this person, on the PR to start at."""
    kind: ActionKind = "respond" if turns[0].is_authors else "review"
    queue = review_queue(stack, name) if kind == "review" else None
    number = queue.start if queue else turns[0].pull.number
    theirs = (a for a in stack.actions if (a.kind, a.pull, a.actor) == (kind, number, name))
    text = f"Review #{number}" if kind == "review" else f"Answer the review of #{number}"
    return next(theirs, Action(kind=kind, pull=number, text=text, actor=name))
