"""The trunk's commits, the PRs that closed before the first sync, and former names."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction

from stackviz.snapshot import CommitSnapshot
from stackviz.sources.github.errors import Unreadable
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.repository import (
    LAST_CHANGED_FIRST,
    fetch_identity,
    list_commits,
    list_pulls,
)
from stackviz.stacks import store, trunk
from stackviz.stacks.models import Mention, RepositoryAlias, TrunkEffect
from stackviz.sync.models import Priority
from stackviz.sync.requests import request_pulls
from stackviz.sync.session import Session

_LATE_PUSH = timedelta(days=7)  # a commit can reach the trunk well after its date


def catch_up(session: Session, tip: str) -> None:
    """Read the trunk back to the commit that the last poll saw. The first time, read one page."""
    state = session.state
    commits, after = list_commits(session.remote)
    # After a force push that commit never comes, so dates end the search too.
    while after and state.trunk_tip and state.watermark:
        known = any(commit.oid == state.trunk_tip for commit in commits)
        if known or commits[-1].committed_at < state.watermark - _LATE_PUSH:
            break
        page, after = list_commits(session.remote, after)
        commits += page
    with transaction.atomic():
        _save(session, commits, news=state.loaded)
        if not state.trunk_tip:
            _note_backfill(session, commits, after)
        session.note(trunk_tip=commits[0].oid if commits else tip)


def _save(session: Session, commits: list[CommitSnapshot], *, news: bool) -> None:
    numbers = trunk.save_commits(session.repository, commits, quiet=not news)
    effects = TrunkEffect.objects.filter(repository=session.repository, number__in=numbers)
    session.request_unseen(effects, "number", Priority.NEWS if news else Priority.HISTORY)


def backfill_commits(session: Session) -> bool:
    state = session.state
    if not state.trunk_tip or state.commits_days >= settings.HISTORY_DAYS:
        return False
    commits, after = list_commits(session.remote, state.commits_cursor)
    with transaction.atomic():
        recent = [commit for commit in commits if commit.committed_at >= session.history_floor]
        _save(session, recent, news=False)
        _note_backfill(session, commits, after)
    return True


def _note_backfill(session: Session, commits: list[CommitSnapshot], after: str | None) -> None:
    if after and commits[-1].committed_at >= session.history_floor:
        session.note(commits_cursor=after)
    else:
        session.note(commits_cursor=None, commits_days=settings.HISTORY_DAYS)


def backfill_closed(session: Session) -> bool:
    """A PR that changes meanwhile jumps out of this listing, and into the poll's."""
    state, floor = session.state, session.history_floor
    if state.closed_days >= settings.HISTORY_DAYS:
        return False
    finished = ["CLOSED", "MERGED"]
    entries, after = list_pulls(session.remote, LAST_CHANGED_FIRST, state.closed_cursor, finished)
    recent = {entry.number for entry in entries if entry.updated_at >= floor}
    known = session.rows.filter(number__in=recent).values_list("number", flat=True)
    request_pulls(session.repository, recent - set(known), Priority.HISTORY)
    if after and len(recent) == len(entries):
        session.note(closed_cursor=after)
    else:
        session.note(closed_cursor=None, closed_days=settings.HISTORY_DAYS)
    return True


def resolve_alias(session: Session) -> bool:
    """Ask whether a name in a trailer is this repository's former one."""
    repository = session.repository
    unasked = RepositoryAlias.objects.filter(repository=repository, same=None)
    if not (alias := unasked.first()):
        return False
    try:
        github_id, name = fetch_identity(Remote(session.client, alias.key))
        alias.same = name == repository.name or (github_id or 0) == repository.github_id
    except Unreadable:
        alias.same = False
    with transaction.atomic():
        alias.save()
        if alias.same:
            store.rederive(repository)
            effects = TrunkEffect.objects.filter(repository=repository)
            session.request_unseen(effects, "number", Priority.HISTORY)
            mentions = Mention.objects.filter(repository=repository)
            session.request_unseen(mentions, "target", Priority.HISTORY)
    return True
