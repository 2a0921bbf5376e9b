"""One small step of a repository's sync: the most urgent work that is due."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.db.models import Q
from django.utils import timezone

from stackviz.sources.github.errors import GitHubError, RateLimited, Unreadable
from stackviz.stacks import repositories
from stackviz.stacks.rebuild import rebuild_due
from stackviz.sync.changes import polling, scanning, summaries
from stackviz.sync.ci import evidence, reverts, trunk_checks, wanted
from stackviz.sync.history import closed, old_lands, trunk
from stackviz.sync.models import DueStep, Priority, ServerToken
from stackviz.sync.pulls import details, merge_states
from stackviz.sync.repository import aliases, facts, refused, teams
from stackviz.sync.repository.naming import Duplicate
from stackviz.sync.reviews import files, patches, threads
from stackviz.sync.session import Session, polls

_URGENT = Q(priority__lte=Priority.OWN) | Q(quiet=False)


def _finish_loading(session: Session) -> bool:
    if session.state.loaded:
        return False
    rebuild_due(quiet=True, repository=session.repository)
    session.update(loaded=True)
    return True


# The most urgent first. Each does a little work, and says whether it had any.
STEPS: list[Callable[[Session], bool]] = [
    facts.read,
    merge_states.follow_policy,
    partial(details.fetch_due, lowest=Priority.OWN),
    partial(wanted.fetch_due, only=_URGENT),
    summaries.fetch_due,
    teams.read,
    refused.try_again,
    refused.fill_gap,
    scanning.begin,
    scanning.read_page,
    aliases.resolve_alias,
    partial(details.fetch_due, lowest=Priority.NAMED),
    partial(wanted.fetch_due, only=Q()),
    threads.read,
    teams.read_asked,
    merge_states.read_again,
    merge_states.watch,
    _finish_loading,
    files.read,
    trunk.backfill_commits,
    closed.backfill_closed,
    partial(details.fetch_due, lowest=Priority.HISTORY),
    old_lands.find,
]

# Slow REST requests, such as for logs. The worker runs these beside the others.
DOWNLOAD_STEPS: list[Callable[[Session], bool]] = [
    evidence.add_lines,
    evidence.explain,
    reverts.find,
    trunk_checks.read_latest,
    trunk_checks.judge_again,
    patches.read,
]


def advance(session: Session) -> bool:
    """Poll if it is time, then do one piece of work. Returns whether there was any.

    Needs the turn (see `lock`). A failure is recorded for the pages, and raised.
    """
    state = session.state
    session.reload()
    try:
        if polled := polling.is_due(session):
            polling.poll(session)
        worked = any(work(session) for work in STEPS + DOWNLOAD_STEPS)
    except GitHubError as error:
        record_failure(session, error)
        raise
    finally:
        _record_points(session)
        session.save_limits()
    if polled or worked or state.failures:
        session.update(stepped_at=timezone.now(), failures=0, retry_at=None)
        _publish(session)
    return worked


def progress(session: Session) -> str:
    """One line on what is being done, or "" when nothing much is."""
    state, rows = session.state, session.rows
    due = rows.filter(details_at__lte=timezone.now())
    if state.scan_began_at:
        return (
            f"Listing open PRs: {rows.filter(scanned_at__gte=state.scan_began_at).count():,} so far"
        )
    if left := due.filter(priority__lte=Priority.SCAN).count():
        total = rows.filter(
            Q(open=True) | Q(pk__in=due.filter(priority__lte=Priority.SCAN))
        ).count()
        return f"Reading open PRs: {total - left:,} of {total:,}"
    if not state.loaded:
        return "Reading closed members of stacks, and checks"
    if left := due.count():
        return f"Reading history: {left:,} closed PRs to go"
    left = DueStep.objects.filter(
        repository=session.repository, step=evidence.explain.name, due_at__lte=timezone.now()
    ).count()
    return f"Looking for logs and old lands: {left:,} PRs to go" if left else ""


def _publish(session: Session) -> None:
    state = session.state
    fields: dict[str, object] = {"sync_error": "", "sync_progress": ""}
    news = session.rows.filter(details_at__lte=timezone.now(), priority=Priority.NEWS)
    if not state.loaded:
        fields["sync_progress"] = progress(session)
    elif not news.exists():
        fields["synced_at"] = state.polled_at
    if any(getattr(session.repository, name) != value for name, value in fields.items()):
        repositories.update(session.repository, **fields)


def record_failure(session: Session, error: GitHubError) -> None:
    state, now = session.state, timezone.now()
    fields: dict[str, object] = {"sync_error": str(error)}
    if isinstance(error, RateLimited):
        ServerToken.objects.update_or_create(pk=1, defaults={"paused_until": error.until})
    if isinstance(error, Unreadable):
        fields["private"] = True
    if isinstance(error, Duplicate) or (isinstance(error, Unreadable) and not state.polled_at):
        fields |= {"followed": False, "sync_progress": ""}
    repositories.update(session.repository, **fields)
    pause = min(timedelta(seconds=2 ** min(state.failures, 10)), polls(1))
    session.update(failures=state.failures + 1, retry_at=now + pause, stepped_at=now)


def _record_points(session: Session) -> None:
    if points := session.client.allowances.get("graphql"):
        figures = {"points_left": points.left, "points_reset_at": points.reset_at}
        if not ServerToken.objects.filter(**figures).exists():
            ServerToken.objects.update_or_create(pk=1, defaults=figures)
