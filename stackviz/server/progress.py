"""Tells the terminal how syncing goes, by reading what the worker stores."""

from django.db import DatabaseError, connection

from stackviz.stacks.models import Repository, Stack


class Progress:
    def __init__(self) -> None:
        self._said: dict[int, str] = {}

    def news(self) -> list[str]:
        """A line for each followed repository whose state differs from the last call's."""
        try:
            return [
                line
                for row in Repository.objects.filter(followed=True)
                if (line := self._line(row))
            ]
        except DatabaseError:
            connection.close()  # the worker reports it
            return []

    def _line(self, repository: Repository) -> str:
        state = repository.sync_error or repository.sync_progress
        if not state and not repository.synced_at:
            state = "starting the first sync"
        if self._said.get(repository.pk) == state:
            return ""
        self._said[repository.pk] = state
        if not state:
            count = Stack.objects.filter(repository=repository, open=True).count()
            state = f"{count:,} open stack{'s' * (count != 1)}, watching for changes"
        return f"{repository.name}: {state}"
