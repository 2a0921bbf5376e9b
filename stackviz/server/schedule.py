"""The sweeps that beat starts. Due work lives in the database, so a dropped tick loses nothing."""

import logging
import threading
import time
from datetime import UTC, datetime, timedelta
from typing import Any

from celery import Task, beat, schedules
from django.db import InterfaceError, OperationalError, connection

from stackviz.server import database

logger = logging.getLogger(__name__)


# How many seconds lie between the starts of each.
SWEEPS = {
    "stackviz.web.status.tasks.beat": 5,
    "stackviz.sync.tasks.sweep": 1,
    "stackviz.notify.tasks.sweep": 2,
    "stackviz.notify.tasks.scheduled_work": 10,
    "stackviz.stacks.tasks.rebuild_due": 2,
    "stackviz.server.tasks.finish_upgrade": 30,
    "stackviz.accounts.tasks.sweep": 2,
    "stackviz.accounts.tasks.refresh_teams": 30,
    "stackviz.server.tasks.keep_demo_fresh": 300,
    "stackviz.stacks.tasks.prune": 3600,
}
# How many of a task one worker runs at once, so that no kind of work can take all of its threads.
AT_ONCE = dict.fromkeys(SWEEPS, 1) | {
    "stackviz.sync.tasks.sync_repository": 8,
    "stackviz.sync.tasks.download": 3,
    "stackviz.sync.tasks.poll_focus": 1,
    "stackviz.sync.tasks.poll_quiet": 1,
    "stackviz.notify.tasks.send": 8,
    "stackviz.accounts.tasks.check_access": 6,
}
# Threads start only when needed. Two stay free to drop what is over a limit.
THREADS = sum(AT_ONCE.values()) + 2
MAX_QUEUED = 50

_slots = {name: threading.Semaphore(limit) for name, limit in AT_ONCE.items()}
_START = datetime.now(UTC) - timedelta(seconds=time.monotonic())


def _steady_now() -> datetime:
    """Beat would otherwise sit out the time by which the clock is set back."""
    return _START + timedelta(seconds=time.monotonic())


def beat_schedule() -> dict[str, dict[str, Any]]:
    return {
        name: {
            "task": name,
            "schedule": schedules.schedule(seconds, nowfun=_steady_now),
            "last_run_at": datetime.fromtimestamp(0, UTC),  # so it is due at start-up
            "options": {"expires": max(30, seconds)},
        }
        for name, seconds in SWEEPS.items()
    }


class SweepTask(Task):
    """Drops a task that is over its limit. Its work stays due, and a later sweep queues it."""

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
