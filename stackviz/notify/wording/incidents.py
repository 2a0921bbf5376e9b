"""One notice for every stack that an incident stopped, or let go."""

from django.urls import reverse

from stackviz.notify.notice import Notice
from stackviz.rules import words

_LISTED = 5


def join(notices: list[Notice]) -> Notice:
    first, count = notices[0], len(notices)
    stacks = words.count(count, "stack")
    if "blocked" in first.events:
        events, headline = ["blocked"], f"An incident blocks merging, and holds up {stacks}."
        next_step, query = "Wait for it to end.", "blocker:incident"
    else:
        headline = f"The incident is over, and no longer holds up {stacks}."
        events = [e for e in ("unblocked", "ready") if any(e in n.events for n in notices)]
        next_step, query = None, "is:ready"
    more = [f"and {count - _LISTED} more"] if count > _LISTED else []
    board = reverse("board", args=first.repo.split("/"), query={"scope": "all", "q": query})
    return Notice(
        events=events,
        headline=headline,
        title=first.incident or "",
        details=[*(f"#{notice.pull} {notice.title}" for notice in notices[:_LISTED]), *more],
        next_step=next_step,
        repo=first.repo,
        path=first.path if count == 1 else board,
    )
