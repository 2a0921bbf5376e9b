"""Which channels want to hear of a stack, and which may."""

from collections import defaultdict

from django.conf import settings

from stackviz.accounts.models import Person
from stackviz.accounts.viewer import login_of
from stackviz.notify import channels, mutes
from stackviz.notify.models import Channel, Subscription, Watch
from stackviz.sources import demo
from stackviz.stacks import repositories
from stackviz.stacks.models import Repository, Stack


def may_hear(channel: Channel, repository: Repository) -> bool:
    """Asked when a message is addressed, and again when it is sent."""
    owner = channel.owner
    if repository.demo:
        return owner.is_local and channel.kind == Channel.Kind.INBOX
    return (
        owner.is_member
        and owner.has_access(repository)
        and channels.may_use(owner, channel.kind, channel.target)
        and (owner.is_admin or not (channel.is_shared and repository.restricted))
    )


class Audience:
    """The subscribers of one repository, loaded once for a batch of its stacks."""

    def __init__(self, repository: Repository, stack_ids: list[int]) -> None:
        if not settings.HOSTED:
            channels.inbox_of(Person.local())
        subscriptions = Subscription.objects.select_related("channel__owner", "team").filter(
            channel__enabled=True, repository_key__in=["", *repositories.own_names(repository)]
        )
        self.subscriptions = [s for s in subscriptions if may_hear(s.channel, repository)]
        self.logins = {
            owner.pk: demo.VIEWER if repository.demo else login_of(owner).lower()
            for owner in {subscription.channel.owner for subscription in self.subscriptions}
        }
        self.watched = set(Watch.objects.filter(stack__in=stack_ids).values_list("person", "stack"))
        self.muted = set(mutes.active().filter(stack__in=stack_ids).values_list("person", "stack"))

    def of(self, stack: Stack) -> dict[Channel, set[str]]:
        """Each interested channel, with the events that it chose."""
        answer = stack.answer
        authors = {member.author.lower() for member in answer.pulls if member.author}
        actors = {b.actor.lower() for b in answer.blockers if b.actor and b.needs_action}
        wanted = defaultdict(set)
        for subscription in self.subscriptions:
            if self._matches(subscription, stack.pk, authors, actors):
                wanted[subscription.channel].update(subscription.events)
        return wanted

    def _matches(
        self, subscription: Subscription, stack_id: int, authors: set[str], actors: set[str]
    ) -> bool:
        person = subscription.channel.owner_id
        if (person, stack_id) in self.muted:
            return False
        if subscription.scope == Subscription.Scope.MINE:
            return self.logins[person] in authors | actors
        if subscription.scope == Subscription.Scope.WATCHED:
            return (person, stack_id) in self.watched
        in_team = not subscription.team or not authors.isdisjoint(subscription.team.logins)
        return in_team and (not subscription.author or subscription.author in authors)
