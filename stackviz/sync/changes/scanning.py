"""The scan of all open PRs: the first sync's backbone, and later the safety net."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from stackviz.sources.github import people
from stackviz.sources.github.client import Client, optional
from stackviz.sources.github.repository import NEWEST_FIRST, list_pulls
from stackviz.sync import budget
from stackviz.sync.models import Priority, ServerToken
from stackviz.sync.pulls.rows import differs
from stackviz.sync.requests import request_pulls
from stackviz.sync.session import Session, polls

_SCAN_POLLS = 60
_RELISTED = 50
_FRESH_FOR = timedelta(days=1)  # no cheap look shows a moved `orig` branch or a late edit


def begin(session: Session) -> bool:
    state, now = session.state, timezone.now()
    if state.scan_began_at or (state.scan_at and (session.complete or state.scan_at > now)):
        return False
    if not settings.GITHUB_APP_ID:
        with optional():
            _read_token_owner(session)
    floor = now - _FRESH_FOR
    session.update(
        scan_began_at=now, scan_cursor=None, stale_before=max(state.stale_before or floor, floor)
    )
    return True


def _read_token_owner(session: Session) -> None:
    if session.state.loaded:
        login = people.viewer_login(session.client)
    else:
        login, numbers = people.own_pulls(session.client, session.repository.name)
        read = session.rows.filter(fetched_at__isnull=False).values_list("number", flat=True)
        request_pulls(session.repository, set(numbers) - set(read), Priority.OWN)
    _store_token_owner(login)


def learn_token_owner() -> str:
    """For a command that needs the login before any repository was followed."""
    with Client(attempts=3) as client:
        login = people.viewer_login(client)
    _store_token_owner(login)
    return login


def _store_token_owner(login: str) -> None:
    ServerToken.objects.update_or_create(pk=budget.server_token().pk, defaults={"login": login})


def read_page(session: Session) -> bool:
    state, now = session.state, timezone.now()
    if not (began_at := state.scan_began_at):
        return False
    entries, after = list_pulls(session.remote, NEWEST_FIRST, state.scan_cursor, only_open=True)
    listed = session.rows.filter(number__in=[entry.number for entry in entries])
    whole = listed.filter(fetched_at__gte=state.stale_before, incomplete=False)
    fresh = {row.number: row for row in whole}
    due = [e.number for e in entries if e.number not in fresh or differs(fresh[e.number], e)]
    request_pulls(session.repository, due, Priority.SCAN)
    listed.update(scanned_at=began_at)
    unwatched = Q(summary_at=None, details_at=None, summarized_at__lt=now - polls(_SCAN_POLLS))
    listed.filter(unwatched).update(summary_at=now)
    if after:
        session.update(scan_cursor=after)
    else:
        _finish(session, began_at)
    return True


def _finish(session: Session, began_at: datetime) -> None:
    repository = session.repository
    gone = session.rows.filter(Q(open=True) | Q(incomplete=True)).exclude(scanned_at=began_at)
    request_pulls(repository, gone.values_list("number", flat=True), Priority.SCAN)
    imported = repository.pulls.filter(state__in=["open", "unknown"])
    session.request_unseen(imported, "number", Priority.NAMED)
    if session.state.loaded and not session.complete:
        _relist_failures(session)
    session.update(scan_began_at=None, scan_at=timezone.now() + polls(_SCAN_POLLS))


def _relist_failures(session: Session) -> None:
    """A job that is re-run between two summaries and fails anew leaves the counts as they were."""
    failing = session.open_rows.filter(failing=True, listed_at__isnull=False).order_by("listed_at")
    stalest = list(failing.values_list("pk", flat=True)[:_RELISTED])
    session.rows.filter(pk__in=stalest).update(check_counts="", summary_at=timezone.now())
