"""Which subscriptions ask for a notice, and which channels may have it."""

from collections import defaultdict

from django.conf import settings

from stackviz.accounts.models import Person, Team
from stackviz.accounts.viewer import login_of
from stackviz.notify import channels, mutes
from stackviz.notify.models import Channel, Message, Subscription, Watch
from stackviz.notify.notice import Notice
from stackviz.sources import demo
from stackviz.stacks import repositories
from stackviz.stacks.models import Repository, Stack

Scope = Subscription.Scope


def may_address(channel: Channel, repository: Repository) -> bool:
    """Whether to make a message. It is shown or sent only once its owner's access is certain."""
    owner = channel.owner
    if repository.demo:
        return owner.is_local and channel.kind == Channel.Kind.INBOX
    return (
        owner.is_member
        and (owner.has_access(repository) or owner.access_is_unknown(repository))
        and channels.may_use(owner, channel.kind, channel.target)
        and (owner.is_admin or not (channel.is_shared and repository.restricted))
    )


def still_wants(channel: Channel, message: Message) -> bool:
    """False for a waiting message whose reader has since unsubscribed, unwatched or muted."""
    subscriptions = channel.subscriptions.all()
    if message.subscription_ids:  # those of 0.1.0 have none
        subscriptions = subscriptions.filter(pk__in=message.subscription_ids)
    choices = _WatchesAndMutes([message.stack_id] if message.stack_id else [])
    return any(
        not set(subscription.events).isdisjoint(message.notice.events)
        and (not message.stack_id or choices.allow(subscription, message.stack_id))
        for subscription in subscriptions
    )


class _WatchesAndMutes:
    def __init__(self, stack_ids: list[int]) -> None:
        self.watched = set(Watch.objects.filter(stack__in=stack_ids).values_list("person", "stack"))
        self.muted = set(mutes.active().filter(stack__in=stack_ids).values_list("person", "stack"))

    def allow(self, subscription: Subscription, stack_id: int) -> bool:
        key = (subscription.channel.owner_id, stack_id)
        if key in self.muted and subscription.is_personal:
            return False
        return subscription.scope != Scope.WATCHED or key in self.watched


class Audience:
    """The subscribers of one repository, loaded once for a batch of its stacks."""

    def __init__(self, repository: Repository, stack_ids: list[int]) -> None:
        if not settings.HOSTED:
            channels.inbox_of(Person.local())
        subscriptions = Subscription.objects.select_related("channel__owner", "team").filter(
            channel__enabled=True, repository_key__in=["", *repositories.own_names(repository)]
        )
        self.subscriptions = [s for s in subscriptions if may_address(s.channel, repository)]
        self.logins = {
            owner.pk: demo.VIEWER if repository.demo else login_of(owner).lower()
            for owner in {subscription.channel.owner for subscription in self.subscriptions}
        }
        self.choices = _WatchesAndMutes(stack_ids)
        self.github_teams = _followed_teams()

    def of(self, stack: Stack, notice: Notice) -> dict[Channel, list[Subscription]]:
        """Each interested channel, with those of its subscriptions that ask for this notice."""
        authors = {member.author.lower() for member in stack.answer.pulls if member.author}
        blockers = stack.answer.blockers
        actors = notice.actors | {b.actor.lower() for b in blockers if b.actor and b.needs_action}
        if notice.turn_of:
            actors = set(notice.turn_of)
        actors |= {login for name in actors for login in self.github_teams.get(name, [])}
        asking = defaultdict(list)
        for subscription in self.subscriptions:
            if (
                not set(subscription.events).isdisjoint(notice.events)
                and self.choices.allow(subscription, stack.pk)
                and self._matches(subscription, notice, authors, actors)
            ):
                asking[subscription.channel].append(subscription)
        return asking

    def _matches(
        self, subscription: Subscription, notice: Notice, authors: set[str], actors: set[str]
    ) -> bool:
        """Someone's turn is news for them and their team. All else is for the stack's people."""
        login = self.logins[subscription.channel.owner_id]
        if subscription.scope != Scope.ALL and notice.turn_of:
            return login in actors
        if subscription.scope != Scope.ALL:
            return subscription.scope == Scope.WATCHED or login in authors | actors
        concerned = actors if notice.turn_of else authors
        in_team = not subscription.team or not concerned.isdisjoint(subscription.team.logins)
        return in_team and (not subscription.author or subscription.author in concerned)


def _followed_teams() -> dict[str, list[str]]:
    """The members of each "org/team" that a team here follows, in lower case."""
    followed = Team.objects.exclude(github_team="").exclude(synced_at=None)
    return {name.lower(): logins for name, logins in followed.values_list("github_team", "logins")}
