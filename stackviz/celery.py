"""The Celery app. Only `worker` and `beat` load it: pages and commands never use the broker."""

import os
import warnings
from typing import Any

from celery import Celery, signals
from celery.exceptions import SecurityWarning
from django.conf import settings

from stackviz.server import broker, schedule

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "stackviz.settings")
os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would load every view
# The warning about running as root concerns pickled messages, which are never accepted.
warnings.filterwarnings("ignore", category=SecurityWarning)

app = Celery("stackviz", task_cls=schedule.SweepTask)
app.conf.update(
    beat_schedule=schedule.beat_schedule(),
    beat_scheduler="stackviz.server.schedule:Scheduler",
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    imports=["stackviz.server.tasks"],  # the only ones outside a Django app
    result_expires=None,
    task_default_queue="stackviz",
    task_ignore_result=True,
    worker_cancel_long_running_tasks_on_connection_loss=True,  # unset, it warns at each outage
    worker_concurrency=schedule.THREADS,
    worker_enable_remote_control=False,
    worker_pool="threads",
)
if settings.BROKER_URL:
    app.conf.update(broker.redis_settings(settings.BROKER_URL))
else:
    app.conf.update(broker.celery_settings(settings.HOME / "queue"))
app.autodiscover_tasks()


@signals.setup_logging.connect
def keep_djangos_logging(**kwargs: Any) -> None:
    """While this signal has a receiver, Celery leaves the redacting log handler in place."""
