"""The trunk's commits: the new ones, and those from before the first sync."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction

from stackviz.snapshot import CommitSnapshot
from stackviz.sources.github.commits import HISTORY, list_commits
from stackviz.stacks import trunk
from stackviz.stacks.models import TrunkEffect
from stackviz.sync.models import Priority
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
        session.update(trunk_tip=commits[0].oid if commits else tip)


def read_newest(session: Session) -> None:
    _save(session, list_commits(session.remote)[0], news=False)


def _save(session: Session, commits: list[CommitSnapshot], *, news: bool) -> None:
    numbers = trunk.save_commits(session.repository, commits, quiet=not news)
    effects = TrunkEffect.objects.filter(repository=session.repository, number__in=numbers)
    session.request_unseen(effects, "number", Priority.NEWS if news else Priority.HISTORY)


def backfill_commits(session: Session) -> bool:
    state = session.state
    done = state.commits_days >= settings.HISTORY_DAYS
    if done or not state.trunk_tip or HISTORY.name in session.limits.refusals:
        return False
    commits, after = list_commits(session.remote, state.commits_cursor)
    with transaction.atomic():
        recent = [commit for commit in commits if commit.committed_at >= session.history_floor]
        _save(session, recent, news=False)
        _note_backfill(session, commits, after)
    return True


def _note_backfill(session: Session, commits: list[CommitSnapshot], after: str | None) -> None:
    if after and commits[-1].committed_at >= session.history_floor:
        session.update(commits_cursor=after)
    else:
        session.update(commits_cursor=None, commits_days=settings.HISTORY_DAYS)
