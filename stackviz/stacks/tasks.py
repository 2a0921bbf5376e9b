from celery import shared_task

from stackviz.stacks import pruning, rebuild


@shared_task
def rebuild_due() -> None:
    rebuild.rebuild_due()


@shared_task
def prune() -> None:
    pruning.prune()
