"""Good news: a stack lands, can land, or is no longer blocked."""

from django.template.defaultfilters import pluralize

from stackviz.notify.changes import News
from stackviz.notify.notice import Notice
from stackviz.notify.wording.parts import make_notice, sentence
from stackviz.rules import words
from stackviz.rules.answers import Action, PullAnswer, StackAnswer

Pulls = dict[int, PullAnswer]


def landed(news: News, stack: StackAnswer, pulls: Pulls) -> Notice | None:
    if not news.landed:
        return None
    done = stack.verdict in ("landed", "closed")
    return make_notice(
        stack.title,
        [f"{words.pulls(news.landed)} landed.", *([] if done else [stack.summary])],
        [] if done else next_action(stack, pulls),
        events=["landed", *(["unblocked"] if news.fixed and not news.ready else [])],
        pull=news.landed[-1],
    )


def all_clear(news: News, stack: StackAnswer, pulls: Pulls) -> Notice | None:
    lines = []
    if roots := list(dict.fromkeys(number for number, _ in news.fixed)):
        lines.append(f"{words.pulls(roots)} no longer block{pluralize(roots, 's,')} the stack.")
    if news.ready:
        still_blocked = stack.blockers[:1] if stack.verdict == "blocked" else []
        lines.insert(0, f"{words.pulls(stack.landable)} can land.")
        lines += [sentence(f"#{root.pull} {root.text}") for root in still_blocked] + stack.caveats
        pull, actions = stack.landable[-1], [a for a in stack.actions if a.kind == "land"]
    elif news.fixed and not news.landed:
        lines.append(stack.summary)
        pull, actions = roots[0], next_action(stack, pulls)
    else:
        return None
    only_incident = {reason.kind for _, reason in news.fixed} == {"incident"}
    return make_notice(
        stack.title,
        lines,
        actions,
        events=[*(["ready"] if news.ready else []), *(["unblocked"] if news.fixed else [])],
        pull=pull,
        incident=(news.fixed[0][1].key or "Incident") if only_incident else None,
    )


def next_action(stack: StackAnswer, pulls: Pulls) -> list[Action]:
    """The stack's first action, unless it asks for a fix that may be another PR's to make."""
    return [
        action
        for action in stack.actions[:1]
        if action.kind != "fix" or not any(c.origin_waits_for for c in pulls[action.pull].ci.causes)
    ]
