"""The sweeps that beat starts. Due work lives in the database, so a dropped tick loses nothing."""

import logging
import threading
from datetime import UTC, datetime
from typing import Any, NamedTuple

from celery import Task, beat
from django.db import InterfaceError, OperationalError, connection

from stackviz.server import database

logger = logging.getLogger(__name__)


class Sweep(NamedTuple):
    every_seconds: int
    at_once: int = 1  # in one worker


SWEEPS = {
    "stackviz.web.status.tasks.beat": Sweep(5),
    "stackviz.sync.tasks.sweep": Sweep(2),
    "stackviz.notify.tasks.sweep": Sweep(2, at_once=3),
    "stackviz.notify.tasks.scheduled_work": Sweep(10),
    "stackviz.stacks.tasks.rebuild_due": Sweep(2),
    "stackviz.server.tasks.finish_upgrade": Sweep(30),
    "stackviz.accounts.tasks.sweep": Sweep(2),
    "stackviz.accounts.tasks.refresh_teams": Sweep(30),
    "stackviz.server.tasks.keep_demo_fresh": Sweep(300),
    "stackviz.stacks.tasks.prune": Sweep(3600),
}
# Every sweep can be at its limit, and threads are still free to drop surplus ticks.
THREADS = sum(sweep.at_once for sweep in SWEEPS.values()) + 2
MAX_QUEUED = 50

_slots = {name: threading.Semaphore(sweep.at_once) for name, sweep in SWEEPS.items()}


def beat_schedule() -> dict[str, dict[str, Any]]:
    return {
        name: {
            "task": name,
            "schedule": sweep.every_seconds,
            "last_run_at": datetime.fromtimestamp(0, UTC),  # so it is due at start-up
            "options": {"expires": max(30, sweep.every_seconds)},
        }
        for name, sweep in SWEEPS.items()
    }


class SweepTask(Task):
    """Drops a tick whose sweep is still running, so that a long one never fills the pool."""

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        slot = _slots.get(self.name, threading.Semaphore())
        if not slot.acquire(blocking=False):
            return None
        try:
            return super().__call__(*args, **kwargs)
        except (OperationalError, InterfaceError) as error:
            logger.warning("%s: %s", self.name, database.explain(error))
            connection.close()
            return None
        finally:
            slot.release()


class Scheduler(beat.Scheduler):
    """Keeps no file, and sends nothing while no worker empties the queue."""

    def apply_entry(self, entry: beat.ScheduleEntry, producer: Any = None) -> None:
        broker: Any = self.connection
        try:
            queue = broker.default_channel.queue_declare(self.app.conf.task_default_queue)
            if queue.message_count < MAX_QUEUED:
                super().apply_entry(entry, producer)
        except broker.connection_errors + broker.channel_errors as error:
            logger.warning("Waiting for the broker: %s", error)
            self.close()  # the next tick connects afresh, and waits until it can
