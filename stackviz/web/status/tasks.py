from celery import shared_task

from stackviz.web.status import heartbeat


@shared_task
def beat() -> None:
    heartbeat.record()
