from celery import shared_task

from stackviz.notify import delivery, mutes, news
from stackviz.sync.health import mid_pass


@shared_task
def sweep() -> None:
    """Turn due news into messages, and queue a task for each channel that has some."""
    news.settle_unless_syncing(mid_pass())
    for channel_id in delivery.channels_to_queue():
        send.apply_async((channel_id,), expires=30)
    mutes.end_snoozes()
    delivery.prune()


@shared_task
def send(channel_id: int) -> None:
    delivery.drain(channel_id)
