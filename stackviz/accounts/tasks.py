from celery import shared_task
from django.conf import settings

from stackviz.accounts import access_checks, rosters


@shared_task
def sweep() -> None:
    if settings.HOSTED:
        access_checks.recheck_due()
    rosters.refresh_due()
