from celery import shared_task

from stackviz.stacks import demo
from stackviz.stacks.models import Repository


@shared_task
def keep_demo_fresh() -> None:
    if Repository.objects.filter(demo=True).exists():
        demo.load()
