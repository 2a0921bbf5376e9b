from celery import shared_task

from stackviz.notify import delivery, mutes
from stackviz.sync.health import mid_pass


@shared_task
def sweep() -> None:
    delivery.sweep(mid_pass())
    mutes.end_snoozes()
    delivery.prune()
