"""Tells the terminal how syncing goes, by reading what the worker stores."""

import time

from django.db import Error, connection
from django.db.models import Q

from stackviz.rules.words import count
from stackviz.stacks.models import Repository

_PROGRESS_EVERY_SECONDS = 5


class Progress:
    def __init__(self) -> None:
        self._said: dict[int, str] = {}
        self._quiet_until: dict[int, float] = {}

    def news(self) -> list[str]:
        """A line for each followed repository whose state differs from the one last told."""
        # One that GitHub does not know stops being followed, and its error must still be told.
        watched = Repository.objects.filter(Q(followed=True) | Q(pk__in=list(self._said)))
        try:
            return list(filter(None, map(self._line, watched)))
        except Error:
            connection.close()  # the worker reports it
            return []

    def _line(self, repository: Repository) -> str:
        key, now = repository.pk, time.monotonic()
        state = repository.sync_error or repository.sync_progress
        too_soon = state and not repository.sync_error and now < self._quiet_until.get(key, 0)
        if too_soon or self._said.get(key) == state:
            return ""
        self._said[key], self._quiet_until[key] = state, now + _PROGRESS_EVERY_SECONDS
        if not state:
            stacks = count(repository.stacks.filter(open=True).count(), "open stack")
            state = f"{stacks}, watching for changes"
        return f"{repository.name}: {state}"
