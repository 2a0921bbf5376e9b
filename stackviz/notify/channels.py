"""Adding channels, and saying what each one hears."""

import re
import secrets
from collections.abc import Iterable
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.utils import timezone

from stackviz.accounts import teams
from stackviz.accounts.models import Person, Team
from stackviz.errors import UserError
from stackviz.notify.models import Channel, Subscription
from stackviz.notify.notice import EVENTS
from stackviz.stacks import repositories

Kind = Channel.Kind

MAX_CHANNELS = 50
_MAX_TARGET = 2000
# Matched whole against the text as typed, so that no URL parser can be led to another host.
_CHAT_HOOKS = {
    Kind.SLACK: re.compile(r"https://hooks\.slack(-gov)?\.com/services(/[\w-]+)+/?", re.ASCII),
    Kind.DISCORD: re.compile(
        r"https://((ptb|canary)\.)?discord(app)?\.com/api(/v\d+)?/webhooks/\d+/[\w-]+/?"
        r"(\?thread_id=\d+)?",
        re.ASCII,
    ),
}
_FORMS = "Give an e-mail address, an http(s) URL or an Apprise URL."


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


def add(owner: Person, text: str) -> tuple[Channel, bool]:
    """The owner's channel for an address, switched on, and whether it is new."""
    kind, target, label = _read(text.strip(), with_apprise=owner.is_admin)
    if not may_use(owner, kind, target):
        raise UserError(
            "Only an administrator can add this address. "
            "Use your own verified e-mail address, or a Slack or Discord webhook."
        )
    if kind == Kind.EMAIL and not settings.EMAIL_CONFIGURED:
        raise UserError("This server cannot send e-mail yet. Set STACKVIZ_EMAIL_URL.")
    if not owner.is_admin and owner.channels.count() >= MAX_CHANNELS:
        raise UserError(f"You have {MAX_CHANNELS} channels, which is the limit. Remove one first.")
    fields = {"kind": kind, "label": label, "secret": secrets.token_urlsafe(32)}
    channel, new = owner.channels.get_or_create(target=target, defaults=fields)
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
    events: Iterable[str] = EVENTS,
) -> Subscription:
    """Subscribing again with the same filters only changes the events."""
    name = repo and repositories.parse_name(repo)
    stored = repositories.find(name) if name else None
    filters = {
        "scope": scope,
        "repository_key": stored.key if stored else name.lower(),
        "author": author and teams.parse_login(author),
        "team": team,
    }
    subscription = channel.subscriptions.filter(**filters).first() or Subscription(
        channel=channel, **filters
    )
    subscription.events = [event for event in EVENTS if event in events]
    subscription.save()
    return subscription


def _read(text: str, with_apprise: bool) -> tuple[str, str, str]:
    """An address as its kind, its target and the part that may be shown."""
    if not text or len(text) > _MAX_TARGET or not text.isprintable():
        raise UserError(f"An address is one line of up to {_MAX_TARGET} characters. {_FORMS}")
    scheme, separator, _ = text.partition("://")
    if not separator:
        return _read_email(text.lower().removeprefix("mailto:"))
    if scheme.lower() in ("http", "https"):
        return _read_url(text)
    return Kind.APPRISE, text, _apprise_name(text) if with_apprise else ""


def _read_email(text: str) -> tuple[str, str, str]:
    try:
        validate_email(text)
    except ValidationError:
        raise UserError(f"That is not an address. {_FORMS}") from None
    return Kind.EMAIL, text, text


def _read_url(text: str) -> tuple[str, str, str]:
    try:
        url = urlsplit(text)
        valid = url.hostname and url.port != 0 and " " not in text and "\\" not in url.netloc
    except ValueError:
        valid = False
    if not valid:
        raise UserError("That URL is malformed. Check its host and port.")
    kind = next((kind for kind, hook in _CHAT_HOOKS.items() if hook.fullmatch(text)), Kind.WEBHOOK)
    return kind, text, url.netloc.rpartition("@")[2][:300]


def _apprise_name(text: str) -> str:
    from stackviz.notify.senders import others  # slow to load

    if service := others.service(text):
        return str(service.service_name)
    raise UserError(f"Apprise cannot read that URL. {_FORMS}")
