"""Adding channels, and saying what each one hears."""

import secrets
from collections.abc import Collection
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from stackviz.accounts import teams
from stackviz.accounts.models import LOCAL_ID, Person, Team
from stackviz.errors import UserError
from stackviz.notify import addresses
from stackviz.notify.addresses import Address
from stackviz.notify.models import Channel, Subscription
from stackviz.stacks import repositories

Kind = Channel.Kind

MAX_CHANNELS = 50


def may_use(person: Person, kind: str, target: str) -> bool:
    if person.is_admin or kind in (Kind.INBOX, Kind.SLACK, Kind.DISCORD):
        return True
    return kind == Kind.EMAIL and target == person.email.lower()


def inbox_of(person: Person) -> Channel:
    """Everyone has an inbox, which starts with their own and their watched stacks."""
    if found := person.channels.filter(target="").first():
        return found
    with transaction.atomic():
        inbox, new = person.channels.get_or_create(target="", defaults={"kind": Kind.INBOX})
        if new:
            subscribe_to_own(inbox)
    return inbox


def open_inbox(user: Person, **_: object) -> None:
    inbox_of(user)


def managed_by(person: Person) -> QuerySet[Channel]:
    """A person's own channels. Administrators also look after those made from the shell."""
    own = Q(owner=person)
    from_shell = Q(owner__github_id=LOCAL_ID) & ~Q(kind=Kind.INBOX)
    return Channel.objects.filter(own | from_shell if person.is_admin else own)


def parse_name(text: str) -> str:
    name = " ".join(text.split())
    if len(name) > 60 or not name.isprintable():
        raise UserError("A channel's name is one line of up to 60 characters.")
    return name


def check(owner: Person, text: str) -> Address:
    """Read an address, and make sure that this person may add it."""
    address = addresses.read(text.strip(), with_apprise=owner.is_admin)
    if not may_use(owner, address.kind, address.target):
        raise UserError(
            "Only an administrator can add this address. "
            "Use your own verified e-mail address, or a Slack or Discord webhook."
        )
    if address.kind == Kind.EMAIL and not settings.EMAIL_CONFIGURED:
        raise UserError("This server cannot send e-mail yet. Set STACKVIZ_EMAIL_URL.")
    if not owner.is_admin and owner.channels.count() >= MAX_CHANNELS:
        raise UserError(f"You have {MAX_CHANNELS} channels, which is the limit. Delete one first.")
    return address


def add(owner: Person, address: str, name: str = "") -> tuple[Channel, bool]:
    """The owner's channel for an address, switched on, and whether it is new."""
    read = check(owner, address)
    fields = {"kind": read.kind, "label": read.label, "secret": secrets.token_urlsafe(32)}
    channel, new = owner.channels.get_or_create(target=read.target, defaults=fields)
    if name:
        channel.name = parse_name(name)
        channel.save(update_fields=["name"])
    if not channel.enabled:
        switch_on(channel)
    return channel, new


def switch_on(channel: Channel) -> None:
    channel.enabled, channel.free_at = True, timezone.now()
    channel.failures, channel.failing_since = 0, None
    channel.save(update_fields=["enabled", "free_at", "failures", "failing_since"])


def subscribe_to_own(channel: Channel) -> None:
    for scope in (Subscription.Scope.MINE, Subscription.Scope.WATCHED):
        subscribe(channel, scope=scope)


def subscribe(
    channel: Channel,
    *,
    scope: str = Subscription.Scope.ALL,
    repo: str = "",
    author: str = "",
    team: Team | None = None,
    events: Collection[str] | None = None,
) -> Subscription:
    """Subscribing again with the same filters changes only the events, and only if given."""
    name = repo and repositories.parse_name(repo)
    stored = repositories.find(name) if name else None
    filters = {
        "scope": scope,
        "repository_key": stored.key if stored else name.lower(),
        "author": author and teams.parse_login(author),
        "team": team,
    }
    subscription = channel.subscriptions.filter(**filters).first()
    subscription = subscription or channel.subscriptions.create(**filters)
    if events is not None:
        set_events(subscription, events)
    return subscription


def set_events(subscription: Subscription, events: Collection[str]) -> None:
    had_digest = "digest" in subscription.events
    subscription.events = [event for event in subscription.event_choices if event in events]
    subscription.save()
    if "digest" in events and not had_digest:
        schedule_digest(subscription.channel)


def schedule_digest(channel: Channel) -> None:
    """Make the digest due at the next time of day that the channel chose, if it wants one."""
    now = timezone.localtime(timezone=ZoneInfo(channel.time_zone))
    today = datetime.combine(now.date(), channel.digest_time, now.tzinfo)
    channel.digest_due_at = (
        (today if today > now else today + timedelta(days=1)) if channel.wants_digest else None
    )
    channel.save(update_fields=["digest_due_at"])
