"""Reading the review threads of open PRs."""

from datetime import timedelta

from django.utils import timezone
from msgspec.structs import replace

from stackviz.snapshot import PullSnapshot, ReviewThread
from stackviz.sources.github.threads import THREADS, fetch_threads, list_threads
from stackviz.sync.due_steps import PullStep
from stackviz.sync.session import RETRY_LATER, Session, polls

# Resolving a thread does not move a PR's `updatedAt`, so open threads are looked at again.
_POLLS_WHILE_ACTIVE, _POLLS_WHEN_IDLE = 6, 1080
_ACTIVE_FOR = timedelta(days=1)


def _read(session: Session, numbers: list[int]) -> dict[int, timedelta]:
    pulls = {p.number: p for p in session.open_snapshots(numbers) if _may_have_threads(p)}
    observed_at = timezone.now()
    listed = list_threads(session.remote, pulls)
    stale = {n: threads for n, threads in listed.items() if _is_stale(pulls[n], threads)}
    counts = {number: len(threads) for number, threads in stale.items() if threads}
    found = stale | fetch_threads(session.remote, counts)
    session.save_extras(
        [
            PullSnapshot(
                number=number,
                observed_at=observed_at,
                threads=threads,
                reviews_in_threads=len(pulls[number].reviews or []),
            )
            for number, threads in found.items()
        ]
    )
    missed = [] if session.remote.has_dropped(THREADS) else pulls.keys() - listed.keys()
    return dict.fromkeys(missed, RETRY_LATER) | {
        number: _pause(pulls[number])
        for number, threads in listed.items()
        if not all(thread.resolved for thread in threads)
    }


def _has_new_review(pull: PullSnapshot) -> bool:
    """Each comment in a thread comes with a review, so without a new review there is none."""
    return (pull.reviews_in_threads or 0) != len(pull.reviews or [])


def _may_have_threads(pull: PullSnapshot) -> bool:
    return bool(pull.threads) or _has_new_review(pull)


def _is_stale(pull: PullSnapshot, listed: list[ReviewThread]) -> bool:
    stored = [replace(thread, comments=[]) for thread in pull.threads or []]
    return _has_new_review(pull) or stored != listed


def _pause(pull: PullSnapshot) -> timedelta:
    active = pull.updated_at and pull.updated_at > timezone.now() - _ACTIVE_FOR
    return polls(_POLLS_WHILE_ACTIVE if active else _POLLS_WHEN_IDLE)


read = PullStep("threads", _read, batch=100)
