"""Bad news: a revert, a failed merge and new reasons to be blocked, in one notice."""

from dataclasses import dataclass, field

from django.template.defaultfilters import pluralize

from stackviz.notify.changes import News, events_of
from stackviz.notify.notice import Notice
from stackviz.notify.reasons import NewReason
from stackviz.notify.wording.parts import MAX_LINES, make_notice, sentence
from stackviz.notify.wording.stack import Pulls, next_action
from stackviz.rules import words
from stackviz.rules.answers import Action, Cause, StackAnswer
from stackviz.rules.ci.wording import blame_words

_EVIDENCE_LINES = 2


@dataclass
class _Problem:
    pull: int
    line: str
    actions: list[Action]
    explanation: list[str] = field(default_factory=list)


def notice(news: News, stack: StackAnswer, pulls: Pulls) -> Notice | None:
    by_event = {
        "reverted": _revert(news, stack, pulls),
        "merge_failed": _failed_merges(news, pulls),
        "blocked": list({each.line: each for each in map(_blocked, news.blocked)}.values()),
    }
    if not (problems := [problem for found in by_event.values() for problem in found]):
        return None
    first, *others = problems
    lines = [first.line, *first.explanation, *(problem.line for problem in others)]
    only_incident = {new.reason.kind for new in news.blocked} == {"incident"} and not (
        news.reverted or news.merge_failed
    )
    return make_notice(
        stack.title,
        lines[: MAX_LINES - 1] + _waiting(stack, first.pull, news.reverted),
        [action for problem in problems for action in problem.actions],
        events=[event for event, found in by_event.items() if found],
        pull=first.pull,
        incident=(news.blocked[0].reason.key or "Incident") if only_incident else None,
    )


def _revert(news: News, stack: StackAnswer, pulls: Pulls) -> list[_Problem]:
    if not news.reverted:
        return []
    events = {number: events_of(pulls[number], "reverted")[-1] for number in news.reverted}
    # The others were only taken along.
    root = next((n for n, event in events.items() if event.via in (None, n)), news.reverted[0])
    event = events[root]
    line = f"#{root} was reverted"
    line += f" by {event.actor}" if event.actor else ""
    line += f" ({event.revert_class})" if event.revert_class else ""
    line += f": {event.reason}" if event.reason else ""
    others = [number for number in news.reverted if number != root]
    taken = [f"{words.pulls(others)} went with it."] if others else []
    own = [blocker.action for blocker in pulls[root].blockers if blocker.kind == "reverted"]
    return [_Problem(root, sentence(line), own or next_action(stack, pulls), taken)]


def _failed_merges(news: News, pulls: Pulls) -> list[_Problem]:
    return [
        _Problem(number, sentence(f"#{number} {blocker.text}"), [blocker.action])
        for number in news.merge_failed
        for blocker in pulls[number].blockers
        if blocker.kind == "merge_failed"
    ]


def _blocked(new: NewReason) -> _Problem:
    blocker, cause = new.blocker, new.cause
    # The blocker's own text sums up old and new causes alike, and explains a cancelled job.
    named = cause and (not cause.generic or len(blocker.reasons) > 1)
    text = f"fails CI: {cause.text}" if cause and named else blocker.text
    problem = _Problem(blocker.pull, sentence(f"#{blocker.pull} {text}"), [new.action])
    if cause and cause.origin_waits_for:
        lower = words.listing([f"#{number}" for number in cause.origin_waits_for])
        problem.explanation = [f"The origin is still open: that job has no result yet on {lower}."]
    elif cause:
        problem.explanation = _blame(cause)
    if new.corrects:
        problem.explanation.insert(
            0, f"It starts here, and not in #{new.corrects} as first reported."
        )
    return problem


def _blame(cause: Cause) -> list[str]:
    evidence = [sentence(each) for each in cause.evidence[:_EVIDENCE_LINES]]
    if cause.blame == "unknown":
        return [" ".join(evidence)] if evidence else []
    blame = blame_words(cause)
    return [" ".join([f"{blame[0].upper()}{blame[1:]}.", *evidence])]


def _waiting(stack: StackAnswer, root: int, reverted: list[int]) -> list[str]:
    above, count = {root}, 0
    for member in stack.pulls:
        if member.parent in above or member.under in above:
            above.add(member.number)
            count += member.state in ("open", "unknown") and member.number not in reverted
    line = f"{words.count(count, 'PR')} above #{root} wait{pluralize(count, 's,')}."
    return [line] if count else []
