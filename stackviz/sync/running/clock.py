"""Keeping the schedule when the machine's clock is set back."""

from datetime import timedelta

from django.db import models, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from stackviz.sync.models import DueStep, RepositorySync
from stackviz.sync.session import Session

SKEW = timedelta(seconds=5)  # the clocks of two machines may differ by this much
_GITHUBS_TIMES = {"watermark", "began_at", "updated_at"}


def follow(session: Session) -> None:
    """If the last step seems to lie in the future, move every time back with the clock."""
    state, now = session.state, timezone.now()
    ahead = max(filter(None, [state.stepped_at, state.polled_at, now])) - now
    if ahead > (timedelta(0) if session.complete else SKEW):
        with transaction.atomic():
            move_back(RepositorySync.objects.filter(pk=state.pk), ahead)
            move_back(DueStep.objects.filter(repository=session.repository), ahead)
            move_back(session.rows, ahead)
        session.began_at -= ahead
        session.reload()


def move_back(rows: QuerySet[models.Model], by: timedelta) -> None:
    names = {f.name for f in rows.model._meta.fields if isinstance(f, models.DateTimeField)}
    rows.update(**{name: F(name) - by for name in names - _GITHUBS_TIMES})
