from celery import shared_task

from stackviz.notify import delivery


@shared_task
def sweep() -> None:
    delivery.send_due()
