"""`stackviz sync`: one complete pass, which leaves nothing for later."""

from collections.abc import Callable

from django.utils import timezone

from stackviz.sources.github.client import Client
from stackviz.sources.github.errors import RateLimited
from stackviz.stacks.models import Repository
from stackviz.sync import freshness
from stackviz.sync.models import DueStep
from stackviz.sync.running import clock, step
from stackviz.sync.session import Session

READ_AGAIN = 200  # open PRs in each complete pass, for the few changes that no summary shows
_ROUNDS = 3


def complete_pass(client: Client, repository: Repository, report: Callable[[str], None]) -> int:
    """Bring a followed repository level with GitHub. Returns how many PRs came with holes.

    A running worker may do some of the steps.
    """
    session = Session(client, repository, repository.sync, complete=True)
    with step.leased(session, wait=True):
        _schedule_full_read(session)
    for _ in range(_ROUNDS):  # until a poll finds that nothing changed during the pass
        with step.leased(session, wait=True):
            _bring_forward(session)
        worked = False
        while _advance(session) or _download(session):
            worked = True
            report(freshness.progress(session))
        if not worked:
            break
    return session.rows.filter(incomplete=True).count()


def _advance(session: Session) -> bool:
    with step.leased(session, wait=True):
        return step.advance(session)
    return True  # the lease was lost in the middle of it


def _download(session: Session) -> bool:
    with step.leased(session, downloads=True, wait=True):
        try:
            return step.download(session)
        except RateLimited as error:
            if not error.rest_only:
                step.record_failure(session, error)
                raise
            return False
    return True


def _schedule_full_read(session: Session) -> None:
    """Have every open PR listed and summarized, and those read longest ago read again."""
    session.reload()
    clock.follow(session)
    session.began_at = now = timezone.now()
    session.limits.retry(early=True)
    session.save_limits()
    session.update(scan_at=None, scan_began_at=None, stepped_at=now)
    DueStep.objects.filter(repository=session.repository).update(due_at=now)
    session.open_rows.update(summary_at=now)
    if session.state.loaded:
        read_at = session.open_rows.order_by("fetched_at").values_list("fetched_at", flat=True)
        session.update(stale_before=read_at[READ_AGAIN:].first() or now)


def _bring_forward(session: Session) -> None:
    now = timezone.now()
    session.update(poll_at=None)
    for work in ("details_at", "context_at"):
        session.rows.filter(**{f"{work}__gt": now}).update(**{work: now})
