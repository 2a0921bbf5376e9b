from datetime import timedelta
from io import StringIO

import msgspec
from django.core.management import call_command
from django.db.models import F

from stackviz.stacks import repositories
from stackviz.stacks.models import PullRequest
from stackviz.sync import passes
from stackviz.sync.models import DueStep, PullSync, RepositorySync, ServerToken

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


def sweep_after(seconds):
    """Let this much time pass for whatever is scheduled, and give the worker its turn."""
    for model in (ServerToken, RepositorySync, PullSync, DueStep):
        clocks = [
            field.name
            for field in model._meta.fields
            if field.get_internal_type() == "DateTimeField"
            and field.name not in ("watermark", "began_at", "updated_at")
        ]
        model.objects.update(**{name: F(name) - timedelta(seconds=seconds) for name in clocks})
    passes.sweep()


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
