"""The PRs that closed before the first sync."""

from django.conf import settings

from stackviz.sources.github.repository import (
    LAST_CHANGED_FIRST,
    list_pulls,
)
from stackviz.sync.models import Priority
from stackviz.sync.requests import request_pulls
from stackviz.sync.session import Session


def backfill_closed(session: Session) -> bool:
    """A PR that changes meanwhile jumps out of this listing, and into the poll's."""
    state, floor = session.state, session.history_floor
    if state.closed_days >= settings.HISTORY_DAYS:
        return False
    entries, after = list_pulls(session.remote, LAST_CHANGED_FIRST, state.closed_cursor)
    recent = [entry for entry in entries if entry.updated_at >= floor]
    closed = {entry.number for entry in recent if not entry.open}
    known = session.rows.filter(number__in=closed).values_list("number", flat=True)
    request_pulls(session.repository, closed - set(known), Priority.HISTORY)
    if after and len(recent) == len(entries):
        session.update(closed_cursor=after)
    else:
        session.update(closed_cursor=None, closed_days=settings.HISTORY_DAYS)
    return True
