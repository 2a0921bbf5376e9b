from celery import shared_task

from stackviz.notify import delivery, digest, mutes, news
from stackviz.sync import leases
from stackviz.sync.health import mid_pass


@shared_task
def sweep() -> None:
    """Turn due news into messages, and queue a task for each channel that has some."""
    news.settle_unless_syncing(mid_pass())
    for channel_id in delivery.channels_to_queue():
        send.apply_async((channel_id,), expires=30)


@shared_task
def send(channel_id: int) -> None:
    delivery.drain(channel_id)


@shared_task
def scheduled_work() -> None:
    """End snoozes, delete old messages and make the daily digests."""
    with leases.hold("notify:scheduled", seconds=300) as lease:
        if lease:
            mutes.end_snoozes()
            delivery.prune()
            digest.post_due()
