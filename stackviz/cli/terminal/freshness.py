"""How old the data is."""

from collections.abc import Iterator
from datetime import datetime

from stackviz.cli.terminal.output import Line
from stackviz.rules.words import duration
from stackviz.stacks.public import Repository, Stack


def age(repository: Repository | None, stack: Stack | None, now: datetime) -> str:
    """The stack's age, or with no stack the repository's."""
    if repository and repository.demo:
        return "invented data"
    moment = (stack and stack.synced_at) or (repository and repository.synced_at)
    return f"updated {duration((now - moment).total_seconds())} ago" if moment else "not synced yet"


def repository_lines(repository: Repository, age: str) -> Iterator[Line]:
    yield [(repository.name, "bold"), (f"  {age}", "dim")]
    if repository.sync_error:
        yield [(f"Syncing fails: {repository.sync_error}", "blocked")]
    if repository.sync_warning:
        yield [(repository.sync_warning, "pending")]
