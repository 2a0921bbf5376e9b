"""What a worker's tasks do: a few seconds of one repository's work, under its lease."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.utils import timezone

from stackviz.sources.github.client import Client
from stackviz.sources.github.errors import GitHubError
from stackviz.sync.budget import SharedBudget
from stackviz.sync.leases import LeaseLost
from stackviz.sync.models import RepositorySync
from stackviz.sync.running import step
from stackviz.sync.session import Session, polls

logger = logging.getLogger(__name__)

TASK_SECONDS = 5  # then others get a turn, and a stopping worker can go

_this_thread = threading.local()


def client() -> Client:
    """It lives as long as its thread, with its connection."""
    if not hasattr(_this_thread, "client"):
        _this_thread.client = Client(budget=SharedBudget())
    return _this_thread.client  # type: ignore[no-any-return]


def sync_repository(repository_id: int) -> None:
    if session := _session(repository_id):
        with step.leased(session) as ours:
            if ours and isinstance(_work(step.advance, session), _UnexpectedError):
                step.record_failure(session, _UnexpectedError())


def download(repository_id: int) -> None:
    if session := _session(repository_id):
        with step.leased(session, downloads=True) as ours:
            if ours and _work(step.download, session):
                session.update(download_retry_at=timezone.now() + polls(1))


class _UnexpectedError(GitHubError):
    def __init__(self) -> None:
        super().__init__("Syncing met an unexpected error. See the server's log.")


def _session(repository_id: int) -> Session | None:
    followed = RepositorySync.objects.filter(pk=repository_id, repository__followed=True)
    state = followed.select_related("repository").first()
    now = timezone.now()
    if not state or (state.retry_at and now < state.retry_at <= now + polls(1)):
        return None
    return Session(client(), state.repository, state)


def _work(one_step: Callable[[Session], bool], session: Session) -> GitHubError | None:
    """Returns what stopped it, if anything did."""
    deadline = time.monotonic() + TASK_SECONDS
    try:
        while one_step(session) and session.repository.followed and time.monotonic() < deadline:
            pass
    except GitHubError as error:
        logger.info("%s: %s", session.repository, error)
        return error
    except (LeaseLost, OperationalError, InterfaceError):
        raise
    except Exception:
        logger.exception("Syncing %s failed", session.repository)
        return _UnexpectedError()
    return None
