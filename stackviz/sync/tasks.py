"""Beat starts `sweep`, which queues a task for each piece of work that is due."""

from celery import shared_task

from stackviz.sync.changes import focus_poll, quiet_poll
from stackviz.sync.running import due, worker

_MOST_A_SWEEP = 20  # of each kind; the others are still due at the next
_EXPIRES_SECONDS = 5


@shared_task
def sweep() -> None:
    if focus_poll.is_due():
        poll_focus.apply_async(expires=_EXPIRES_SECONDS)
    if quiet_poll.is_due():
        poll_quiet.apply_async(expires=_EXPIRES_SECONDS)
    for task, ids in (sync_repository, due.repositories()), (download, due.downloads()):
        for repository_id in ids[:_MOST_A_SWEEP]:
            task.apply_async((repository_id,), expires=_EXPIRES_SECONDS)


@shared_task
def sync_repository(repository_id: int) -> None:
    worker.sync_repository(repository_id)


@shared_task
def download(repository_id: int) -> None:
    worker.download(repository_id)


@shared_task
def poll_focus() -> None:
    for repository_id in focus_poll.run(worker.client()):
        sync_repository.apply_async((repository_id,), expires=_EXPIRES_SECONDS)


@shared_task
def poll_quiet() -> None:
    quiet_poll.run(worker.client())
