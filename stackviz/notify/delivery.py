"""Sending the outbox: at least once, in order for each channel, and channels side by side."""

import logging
import random
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime, timedelta

from django.db import connection
from django.utils import timezone

from stackviz.notify import audience, channels, news, senders
from stackviz.notify.models import Channel, Message
from stackviz.notify.notice import Notice
from stackviz.notify.senders import Gone, MailServerError, Rejected, SendError
from stackviz.stacks.encoding import to_json

State = Message.State

CLAIM = timedelta(seconds=30)  # outlasts one attempt; a killed sender's channel is free after it
GIVE_UP_AFTER = timedelta(hours=24)
KEEP = timedelta(days=90)
_LONGEST_BACK_OFF = 900
_STRAGGLERS = timedelta(seconds=2)

logger = logging.getLogger(__name__)
# Threads of our own, so that a slow receiver holds up neither another one nor a Celery slot.
_threads = ThreadPoolExecutor(32, thread_name_prefix="notify")


def send_due() -> int:
    """Send everything that is due, wait for the outcome, and count the deliveries."""
    news.settle(timezone.now())
    return sum(future.result() for future in _start_sending())


def sweep(busy: set[int]) -> None:
    """The worker's version: it leaves a sync time to store the rest of a push, and never waits."""
    news.settle(timezone.now() - _STRAGGLERS, busy)
    _start_sending()


def _start_sending() -> list[Future[int]]:
    waiting = Message.objects.filter(state=State.WAITING).values("channel")
    due = Channel.objects.filter(pk__in=waiting, enabled=True, free_at__lte=timezone.now())
    return [_threads.submit(_drain_in_thread, pk) for pk in due.values_list("pk", flat=True)]


def _drain_in_thread(channel_id: int) -> int:
    try:
        return drain(channel_id)
    except Exception:
        logger.exception("Sending to channel %s stopped, and will be tried again", channel_id)
        return 0
    finally:
        connection.close()


def drain(channel_id: int) -> int:
    """Send one channel's messages, claiming it anew for each."""
    sent = 0
    while channel := _claim(channel_id):
        waiting = channel.messages.filter(state=State.WAITING).select_related("repository")
        message = waiting.order_by("pk").first()
        if not message:
            _update(channel, free_at=timezone.now())
            break
        if message.repository and not audience.may_hear(channel, message.repository):
            message.delete()
            _update(channel, free_at=timezone.now())
        elif channel.owner.is_verified:
            sent += _attempt(channel, message)
        # Otherwise the claim stands, as a pause until GitHub vouches for the owner again.
    return sent


def _claim(channel_id: int) -> Channel | None:
    now = timezone.now()
    channel = Channel.objects.filter(pk=channel_id, enabled=True)
    if channel.filter(free_at__lte=now).update(free_at=now + CLAIM):
        return channel.select_related("owner").first()
    return None


def _update(channel: Channel, **fields: object) -> None:
    Channel.objects.filter(pk=channel.pk).update(**fields)


def _attempt(channel: Channel, message: Message) -> bool:
    """Send one message and let go of the channel. The message is marked only afterwards."""
    error = senders.send(channel, message)
    now = timezone.now()
    if error is None or isinstance(error, Rejected):
        Message.objects.filter(pk=message.pk).update(state=State.FAILED if error else State.SENT)
    if error is None:
        _update(channel, free_at=now, sent_at=now, error="", failures=0, failing_since=None)
    else:
        _record_failure(channel, error, now)
    return error is None


def _record_failure(channel: Channel, error: SendError, now: datetime) -> None:
    logger.warning("Could not deliver to channel %s: %s", channel.pk, error)
    since, failures = channel.failing_since or now, channel.failures + 1
    back_off = min(2 ** min(failures, 10), _LONGEST_BACK_OFF) * random.uniform(0.5, 1)
    pause = 0 if isinstance(error, Rejected) else max(back_off, error.retry_after)
    _update(
        channel,
        free_at=now + timedelta(seconds=pause),
        failures=failures,
        failing_since=since,
        error=str(error),
        error_at=now,
    )
    # The count spares a channel whose server merely slept between two tries.
    hopeless = now - since >= GIVE_UP_AFTER and failures >= 10
    if isinstance(error, MailServerError):
        stale = channel.messages.filter(state=State.WAITING, created_at__lt=now - GIVE_UP_AFTER)
        stale.update(state=State.FAILED)
    elif isinstance(error, Gone) or hopeless:
        switch_off(channel)


def switch_off(channel: Channel) -> None:
    _update(channel, enabled=False)
    channel.messages.filter(state=State.WAITING).update(state=State.FAILED)


def send_test(channel: Channel) -> str | None:
    """Try a channel now, and return what went wrong. One that works is switched on."""
    notice = Notice(
        events=["test"],
        title="A test from stackviz",
        headline="This channel works. News of your stacks will arrive here.",
        path="/-/notifications",
    )
    message = Message(channel=channel, notice_json=to_json(notice))
    if channel.kind == Channel.Kind.INBOX:
        message.reader, message.state = channel.owner, State.UNREAD
        message.save()
    elif error := senders.send(channel, message):
        _update(channel, error=str(error), error_at=timezone.now())
        return str(error)
    _update(channel, error="", sent_at=timezone.now())
    if channel.failures or not channel.enabled:
        channels.switch_on(channel)
    return None


def health() -> tuple[int, int, list[Channel]]:
    """How many messages wait, how many were given up on, and the channels in trouble."""
    waiting = Message.objects.filter(state=State.WAITING).count()
    failed = Message.objects.filter(state=State.FAILED).count()
    return waiting, failed, list(Channel.objects.exclude(error="").order_by("pk"))


def prune() -> None:
    old = Message.objects.filter(state__in=State.values, created_at__lt=timezone.now() - KEEP)
    if old.exists():  # a delete takes SQLite's write lock even when nothing matches
        old.delete()
