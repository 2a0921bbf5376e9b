import time

from celery import shared_task

from stackviz.stacks import demo, upgrading
from stackviz.stacks.models import Repository
from stackviz.sync import leases

_PAUSE_SECONDS = 0.1  # SQLite keeps no queue: a waiting writer looks again this often


@shared_task
def keep_demo_fresh() -> None:
    if Repository.objects.filter(demo=True).exists():
        demo.load()


@shared_task
def finish_upgrade() -> None:
    for repository in Repository.objects.filter(upgrading=True):
        with leases.hold(f"upgrade:{repository.pk}", seconds=45) as lease:
            if lease:
                for _ in upgrading.finish_in_steps(repository):
                    lease.renew()
                    time.sleep(_PAUSE_SECONDS)
