"""The poll: what changed since the last one, for one point when nothing did."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from django.utils import timezone

from stackviz.sources.github.client import optional
from stackviz.sources.github.errors import Unavailable
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.repository import LAST_CHANGED_FIRST, Poll, fetch_poll, list_pulls
from stackviz.sources.github.summaries import ListedPull
from stackviz.stacks import repositories
from stackviz.stacks.models import Repository
from stackviz.sync.changes import summaries
from stackviz.sync.history import trunk
from stackviz.sync.models import PullSync, RepositorySync
from stackviz.sync.pulls import merge_states
from stackviz.sync.pulls.rows import differs, is_hot
from stackviz.sync.repository import facts, naming
from stackviz.sync.requests import request_pulls
from stackviz.sync.session import Session, polls

_OVERLAP = timedelta(minutes=2)  # a change can enter the listing late
_FEW_REPOSITORIES = 3
_QUIET_POLLS = 180


def is_due(session: Session) -> bool:
    """A complete pass makes only the polls that it asks for."""
    state = session.state
    if state.poll_at is None or state.polled_at is None:
        return True
    # The process that set `poll_at` may have had a longer interval, or the shared poll may fail.
    due_at = min(state.poll_at, state.polled_at + polls(2 if state.signature else 1))
    failing = bool(session.repository.sync_error)  # only an answer from GitHub ends an error
    return not session.complete and (failing or due_at <= timezone.now())


def poll(session: Session) -> None:
    now, state = timezone.now(), session.state
    session.update(poll_at=now + polls(1))  # first, so that a webhook can bring it forward again
    summaries.bring_forward(session)
    rows = summaries.next_batch(session)
    found = read_repository(session, rows, with_signature=_may_be_quiet(session, rows))
    trunk_moved = state.trunk_tip not in ("", found.trunk_tip)
    changed = _changed(session, found, state.watermark) if state.watermark else []
    if found.trunk_tip and found.trunk_tip != state.trunk_tip:
        with optional():
            trunk.catch_up(session, found.trunk_tip)
        merge_states.trunk_moved(session)
    summaries.save(session, rows, found.summaries, now)
    request_pulls(session.repository, changed)
    # Until there is a PR, any that comes is new.
    times = [entry.updated_at for entry in found.pulls] or [datetime.fromtimestamp(0, now.tzinfo)]
    newest = max(*times, state.watermark or times[0])
    session.update(watermark=newest, began_at=state.began_at or newest, polled_at=now)
    quiet = found.signature if not (changed or trunk_moved) else None
    session.update(signature=quiet.checksum if quiet else "")
    if quiet:
        unasked = RepositorySync.objects.filter(pk=state.pk, poll_at=state.poll_at)
        unasked.update(poll_at=now + polls(_QUIET_POLLS))


def _may_be_quiet(session: Session, rows: list[PullSync]) -> bool:
    """With few repositories, each can afford its own poll, which sees more."""
    busy = session.repository.in_first_sync or any(is_hot(row, timezone.now()) for row in rows)
    return not busy and Repository.objects.filter(followed=True).count() > _FEW_REPOSITORIES


def read_repository(
    session: Session, rows: list[PullSync], *, with_signature: bool = False
) -> Poll:
    """Ask the poll's query, and store what it says about the repository itself."""
    numbers = [row.number for row in rows]
    found = _fetch(session, partial(fetch_poll, numbers=numbers, with_signature=with_signature))
    _store_facts(session, found)
    return found


def _fetch(session: Session, ask: Callable[[Remote], Poll]) -> Poll:
    repository = session.repository
    found = ask(session.remote)
    if repository.github_id and found.github_id not in (None, repository.github_id):
        name = naming.present_name(session.client, repository)
        naming.adopt(repository, repository.github_id, name)
        found = ask(session.remote)
        if found.github_id != repository.github_id:
            raise Unavailable(f"GitHub is still renaming {name}. Try again in a few minutes.")
    if (found.name, found.github_id or repository.github_id) != (
        repository.name,
        repository.github_id,
    ):
        naming.adopt(repository, found.github_id, found.name)
    return found


def _store_facts(session: Session, found: Poll) -> None:
    repository = session.repository
    fields: dict[str, object] = {"private": found.private}
    if found.default_branch:
        fields["default_branch"] = found.default_branch
    repositories.update(repository, **fields)
    state, issue_change = session.state, found.last_issue_change or ""
    if (found.trunk_tip or "", issue_change) != (state.trunk_tip, state.last_issue_change):
        facts.read.request(session)
        session.update(last_issue_change=issue_change)


def _changed(session: Session, found: Poll, watermark: datetime) -> list[int]:
    """Read down to the watermark. Where many PRs share it, a page without news is the last."""
    numbers: list[int] = []
    entries, after = found.pulls, found.cursor
    while True:
        recent = [entry for entry in entries if entry.updated_at >= watermark - _OVERLAP]
        new = _unknown_states(session, recent)
        numbers += new
        moving = new or any(entry.updated_at > watermark for entry in recent)
        if not (after and moving and len(recent) == len(entries)):
            return numbers
        entries, after = list_pulls(session.remote, LAST_CHANGED_FIRST, after)


def _unknown_states(session: Session, entries: list[ListedPull]) -> list[int]:
    """What has not changed since the first poll is left to the scan and the backfill."""
    fetched = session.rows.filter(number__in=[e.number for e in entries], updated_at__isnull=False)
    rows = {row.number: row for row in fetched}
    began_at = session.state.began_at
    return [
        entry.number
        for entry in entries
        if (
            differs(rows[entry.number], entry)
            if entry.number in rows
            else not began_at or entry.updated_at > began_at
        )
    ]
