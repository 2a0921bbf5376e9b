"""News as sentences. Each stack gets at most one notice of trouble, one land and one all-clear."""

from django.template.defaultfilters import pluralize

from stackviz.formats.text import one_line, printable
from stackviz.notify.changes import News, events_of
from stackviz.notify.notice import Notice
from stackviz.rules import words
from stackviz.rules.answers import PullAnswer, StackAnswer

Pulls = dict[int, PullAnswer]

_LISTED = 5


def clean(text: str, limit: int = 300) -> str:
    return one_line(printable(text), limit)


def notices(news: News, stack: StackAnswer, pulls: Pulls) -> list[Notice]:
    made = [_landed(news, stack), _all_clear(news, stack), _trouble(news, stack, pulls)]
    return [_tidy(notice) for notice in made if notice]


def incident_digest(all_alike: list[Notice]) -> Notice:
    """One notice for every stack that an incident stopped, or let go."""
    first, count = all_alike[0], len(all_alike)
    stacks = words.count(count, "stack")
    if "blocked" in first.events:
        events, headline = ["blocked"], f"An incident blocks merging, and holds up {stacks}."
        next_step, query = "Wait for it to end.", "blocker:incident"
    else:
        headline = f"The incident is over, and no longer holds up {stacks}."
        events = [e for e in ("unblocked", "ready") if any(e in n.events for n in all_alike)]
        next_step, query = None, "is:ready"
    more = [f"and {count - _LISTED} more"] if count > _LISTED else []
    return Notice(
        events=events,
        headline=headline,
        title=first.incident or "",
        details=[*(f"#{notice.pull} {notice.title}" for notice in all_alike[:_LISTED]), *more],
        next_step=next_step,
        repo=first.repo,
        path=first.path if count == 1 else f"/{first.repo}/?scope=all&q={query}",
    )


def _tidy(notice: Notice) -> Notice:
    notice.title = clean(notice.title, 150)
    notice.headline = clean(notice.headline, 400)
    notice.details = [clean(line) for line in notice.details[:_LISTED]]
    notice.next_step = notice.next_step and clean(notice.next_step)
    notice.incident = notice.incident and clean(notice.incident, 150)
    return notice


def _next_step(stack: StackAnswer) -> str | None:
    if stack.next_step and stack.turn:
        return f"{stack.next_step.rstrip('.')} ({stack.turn})."
    return stack.next_step


def _sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?", "…")) else f"{text}."


def _landed(news: News, stack: StackAnswer) -> Notice | None:
    if not news.landed:
        return None
    done = stack.verdict in ("landed", "closed")
    return Notice(
        events=["landed", *(["unblocked"] if news.mended and not news.ready else [])],
        headline=f"{words.pulls(news.landed)} landed.",
        title=stack.title,
        details=[] if done else [stack.summary],
        next_step=None if done else _next_step(stack),
        pull=news.landed[-1],
    )


def _cleared(news: News) -> str:
    roots = list(dict.fromkeys(number for number, reason in news.mended if not reason.inherited))
    if not roots:
        return "Nothing blocks the stack any more."
    return f"{words.pulls(roots)} no longer block{pluralize(roots, 's,')} the stack."


def _all_clear(news: News, stack: StackAnswer) -> Notice | None:
    cleared = [_cleared(news)] if news.mended else []
    if news.ready:
        headline, pull = f"{words.pulls(stack.landable)} can land.", stack.landable[-1]
        roots = stack.blockers[:1] if stack.verdict == "blocked" else []
        rest = [_sentence(f"#{root.pull} {root.text}") for root in roots]
        details = cleared + rest + stack.caveats
    elif news.mended and not news.landed:
        headline, pull, details = cleared[0], news.mended[0][0], [stack.summary]
    else:
        return None
    landing = bool(news.ready) and stack.verdict != "ready"
    only_incident = {reason.kind for _, reason in news.mended} == {"incident"}
    return Notice(
        events=[*(["ready"] if news.ready else []), *(["unblocked"] if news.mended else [])],
        headline=headline,
        title=stack.title,
        details=details,
        next_step=f"Merge #{pull}." if landing else _next_step(stack),
        command=stack.command,
        pull=pull,
        incident=(news.mended[0][1].key or "Incident") if only_incident else None,
    )


def _trouble(news: News, stack: StackAnswer, pulls: Pulls) -> Notice | None:
    found = {
        "reverted": _revert(news, pulls),
        "merge_failed": _failed_merge(news, pulls),
        "blocked": _new_blockers(news, pulls),
    }
    told = [(number, line) for lines in found.values() for number, line in lines]
    if not told:
        return None
    root, headline = told[0]
    only_incident = {reason.kind for _, reason in news.blocked} == {"incident"} and not (
        news.reverted or news.merge_failed
    )
    return Notice(
        events=[event for event, lines in found.items() if lines],
        headline=headline,
        title=stack.title,
        details=[line for _, line in told[1:_LISTED]] + _waiting(stack, root, news.reverted),
        next_step=_next_step(stack),
        pull=root,
        incident=(news.blocked[0][1].key or "Incident") if only_incident else None,
    )


def _revert(news: News, pulls: Pulls) -> list[tuple[int, str]]:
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
    taken = [(root, f"{words.pulls(others)} went with it.")] if others else []
    return [(root, _sentence(line)), *taken]


def _failed_merge(news: News, pulls: Pulls) -> list[tuple[int, str]]:
    return [
        (number, _sentence(f"#{number} {blocker.text}"))
        for number in news.merge_failed
        for blocker in pulls[number].blockers
        if blocker.kind == "merge_failed"
    ]


def _new_blockers(news: News, pulls: Pulls) -> list[tuple[int, str]]:
    """A line for each new reason, at the lowest PR that has it."""
    lines: dict[str, int] = {}
    seen = set()
    for blocker, reason in news.blocked:
        cause = next((c for c in pulls[blocker.pull].ci.causes if c.key == reason.key), None)
        if (cause or reason.kind == "incident") and reason.key in seen:
            continue
        seen.add(reason.key)
        root = blocker.inherited_from or blocker.pull
        # The blocker's own text sums up old and new causes alike, and explains a cancelled job.
        named = cause and (not cause.generic or len(blocker.reasons) > 1 or reason.inherited)
        text = f"fails CI: {cause.text}" if cause and named else blocker.text
        lines.setdefault(_sentence(f"#{root} {text}"), root)
    return [(number, line) for line, number in lines.items()]


def _waiting(stack: StackAnswer, root: int, reverted: list[int]) -> list[str]:
    above, count = {root}, 0
    for member in stack.pulls:
        if member.parent in above or member.under in above:
            above.add(member.number)
            count += member.state in ("open", "unknown") and member.number not in reverted
    return (
        [f"{words.count(count, 'PR')} above #{root} wait{pluralize(count, 's,')}."] if count else []
    )
