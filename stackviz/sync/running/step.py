"""One small step of a repository's sync: the most urgent work that is due."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from django.utils import timezone

from stackviz.sources.github.errors import GitHubError, RateLimited, Unreadable
from stackviz.stacks import repositories
from stackviz.stacks.models import Repository
from stackviz.stacks.rebuild import rebuild_due
from stackviz.sync import budget, freshness, leases
from stackviz.sync.changes import polling
from stackviz.sync.due_steps import PeriodicStep
from stackviz.sync.models import DueStep
from stackviz.sync.repository.naming import Duplicate
from stackviz.sync.running import clock
from stackviz.sync.session import Session, polls
from stackviz.sync.steps import DOWNLOAD_STEPS, STEPS


def lease_name(repository_id: int, *, downloads: bool = False) -> str:
    return f"{'downloads' if downloads else 'repository'}:{repository_id}"


@contextmanager
def leased(session: Session, *, downloads: bool = False, wait: bool = False) -> Iterator[bool]:
    """Yields whether the session may work. Its requests and writes keep the lease alive."""
    with leases.hold(lease_name(session.repository.pk, downloads=downloads), wait=wait) as lease:
        client = session.client
        if lease:
            client.keep_alive = lease.renew
            if not downloads:
                client.on_hang = partial(_show_error, session.repository)
        try:
            yield lease is not None
        finally:
            client.forget_hooks()


def advance(session: Session) -> bool:
    """Poll if it is time, then do one piece of work. Returns whether there was any.

    A failure is recorded for the pages, and raised.
    """
    session.reload()
    clock.follow(session)
    state, began_at = session.state, timezone.now()
    try:
        if polled := polling.is_due(session):
            polling.poll(session)
        worked = any(step(session) for step in STEPS)
    except GitHubError as error:
        session.save_limits()
        record_failure(session, error)
        raise
    session.save_limits()
    if session.repository.in_first_sync and not worked:
        _end_first_sync(session)
    if polled or worked or state.failures or state.busy or session.repository.sync_error:
        session.update(stepped_at=began_at, failures=0, retry_at=None, busy=worked)
        freshness.publish(session)
    return worked


def _end_first_sync(session: Session) -> None:
    """Once the downloads are done too. From then on, a stack that is judged again can be news."""
    rows = DueStep.objects.filter(repository=session.repository)
    periodic = {step.name for step in DOWNLOAD_STEPS if isinstance(step, PeriodicStep)}
    if (
        periodic <= set(rows.filter(number=0).values_list("step", flat=True))
        and not rows.filter(due_at__lte=timezone.now()).exists()
        and not budget.paused_until(budget.server_token(), "core")
    ):
        rebuild_due(quiet=True, repository=session.repository)
        repositories.update(session.repository, in_first_sync=False)


def download(session: Session) -> bool:
    """The same for the slow REST requests."""
    session.reload()
    try:
        return any(step(session) for step in DOWNLOAD_STEPS)
    finally:
        if session.save_limits():
            session.update(busy=True)  # so that the next step publishes what is missing


def record_failure(session: Session, error: GitHubError) -> None:
    state, now = session.state, timezone.now()
    fields: dict[str, object] = {"sync_error": str(error)}
    pause = timedelta(seconds=2 ** min(state.failures, 10))
    if isinstance(error, RateLimited):
        pause = error.until - now  # but no longer than a poll: the token may be another by then
        if not error.rest_only:
            Repository.objects.filter(followed=True).update(sync_error=str(error))
    if isinstance(error, Unreadable):
        fields["private"] = True
    if isinstance(error, Duplicate) or (isinstance(error, Unreadable) and not state.polled_at):
        fields |= {"followed": False, "sync_progress": ""}
    repositories.update(session.repository, **fields)
    retry_at = now + min(pause, polls(1))
    session.update(failures=state.failures + 1, retry_at=retry_at, stepped_at=now, signature="")


def _show_error(repository: Repository, error: GitHubError) -> None:
    repositories.update(repository, sync_error=str(error))
