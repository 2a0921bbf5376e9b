from celery import shared_task
from django.conf import settings
from django.utils import timezone

from stackviz.accounts import access_checks, rosters
from stackviz.accounts.models import Person
from stackviz.sync import leases

# Enough for 180 checks a minute, and few enough that a slow GitHub leaves threads for other work.
_PEOPLE_AT_ONCE = 6
_LEASE_SECONDS = 120


@shared_task
def sweep() -> None:
    """Queue a check for the people who have waited longest."""
    if not settings.HOSTED:
        return
    due = Person.objects.filter(check_at__lte=timezone.now()).order_by("check_at")
    ids = {f"person:{pk}": pk for pk in due.values_list("pk", flat=True)[:_PEOPLE_AT_ONCE]}
    for name in ids.keys() - leases.held(ids):
        check_access.apply_async((ids[name],), expires=30)


@shared_task
def check_access(person_id: int) -> None:
    with leases.hold(f"person:{person_id}", _LEASE_SECONDS) as lease:
        due = Person.objects.filter(pk=person_id, check_at__lte=timezone.now())
        if lease and (person := due.first()):
            try:
                access_checks.recheck(person)
            finally:  # a check that crashes must not keep its place at the front
                due.update(check_at=timezone.now() + access_checks.RETRY_AFTER)


@shared_task
def refresh_teams() -> None:
    with leases.hold("teams", _LEASE_SECONDS) as lease:
        if lease:
            rosters.refresh_due()
