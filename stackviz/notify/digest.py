"""The daily digest: each repository's stand-up, for the channels that ask for one."""

from collections import defaultdict
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from stackviz.accounts.viewer import login_of
from stackviz.notify import audience, channels, outbox
from stackviz.notify.models import Channel, Message, Subscription
from stackviz.notify.wording import digest as wording
from stackviz.reports.standup import Status, standup
from stackviz.stacks import repositories
from stackviz.stacks.models import Repository

_STATUSES: list[Status] = ["landed", "reverted", "stuck", "ready"]
_FIRST_SPAN = timedelta(days=1)
_LONGEST_SPAN = timedelta(days=7)


def post_due() -> None:
    due = Channel.objects.filter(digest_due_at__lte=timezone.now()).select_related("owner")
    for channel in due:
        now = timezone.now()
        since = max(channel.digest_made_at or now - _FIRST_SPAN, now - _LONGEST_SPAN)
        messages = _messages(channel, since) if channel.enabled else []
        with transaction.atomic():
            # Of two workers that got this far, only one finds the time unchanged.
            unchanged = Channel.objects.filter(pk=channel.pk, digest_due_at=channel.digest_due_at)
            if unchanged.update(digest_made_at=now):
                channels.schedule_digest(channel)
                outbox.save(messages)


def _messages(channel: Channel, since: datetime) -> list[Message]:
    """One for each repository, as access is. A repository with nothing to tell has none."""
    messages = []
    for repository, subscriptions in _subscriptions_by_repository(channel).items():
        report = standup(repository, since, _logins(subscriptions), statuses=_STATUSES)
        if report.people:
            notice = wording.notice(report, repository, subscriptions)
            messages.append(outbox.new_message(channel, repository, notice, subscriptions))
    return messages


def _subscriptions_by_repository(channel: Channel) -> dict[Repository, list[Subscription]]:
    subscriptions = channel.subscriptions.select_related("team")
    wanted = [subscription for subscription in subscriptions if "digest" in subscription.events]
    found = defaultdict(list)
    for repository in Repository.objects.filter(followed=True).order_by("key"):
        names = {"", *repositories.own_names(repository)}
        for subscription in wanted if audience.may_address(channel, repository) else []:
            if subscription.repository_key in names:
                found[repository].append(subscription)
    return found


def _logins(subscriptions: list[Subscription]) -> set[str] | None:
    """Whose work to report. None means everyone's."""
    logins = set()
    for each in subscriptions:
        if each.scope == Subscription.Scope.MINE:
            logins.add(login_of(each.channel.owner).lower())
        elif each.team:
            logins |= {login for login in each.team.logins if each.author in ("", login)}
        elif each.author:
            logins.add(each.author)
        else:
            return None
    return logins - {""}
