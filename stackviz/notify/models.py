"""Channels and their subscriptions, what has been announced, and the outbox."""

import uuid
from datetime import time

import msgspec
from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property

from stackviz.accounts.models import Person, Team
from stackviz.notify.notice import EVENTS, Notice
from stackviz.stacks.models import Repository, Stack


def every_event() -> list[str]:
    """What a new subscription gets."""
    return [event for event in EVENTS if event != "digest"]


class Channel(models.Model):
    class Kind(models.TextChoices):
        INBOX = "inbox", "Inbox"
        EMAIL = "email", "E-mail"
        SLACK = "slack", "Slack"
        DISCORD = "discord", "Discord"
        WEBHOOK = "webhook", "Webhook"
        APPRISE = "apprise", "Apprise"

    owner = models.ForeignKey(Person, models.CASCADE, related_name="channels")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=60, default="")
    target = models.CharField(max_length=2000, default="")  # a secret, unless an e-mail address
    label = models.CharField(max_length=300, default="")  # as much of the target as may be shown
    secret = models.CharField(max_length=200, default="")  # signs webhooks and unsubscribe links
    enabled = models.BooleanField(default=True)
    free_at = models.DateTimeField(default=timezone.now)  # the end of a back-off
    failures = models.IntegerField(default=0)  # in a row
    failing_since = models.DateTimeField(null=True)
    error = models.TextField(default="")
    error_at = models.DateTimeField(null=True)
    sent_at = models.DateTimeField(null=True)
    digest_time = models.TimeField(default=time(9))
    time_zone = models.CharField(max_length=64, default="UTC")
    digest_due_at = models.DateTimeField(null=True)  # null unless a subscription wants the digest
    digest_made_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "target"], name="one_channel")]

    def __str__(self) -> str:
        return self.name or f"{self.get_kind_display()} {self.label}".strip()

    @property
    def icon(self) -> str:
        return {"inbox": "inbox", "email": "mail", "webhook": "webhook"}.get(self.kind, "comment")

    @property
    def wants_digest(self) -> bool:
        return any("digest" in each.events for each in self.subscriptions.all())

    @property
    def is_shared(self) -> bool:
        """Whether anyone but its owner may read it."""
        return self.kind != self.Kind.INBOX and self.target != self.owner.email.lower()


class Subscription(models.Model):
    """A channel hears of the stacks that pass every filter that is set."""

    class Scope(models.TextChoices):
        MINE = "mine", "My stacks"
        WATCHED = "watched", "Stacks I watch"
        ALL = "all", "All stacks"

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="subscriptions")
    scope = models.CharField(max_length=10, choices=Scope, default=Scope.ALL)
    repository_key = models.CharField(max_length=200, default="")  # it may not be stored yet
    team = models.ForeignKey(Team, models.CASCADE, null=True)
    author = models.CharField(max_length=100, default="")  # lower case
    events = models.JSONField(default=every_event)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.stacks + (f" in {self.repository_key}" if self.repository_key else "")

    @property
    def stacks(self) -> str:
        whose = f"Team {self.team.name}" if self.team else self.get_scope_display()
        return whose + (f" by {self.author}" if self.author else "")

    @property
    def event_choices(self) -> dict[str, str]:
        """A digest is by person, so it has no form for watched stacks."""
        watched = self.scope == self.Scope.WATCHED
        return {event: label for event, label in EVENTS.items() if not watched or event != "digest"}

    @property
    def is_personal(self) -> bool:
        """Whether it is there for the channel's owner alone, so that their mutes apply."""
        return self.scope != self.Scope.ALL or not self.channel.is_shared


class Watch(models.Model):
    person = models.ForeignKey(Person, models.CASCADE, db_index=False)
    stack = models.ForeignKey(Stack, models.CASCADE, related_name="watches")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "stack"], name="one_watch")]


class Mute(models.Model):
    person = models.ForeignKey(Person, models.CASCADE, db_index=False)
    stack = models.ForeignKey(Stack, models.CASCADE, related_name="mutes")
    until = models.DateTimeField(null=True)  # set for a snooze
    note = models.CharField(max_length=140, default="")
    by = models.CharField(max_length=100, default="")  # the login shown beside the note

    class Meta:
        constraints = [models.UniqueConstraint(fields=["person", "stack"], name="one_mute")]


class StackNews(models.Model):
    """What has been announced about a stack, and the news that waits to go out."""

    stack = models.OneToOneField(Stack, models.CASCADE, primary_key=True, related_name="news")
    announced_json = models.TextField()
    in_incident = models.BooleanField(default=False)  # it was announced that one blocks it
    pending_json = models.TextField(default="")
    due_at = models.DateTimeField(null=True)
    held_until = models.DateTimeField(null=True)  # the end of the wait for a failure's origin

    class Meta:
        indexes = [
            models.Index(
                fields=["held_until"],
                condition=models.Q(held_until__isnull=False),
                name="news_held",
            ),
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="news_due"
            ),
        ]


class Message(models.Model):
    """One notice for one channel."""

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"
        UNREAD = "unread"
        READ = "read"

    uid = models.UUIDField(default=uuid.uuid4)  # the same in every attempt
    channel = models.ForeignKey(Channel, models.CASCADE, related_name="messages", db_index=False)
    # The owner of an inbox, copied here because every poll counts their unread messages.
    reader = models.ForeignKey(Person, models.CASCADE, null=True, db_index=False)
    repository = models.ForeignKey(Repository, models.CASCADE, null=True)  # null for a test
    stack = models.ForeignKey(Stack, models.SET_NULL, null=True)  # null unless it is about one
    subscription_ids = models.JSONField(default=list)  # those that asked for it
    state = models.CharField(max_length=10, choices=State)
    topic = models.CharField(max_length=64, default="")  # the incident it is about
    created_at = models.DateTimeField(default=timezone.now)
    notice_json = models.TextField()
    stack_json = models.TextField(default="")  # for a webhook

    class Meta:
        indexes = [
            models.Index(fields=["channel", "state"]),
            models.Index(fields=["reader", "state"]),
            models.Index(fields=["state", "created_at"]),
        ]

    @cached_property
    def notice(self) -> Notice:
        return msgspec.json.decode(self.notice_json, type=Notice)
