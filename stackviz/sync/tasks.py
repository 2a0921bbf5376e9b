from celery import shared_task

from stackviz.sync import passes


@shared_task
def sweep() -> None:
    passes.sweep()
