"""The two ways to sync: the worker's short sweeps, and one complete pass in the foreground."""

import logging
import time
from collections.abc import Callable
from functools import cache

from django.db import InterfaceError, OperationalError
from django.db.models import F
from django.utils import timezone

from stackviz.sources.github.client import Client
from stackviz.sources.github.errors import GitHubError, RateLimited
from stackviz.stacks.models import Repository
from stackviz.sync import steps
from stackviz.sync.lock import turn
from stackviz.sync.models import DueStep, RepositorySync, ServerToken
from stackviz.sync.session import Session

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 5  # a stopping worker waits for its task
READ_AGAIN = 200  # open PRs in each complete pass, for the few changes that no summary shows
_ROUNDS = 3


@cache
def worker_client() -> Client:
    """It lives as long as the worker, with its connection and the batch sizes it has learnt."""
    return Client()


def sweep() -> None:
    """Do due work for a few seconds, a step for each repository in turn."""
    deadline = time.monotonic() + SWEEP_SECONDS
    with turn(wait=False) as ours:
        sessions = _sessions() if ours else []
        while sessions and time.monotonic() < deadline:
            session = sessions.pop(0)
            try:
                if steps.advance(session):
                    sessions.append(session)
            except RateLimited:
                return
            except GitHubError as error:
                logger.info("%s: %s", session.repository, error)
            except (OperationalError, InterfaceError):
                raise
            except Exception:
                # One repository's odd data must not stop the others.
                logger.exception("Syncing %s failed", session.repository)
                fault = GitHubError("Syncing met an unexpected error. See the server's log.")
                steps.record_failure(session, fault)


def _sessions() -> list[Session]:
    now = timezone.now()
    if ServerToken.objects.filter(paused_until__gt=now).exists():
        return []
    ready = RepositorySync.objects.filter(repository__followed=True).exclude(retry_at__gt=now)
    states = ready.select_related("repository").order_by(F("stepped_at").asc(nulls_first=True))
    return [Session(worker_client(), state.repository, state) for state in states]


def complete_pass(client: Client, repository: Repository, report: Callable[[str], None]) -> int:
    """Bring a followed repository level with GitHub. Returns how many PRs came with holes.

    A running worker may do some of the steps.
    """
    session = Session(client, repository, repository.sync, complete=True)
    with turn(wait=True):
        _schedule_full_read(session)
    for _ in range(_ROUNDS):  # until a poll finds that nothing changed during the pass
        with turn(wait=True):
            _bring_forward(session)
        worked = False
        while _step(session):
            worked = True
            report(steps.progress(session))
        if not worked:
            break
    return session.rows.filter(incomplete=True).count()


def _step(session: Session) -> bool:
    with turn(wait=True):
        return steps.advance(session)


def _schedule_full_read(session: Session) -> None:
    """Have every open PR listed and its summary taken, and those read longest ago read again."""
    session.reload()
    session.limits.retry(early=True)
    session.save_limits()
    DueStep.objects.filter(repository=session.repository).update(due_at=session.began_at)
    session.update(scan_at=None, scan_began_at=None)
    open_rows = session.rows.filter(open=True)
    open_rows.update(summary_at=session.began_at)
    if session.state.loaded:
        read_at = open_rows.order_by("fetched_at").values_list("fetched_at", flat=True)
        session.update(stale_before=read_at[READ_AGAIN:].first() or session.began_at)


def _bring_forward(session: Session) -> None:
    now = timezone.now()
    session.update(poll_at=None)
    for work in ("details_at", "context_at"):
        session.rows.filter(**{f"{work}__gt": now}).update(**{work: now})
