import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import kombu
import pytest
from celery import Celery
from django.db import OperationalError

from stackviz.celery import app as real_app
from stackviz.server import broker, schedule

SYNC = "stackviz.sync.tasks.sweep"


@pytest.fixture
def app(tmp_path):
    with Celery(task_cls=schedule.SweepTask, set_as_current=False) as app:
        app.conf.update(broker.celery_settings(tmp_path), beat_schedule=schedule.beat_schedule())
        app.conf.result_expires = None
        app.finalize()
        yield app


def define(app, name, function):
    app.tasks.pop(name, None)
    return app.task(name=name, shared=False)(function)


def test_every_sweep_is_a_task():
    real_app.loader.import_default_modules()
    assert all(isinstance(real_app.tasks[name], schedule.SweepTask) for name in schedule.AT_ONCE)


def test_ticks_are_dropped_behind_a_long_sync_while_other_sweeps_run(app):
    started, finish = threading.Event(), threading.Event()

    def long_sync():
        started.set()
        return finish.wait(30)

    def send():
        return "sent"

    sync = define(app, SYNC, long_sync)
    notify = define(app, "stackviz.notify.tasks.sweep", send)
    with ThreadPoolExecutor(schedule.THREADS) as pool:
        first = pool.submit(sync)
        started.wait(30)
        ticks = [pool.submit(sync) for _ in range(50)]
        assert pool.submit(notify).result(30) == "sent"
        assert {tick.result(30) for tick in ticks} == {None}
        finish.set()
    assert first.result() is sync() is True


def test_a_lost_database_is_one_warning_and_frees_the_sweep(app, caplog):
    def lose():
        raise OperationalError("the server closed the connection")

    sweep = define(app, SYNC, lose)
    sweep()
    sweep()
    assert [record.exc_info for record in caplog.records] == [None, None]


def test_beat_stops_sending_when_no_worker_listens(app, tmp_path):
    scheduler = schedule.Scheduler(app)
    assert all(entry.is_due().is_due for entry in scheduler.schedule.values())
    for _ in range(schedule.MAX_QUEUED + 10):
        scheduler.apply_entry(scheduler.schedule[SYNC], scheduler.producer)
    assert len(list(tmp_path.glob("*.msg"))) == schedule.MAX_QUEUED


def test_the_embedded_queue_hands_over_whole_messages_in_order(tmp_path):
    options = broker.celery_settings(tmp_path)["broker_transport_options"] | {"polling_interval": 0}

    def connect():
        return kombu.Connection("localhost", transport=broker.Transport, transport_options=options)

    def send():
        with connect() as connection:
            queue = connection.SimpleQueue("test", no_ack=True)
            for number in range(300):
                queue.put([number, "x" * 20_000])

    with connect() as connection, ThreadPoolExecutor() as pool:
        queue = connection.SimpleQueue("test", no_ack=True)
        pool.submit(send)
        assert [queue.get(timeout=30).payload[0] for _ in range(300)] == list(range(300))


def test_beat_goes_on_when_the_clock_is_set_back(app, time_machine):
    entry = next(schedule.Scheduler(app).schedule[SYNC])
    time_machine.move_to(datetime.now(UTC) - timedelta(hours=1))
    assert entry.is_due().next <= schedule.SWEEPS[SYNC]
