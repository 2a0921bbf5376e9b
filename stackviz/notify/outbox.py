"""Addressing settled news: one message for each channel that wants it and may have it."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass

from django.urls import reverse
from django.utils import timezone
from msgspec.structs import replace

from stackviz.accounts import address
from stackviz.notify.audience import Audience
from stackviz.notify.models import Channel, Message, Subscription
from stackviz.notify.notice import Notice
from stackviz.notify.wording import incidents, turns
from stackviz.stacks import public
from stackviz.stacks.encoding import to_json
from stackviz.stacks.models import Repository, Stack


@dataclass
class _Draft:
    """A notice as one channel gets it."""

    stack: Stack
    notice: Notice
    subscriptions: list[Subscription]


def post(repository: Repository, news: dict[Stack, list[Notice]]) -> None:
    audience = Audience(repository, [stack.pk for stack in news])
    messages = []
    by_incident: dict[tuple[Channel, str, bool], list[_Draft]] = defaultdict(list)
    for stack, notices in news.items():
        for channel, drafts in _drafts(audience, repository, stack, notices).items():
            for draft in _join_turns(drafts):
                if incident := draft.notice.incident:
                    by_incident[channel, incident, "blocked" in draft.notice.events].append(draft)
                else:
                    messages.append(_stack_message(channel, repository, draft))
    for (channel, incident, began), drafts in by_incident.items():
        topic = hashlib.sha256(incident.encode()).hexdigest()
        if _last_said_began(channel, repository, topic) != began:
            messages.append(_incident_message(channel, repository, drafts, topic))
    save(messages)


def forget_incidents(repository: Repository) -> None:
    """Make the next incident news for every channel, even if it has an earlier one's title."""
    Message.objects.filter(repository=repository).exclude(topic="").update(topic="")


def new_message(
    channel: Channel, repository: Repository, notice: Notice, subscriptions: list[Subscription]
) -> Message:
    to_inbox = channel.kind == Channel.Kind.INBOX
    return Message(
        channel=channel,
        reader=channel.owner if to_inbox else None,
        repository=repository,
        subscription_ids=sorted({subscription.pk for subscription in subscriptions}),
        state=Message.State.UNREAD if to_inbox else Message.State.WAITING,
        notice_json=to_json(notice),
    )


def save(messages: list[Message]) -> None:
    Message.objects.bulk_create(messages)
    inboxes = {message.channel_id for message in messages if message.reader_id}
    Channel.objects.filter(pk__in=inboxes).update(sent_at=timezone.now())


def _drafts(
    audience: Audience, repository: Repository, stack: Stack, notices: list[Notice]
) -> dict[Channel, list[_Draft]]:
    drafts = defaultdict(list)
    for notice in notices:
        path = reverse("pull", args=[*repository.name.split("/"), notice.pull])
        for channel, subscriptions in audience.of(stack, notice).items():
            events = [e for e in notice.events if any(e in s.events for s in subscriptions)]
            own = replace(notice, events=events, repo=repository.name, path=path)
            drafts[channel].append(_Draft(stack, own, subscriptions))
    return drafts


def _join_turns(drafts: list[_Draft]) -> list[_Draft]:
    """A stack's turns are one message, or part of another that asks the same person to act."""
    joined = [draft for draft in drafts if not draft.notice.turn_of]
    for turn in drafts:
        if not turn.notice.turn_of:
            continue
        if same := next((d for d in joined if _already_asks(d.notice, turn.notice)), None):
            same.notice.events = list(dict.fromkeys([*same.notice.events, "your_turn"]))
        elif same := next((d for d in joined if d.notice.turn_of), None):
            same.notice = turns.join(same.notice, turn.notice)
        else:
            joined.append(turn)
            continue
        same.subscriptions += turn.subscriptions
    return joined


def _already_asks(notice: Notice, turn: Notice) -> bool:
    return not notice.incident and not notice.actors.isdisjoint(turn.turn_of)


def _stack_message(channel: Channel, repository: Repository, draft: _Draft) -> Message:
    message = new_message(channel, repository, draft.notice, draft.subscriptions)
    message.stack = draft.stack
    if channel.kind == Channel.Kind.WEBHOOK:
        message.stack_json = to_json(public.stack(draft.stack, repository.name, address.site()))
    return message


def _incident_message(
    channel: Channel, repository: Repository, drafts: list[_Draft], topic: str
) -> Message:
    notice = incidents.join([draft.notice for draft in drafts])
    subscriptions = [each for draft in drafts for each in draft.subscriptions]
    message = _stack_message(channel, repository, _Draft(drafts[0].stack, notice, subscriptions))
    message.stack, message.topic = None, topic  # muting one of its stacks does not withdraw it
    return message


def _last_said_began(channel: Channel, repository: Repository, topic: str) -> bool | None:
    last = channel.messages.filter(repository=repository, topic=topic).order_by("pk").last()
    return last.notice.event == "blocked" if last else None
