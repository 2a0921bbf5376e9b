"""Steps that keep their own schedule in the database. List each in `steps.py`."""

import uuid
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime, timedelta

from django.db.models import Min, QuerySet
from django.utils import timezone

from stackviz.sync.models import DueStep
from stackviz.sync.session import Session, polls

_pull_steps: list["PullStep"] = []


class PullStep:
    """Is due for each PR in one of these states that has just changed, or was first read.

    `run` gets up to `batch` numbers, newest first. It returns those to come back to, and how soon.
    """

    def __init__(
        self,
        name: str,
        run: Callable[[Session, list[int]], Mapping[int, timedelta] | None],
        *,
        states: Collection[str] = ("open",),
        batch: int = 200,
    ) -> None:
        self.name, self.run, self.states, self.batch = name, run, states, batch
        _pull_steps.append(self)

    def __call__(self, session: Session) -> bool:
        now, due_at = timezone.now(), _next_due(session, self.name)
        if not due_at or due_at > now:
            return False
        session.next_due = None
        due = _rows(session, self.name).filter(due_at__lte=now)
        if not (rows := list(due.order_by("-number")[: self.batch])):
            return False
        again = self.run(session, [row.number for row in rows]) or {}
        for delay in set(again.values()):
            later = [row for row in rows if again.get(row.number) == delay]
            _unchanged(later).update(due_at=timezone.now() + delay)
        _unchanged([row for row in rows if row.number not in again]).delete()
        return True

    def request(self, session: Session, numbers: Iterable[int]) -> None:
        _make_due(session, self.name, numbers)


class PeriodicStep:
    """Is due at first, then after so many polls, and when it is requested."""

    def __init__(self, name: str, run: Callable[[Session], None], *, every_polls: int) -> None:
        self.name, self.run, self.every_polls = name, run, every_polls

    def __call__(self, session: Session) -> bool:
        now, interval = timezone.now(), polls(self.every_polls)
        if not (due_at := _next_due(session, self.name)):
            self.request(session)
        elif now < due_at and (session.complete or due_at <= now + interval):
            return False
        rows, session.next_due = list(_rows(session, self.name)), None
        self.run(session)
        _unchanged(rows).update(due_at=timezone.now() + interval)
        return True

    def request(self, session: Session) -> None:
        _make_due(session, self.name, [0])


def pulls_changed(session: Session, numbers: Collection[int]) -> None:
    if numbers:
        pulls = session.repository.pulls.filter(number__in=numbers)
        states = dict(pulls.values_list("number", "state"))
        for step in _pull_steps:
            step.request(session, [n for n, state in states.items() if state in step.states])


def _next_due(session: Session, name: str) -> datetime | None:
    """One query answers for all steps, most of which have nothing to do."""
    if session.next_due is None:
        rows = DueStep.objects.filter(repository=session.repository)
        session.next_due = dict(rows.values_list("step").annotate(Min("due_at")))
    return session.next_due.get(name)


def _rows(session: Session, name: str) -> QuerySet[DueStep]:
    return DueStep.objects.filter(repository=session.repository, step=name)


def _unchanged(rows: list[DueStep]) -> QuerySet[DueStep]:
    """A request that came while the step ran has changed its row's key, and stays due."""
    return DueStep.objects.filter(pk__in=[r.pk for r in rows], key__in={r.key for r in rows})


def _make_due(session: Session, name: str, numbers: Iterable[int]) -> None:
    now, key, session.next_due = timezone.now(), uuid.uuid4(), None
    DueStep.objects.bulk_create(
        [
            DueStep(repository=session.repository, step=name, number=number, due_at=now, key=key)
            for number in numbers
        ],
        update_conflicts=True,
        unique_fields=["repository", "step", "number"],
        update_fields=["due_at", "key"],
    )
