"""Which tasks have work to do now. It takes a few queries, however many repositories there are."""

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from stackviz.sync import budget, leases
from stackviz.sync.due_steps import PeriodicStep, PullStep
from stackviz.sync.models import DueStep, PullSync, RepositorySync
from stackviz.sync.running.clock import SKEW
from stackviz.sync.running.step import lease_name
from stackviz.sync.session import polls
from stackviz.sync.steps import DOWNLOAD_STEPS, STEPS, Step


def repositories() -> list[int]:
    """Those that have waited longest come first."""
    now = timezone.now()
    rows = PullSync.objects.filter(repository=OuterRef("pk"))
    not_quiet = Q(signature="")
    work = (
        Q(busy=True)
        | Q(failures__gt=0)
        | Q(poll_at=None)
        | Q(poll_at__lte=now)
        | Q(polled_at__lte=now - polls(2))
        | not_quiet & Q(polled_at__lte=now - polls(1))
        | ~Q(repository__sync_error="")
        | Exists(rows.filter(details_at__lte=now))
        | Exists(rows.filter(summary_at__lte=now, open=True))
        | Exists(rows.filter(context_at__lte=now))
        | _has_due(STEPS)
    )
    ready = Q(retry_at=None) | Q(retry_at__lte=now)
    clock_set_back = Q(stepped_at__gt=now + SKEW) | Q(polled_at__gt=now + SKEW)
    return _unleased(_followed().filter(ready & work | clock_set_back))


def downloads() -> list[int]:
    work = Q(_has_due(DOWNLOAD_STEPS))
    for step in DOWNLOAD_STEPS:
        if isinstance(step, PeriodicStep):
            later = DueStep.objects.filter(step=step.name, due_at__gt=timezone.now())
            work |= Q(~Exists(later.filter(repository=OuterRef("pk"))), signature="")
    due = _followed().filter(work, failures=0, polled_at__isnull=False)
    ids = _unleased(due.exclude(download_retry_at__gt=timezone.now()), downloads=True)
    return [] if ids and budget.paused_until(budget.server_token(), "core") else ids


def _followed() -> QuerySet[RepositorySync]:
    return RepositorySync.objects.filter(repository__followed=True)


def _has_due(steps: list[Step]) -> Exists:
    names = [step.name for step in steps if isinstance(step, PullStep)]
    due = DueStep.objects.filter(step__in=names, due_at__lte=timezone.now())
    return Exists(due.filter(repository=OuterRef("pk")))


def _unleased(states: QuerySet[RepositorySync], *, downloads: bool = False) -> list[int]:
    ids = states.order_by(F("stepped_at").asc(nulls_first=True)).values_list("pk", flat=True)
    names = {lease_name(pk, downloads=downloads): pk for pk in ids}
    held = leases.held(names)
    return [pk for name, pk in names.items() if name not in held]
