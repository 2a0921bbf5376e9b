from datetime import timedelta
from io import StringIO

import msgspec
from django.core.management import call_command

from stackviz.stacks import repositories
from stackviz.stacks.models import PullRequest
from stackviz.sync.changes import focus_poll, quiet_poll
from stackviz.sync.models import DueStep, PullSync, RepositorySync, ServerToken
from stackviz.sync.running import clock, due, worker

NAME = "example/widgets"


def sync(*names):
    """Run `stackviz sync`, and return what it printed as results."""
    results = StringIO()
    call_command("sync", *(names or [NAME]), stdout=results, stderr=StringIO())
    return results.getvalue()


def stored(name=NAME):
    return repositories.find(name)


def pull(number, name=NAME):
    return stored(name).pulls.get(number=number)


def sweep(focus=False):
    """Do what the worker's tasks would, until nothing is due."""
    if focus and focus_poll.is_due():
        focus_poll.run(worker.client())
    if quiet_poll.is_due():
        quiet_poll.run(worker.client())
    for _ in range(1000):
        tasks = [(worker.sync_repository, pk) for pk in due.repositories()]
        if not (tasks := tasks or [(worker.download, pk) for pk in due.downloads()]):
            return
        for task, pk in tasks:
            task(pk)
    raise AssertionError(f"The work never ends: {tasks}")


def sweep_after(seconds, focus=False):
    """Let this much time pass for whatever is scheduled, and give the worker its turn."""
    for model in (ServerToken, RepositorySync, PullSync, DueStep):
        clock.move_back(model.objects.all(), timedelta(seconds=seconds))
    sweep(focus)


def picture(name=NAME):
    """Each PR's stack, CI and history, without what depends on when it was looked at."""
    return {
        row.number: {
            "stack": [member.number for member in row.stack.answer.pulls],
            "verdict": row.stack.verdict,
            **{
                key: msgspec.to_builtins(getattr(row.answer, key))
                for key in ("title", "state", "parent", "ci", "events", "labels", "approvers")
            },
        }
        for row in PullRequest.objects.filter(repository=stored(name), stack__isnull=False)
    }
