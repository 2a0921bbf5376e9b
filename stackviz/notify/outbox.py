"""Addressing settled news: one message for each channel that wants it and may have it."""

import hashlib
from collections import defaultdict

from django.utils import timezone
from msgspec.structs import replace

from stackviz.accounts import address
from stackviz.notify import wording
from stackviz.notify.audience import Audience
from stackviz.notify.models import Channel, Message
from stackviz.notify.notice import Notice
from stackviz.stacks import public
from stackviz.stacks.encoding import to_json
from stackviz.stacks.models import Repository, Stack

Item = tuple[Stack, Notice]


def post(repository: Repository, items: list[Item]) -> None:
    if not items:
        return
    audience = Audience(repository, [stack.pk for stack, _ in items])
    messages = []
    incidents: dict[tuple[Channel, str, bool], list[Item]] = defaultdict(list)
    for stack, notice in items:
        notice.repo = repository.name
        notice.path = f"/{repository.name}/pull/{notice.pull}"
        for channel, wanted in audience.of(stack).items():
            if not (events := [event for event in notice.events if event in wanted]):
                continue
            heard = replace(notice, events=events)
            if notice.incident:
                incidents[channel, notice.incident, "blocked" in events].append((stack, heard))
            else:
                messages.append(_message(channel, repository, stack, heard))
    for (channel, incident, began), alike in incidents.items():
        topic = hashlib.sha256(incident.encode()).hexdigest()
        if _last_said_began(channel, repository, topic) != began:
            digest = wording.incident_digest([notice for _, notice in alike])
            messages.append(_message(channel, repository, alike[0][0], digest, topic))
    Message.objects.bulk_create(messages)
    inboxes = {message.channel_id for message in messages if message.reader_id}
    Channel.objects.filter(pk__in=inboxes).update(sent_at=timezone.now())


def _last_said_began(channel: Channel, repository: Repository, topic: str) -> bool | None:
    last = channel.messages.filter(repository=repository, topic=topic).order_by("pk").last()
    return last.notice.event == "blocked" if last else None


def _message(
    channel: Channel, repository: Repository, stack: Stack, notice: Notice, topic: str = ""
) -> Message:
    message = Message(
        channel=channel,
        repository=repository,
        state=Message.State.WAITING,
        topic=topic,
        notice_json=to_json(notice),
    )
    if channel.kind == Channel.Kind.INBOX:
        message.reader, message.state = channel.owner, Message.State.UNREAD
    elif channel.kind == Channel.Kind.WEBHOOK:
        shown = public.stack(stack, repository.name, address.site())
        message.stack_json = to_json(shown)
    return message
