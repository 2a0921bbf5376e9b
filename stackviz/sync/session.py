"""What the steps of one repository's sync share."""

import logging
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

import msgspec
from django.conf import settings
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from stackviz.snapshot import PullSnapshot
from stackviz.sources.github.client import Client
from stackviz.sources.github.limits import Limits
from stackviz.sources.github.remote import Remote
from stackviz.stacks import store
from stackviz.stacks.encoding import to_json
from stackviz.stacks.models import Repository
from stackviz.sync.models import PullSync, RepositorySync
from stackviz.sync.requests import request_pulls

logger = logging.getLogger(__name__)

RETRY_LATER = timedelta(minutes=10)  # for one PR or log that GitHub fails on


def polls(count: float) -> timedelta:
    """Slower rhythms are multiples of the poll's."""
    return timedelta(seconds=settings.POLL_SECONDS * count)


@dataclass
class Session:
    client: Client
    repository: Repository
    state: RepositorySync
    complete: bool = False  # `stackviz sync`, which leaves nothing for later
    began_at: datetime = field(default_factory=timezone.now)
    unsaved: set[int] = field(default_factory=set)  # PRs that `save` failed on
    next_due: dict[str, datetime] | None = None  # by step, until any of them changes
    limits: Limits = field(default_factory=Limits)

    @property
    def remote(self) -> Remote:
        return Remote(self.client, self.repository.name, self.limits)

    @property
    def rows(self) -> QuerySet[PullSync]:
        return PullSync.objects.filter(repository=self.repository)

    @property
    def open_rows(self) -> QuerySet[PullSync]:
        return self.rows.filter(open__in=[True])  # SQLite uses no index for a bare `WHERE open`

    @property
    def history_floor(self) -> datetime:
        """Counted from the last activity, so that a dormant repository has a history too."""
        now = timezone.now()
        return min(self.state.began_at or now, now) - timedelta(days=settings.HISTORY_DAYS)

    def reload(self) -> None:
        self.unsaved, self.next_due = set(), None
        self.repository.refresh_from_db()
        self.state.refresh_from_db()
        self.limits = msgspec.json.decode(self.state.limits_json, type=Limits)

    def save_limits(self) -> bool:
        """Store what this session has learnt, beside what another task has. Says if it had any."""
        loaded = msgspec.json.decode(self.state.limits_json, type=Limits)
        if loaded == self.limits:
            return False
        with transaction.atomic():
            rows = RepositorySync.objects.filter(pk=self.state.pk).select_for_update()
            stored = msgspec.json.decode(rows.get().limits_json, type=Limits)
            self.limits = stored.with_changes(loaded, self.limits)
            self.update(limits_json=to_json(self.limits))
        return True

    def update(self, **fields: Any) -> None:
        """Change only these fields of the state: web requests write others."""
        for name, value in fields.items():
            setattr(self.state, name, value)
        self.state.save(update_fields=fields)

    def save(self, snapshots: list[PullSnapshot], quiet: set[int]) -> set[int]:
        """Store snapshots, silently for the `quiet` numbers and until the open PRs are loaded."""
        self.client.keep_alive()  # a process that has lost its lease must not store what it read
        self.unsaved -= {snapshot.number for snapshot in snapshots}
        changed: set[int] = set()
        for silently in (False, True):
            group = [
                s for s in snapshots if silently == (s.number in quiet or not self.state.loaded)
            ]
            if group:
                changed |= self._save_what_can_be(group, silently)
        return changed

    def _save_what_can_be(self, snapshots: list[PullSnapshot], quiet: bool) -> set[int]:
        """A PR that our own code fails on must not keep the others out."""
        try:
            return store.save_pulls(self.repository, snapshots, quiet=quiet)
        except (OperationalError, InterfaceError):
            raise
        except Exception:
            if half := len(snapshots) // 2:
                halves = snapshots[:half], snapshots[half:]
                return {n for each in halves for n in self._save_what_can_be(each, quiet)}
            logger.exception("%s#%d cannot be stored", self.repository, snapshots[0].number)
            self.unsaved.add(snapshots[0].number)
            return set()

    def open_snapshots(self, numbers: list[int]) -> list[PullSnapshot]:
        rows = self.repository.pulls.filter(number__in=numbers, state="open")
        return [row.snapshot for row in rows.only("repository", "snapshot_json") if row.snapshot]

    def save_extras(self, snapshots: list[PullSnapshot]) -> set[int]:
        """Store more about PRs that were read before. It is news only if they have been."""
        quiet = self.rows.filter(number__in=[s.number for s in snapshots], quiet=True)
        return self.save(snapshots, set(quiet.values_list("number", flat=True)))

    def request_unseen(self, named: QuerySet[Any], column: str, priority: int) -> None:
        """Fetch the PRs whose numbers are in this column, unless that was asked for before."""
        unseen = named.filter(~Exists(self.rows.filter(number=OuterRef(column))))
        request_pulls(self.repository, unseen.values_list(column, flat=True), priority)
