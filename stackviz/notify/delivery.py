"""Sending the outbox: at least once, in order for each channel, and channels side by side."""

import logging
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from stackviz.notify import audience, channels, digest, news, senders
from stackviz.notify.models import Channel, Message
from stackviz.notify.notice import Notice
from stackviz.notify.senders import Gone, MailServerError, Rejected, SendError
from stackviz.stacks.encoding import to_json
from stackviz.sync import leases

State = Message.State

LEASE_SECONDS = senders.ATTEMPT_SECONDS + 10
GIVE_UP_AFTER = timedelta(hours=24)
KEEP = timedelta(days=90)
_LONGEST_BACK_OFF = 900
_ACCESS_PAUSE = timedelta(seconds=30)
_RETRIES_AT_ONCE = 3  # so that receivers that hang leave threads for those that answer
_QUEUED_AT_ONCE = 20  # the rest wait for the next sweep, and leave room in the queue

logger = logging.getLogger(__name__)


def send_due() -> int:
    """For a command, which has no worker: send all that is due, and count the deliveries."""
    news.settle(timezone.now())
    digest.post_due()
    with ThreadPoolExecutor(16) as threads:
        return sum(threads.map(_drain_in_thread, _due().values_list("pk", flat=True)))


def _drain_in_thread(channel_id: int) -> int:
    try:
        return drain(channel_id)
    finally:
        connection.close()


def channels_to_queue() -> list[int]:
    """The channels with something to send that no worker is sending to."""
    due = list(_due().order_by("free_at").values_list("pk", "failures"))
    ids = [pk for pk, failures in due if not failures]
    ids += [pk for pk, failures in due if failures][:_RETRIES_AT_ONCE]
    busy = leases.held(map(_lease_name, ids))
    return [pk for pk in ids if _lease_name(pk) not in busy][:_QUEUED_AT_ONCE]


def _due() -> QuerySet[Channel]:
    waiting = Message.objects.filter(state=State.WAITING).values("channel")
    return Channel.objects.filter(pk__in=waiting, enabled=True, free_at__lte=timezone.now())


def _lease_name(channel_id: int) -> str:
    return f"channel:{channel_id}"


def drain(channel_id: int) -> int:
    """Send one channel's messages until none is due. Returns how many were delivered."""
    sent = 0
    with leases.hold(_lease_name(channel_id), LEASE_SECONDS) as lease:
        # The channel is read anew for each message, as its owner may change it at any moment.
        while lease and (channel := _due().filter(pk=channel_id).select_related("owner").first()):
            lease.renew()
            if message := _next_message(channel):
                sent += _attempt(channel, message)
            elif channel.messages.filter(state=State.WAITING).exists():
                _update(channel, free_at=timezone.now() + _ACCESS_PAUSE)
    return sent


def _next_message(channel: Channel) -> Message | None:
    """The oldest that may go now. Those that are no longer wanted or allowed are deleted."""
    owner, too_old = channel.owner, timezone.now() - GIVE_UP_AFTER
    waiting = channel.messages.filter(state=State.WAITING).select_related("repository")
    for message in waiting.order_by("pk").defer("stack_json"):
        repository = message.repository
        allowed = not repository or audience.may_address(channel, repository)
        if not allowed or not audience.still_wants(channel, message):
            message.delete()
        elif owner.is_verified and (not repository or owner.has_access(repository)):
            return waiting.filter(pk=message.pk).first()
        elif message.created_at < too_old:  # GitHub never vouched for the owner
            message.delete()
    return None


def _update(channel: Channel, **fields: object) -> None:
    Channel.objects.filter(pk=channel.pk).update(**fields)


def _attempt(channel: Channel, message: Message) -> bool:
    """The message is marked only afterwards, so that a crash repeats it and cannot lose it."""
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
        path=reverse("notifications"),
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
