"""Who hears."""

from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone

from stackviz.accounts import teams
from stackviz.accounts.models import Person, Team
from stackviz.accounts.viewer import Viewer
from stackviz.notify import channels, inbox, mutes
from stackviz.notify.models import Message, Mute, Watch
from stackviz.snapshot import Incident
from stackviz.sources import demo
from stackviz.stacks import demo as demo_store
from stackviz.stacks import repositories
from stackviz.stacks.models import RepositoryAlias, Stack
from stackviz.sync.models import ServerToken
from tests.accounts.people import hosted, member
from tests.factories import checks
from tests.notify.story import failing

SLACK = "https://hooks.slack.com/services/T0/B0/invented"


def hook(name="x", owner=None, **filters):
    channel, _ = channels.add(owner or Person.local(), f"http://127.0.0.1:9/{name}")
    channels.subscribe(channel, **filters)
    return channel


def break_stack(story, number, **fields):
    story.open(number, **fields)
    story.change(number, checks=failing())


def test_my_stacks_go_to_the_inbox_by_default(story):
    story.inbox.delete()
    ServerToken.objects.create(login="Ann")
    break_stack(story, 1)
    break_stack(story, 2, author="bob")
    assert [notice.pull for notice in story.notices(channels.inbox_of(Person.local()))] == [1]
    assert inbox.unread_count(Viewer(Person.local())) == 1
    assert inbox.unread_count(Viewer()) == 0


def test_filters_narrow_a_subscription(story):
    RepositoryAlias.objects.create(repository=story.repository, key="acme/gadgets", same=True)
    team = teams.save(Team(), "Runtime", ["Bob", "cy"])
    expected = {
        hook("a"): [1, 2],
        hook("b", author="@ANN"): [1],
        hook("c", team=team): [2],
        hook("d", team=team, author="ann"): [],
        hook("e", repo="https://github.com/ACME/Gadgets"): [1, 2],
        hook("f", repo="acme/other"): [],
        hook("g", events=["landed"]): [],
    }
    break_stack(story, 1)
    break_stack(story, 2, author="bob")
    assert {c: [notice.pull for notice in story.notices(c)] for c in expected} == expected


def test_overlapping_subscriptions_do_not_double_messages(story):
    channel = hook()
    assert hook() == hook(author="ann") == channel
    break_stack(story, 1)
    assert story.events(channel) == ["blocked"]


@pytest.mark.parametrize("event", ["ready", "unblocked"])
def test_either_half_of_a_combined_message_is_heard(story, event):
    channel = hook(events=[event])
    story.open(1, checks=failing())
    story.approve(1)
    story.push(1, revision=1, checks=checks())
    assert story.events(channel) == [event]


def test_a_watched_stack_counts_until_it_is_muted_and_a_snooze_ends(story):
    with hosted():
        bob = member("bob")
        mailbox = channels.inbox_of(bob)
        story.open(1)
        mutes.watch(bob, story.stack(1))
        story.change(1, checks=failing())
        assert story.events(mailbox) == ["blocked"]
        mutes.mute(bob, story.stack(1), "bob", "waiting for the rewrite", timedelta(days=1))
        story.push(1, revision=1, checks=checks())
        assert story.events(mailbox) == []
        assert story.events() == ["blocked", "unblocked"]

        story.clock.shift(timedelta(days=1))
        version = story.stack(1).version  # everyone's pages show the note
        mutes.end_snoozes()
        assert story.stack(1).version > version
        story.approve(1)
        assert story.events(mailbox) == ["ready"]


def test_watches_and_mutes_survive_joins_and_splits(story):
    story.open(1, 2, 3)
    story.open(4)
    mutes.watch(Person.local(), story.stack(4))
    mutes.mute(Person.local(), story.stack(4), "ann", "later", None)
    story.relist(1, 2, 3, 4)
    assert Watch.objects.get().stack == Mute.objects.get().stack == story.stack(1)
    story.relist(4)
    story.relist(1, 2, 3)
    assert story.stack(4) != story.stack(1)
    assert story.stack(4).watches.count() == story.stack(4).mutes.filter(note="later").count() == 1


def test_private_news_reaches_only_those_with_access_and_no_members_chat(story, settings):
    settings.EMAIL_CONFIGURED = True
    repositories.update(story.repository, private=True)
    with hosted():
        insider, root = (member(login, reads=[story.repository]) for login in ("bob", "root"))
        expected = {
            channels.inbox_of(insider): ["blocked"],
            channels.add(insider, "Bob@example.com")[0]: ["blocked"],
            channels.add(insider, SLACK)[0]: [],
            channels.add(root, SLACK)[0]: ["blocked"],
            channels.inbox_of(member("ann")): [],
            channels.inbox_of(member("cy", reads=[story.repository], organisations=[])): [],
        }
        for channel in expected:
            channels.subscribe(channel)
        break_stack(story, 1)
        story.notices()
        assert {channel: story.events(channel, after=0) for channel in expected} == expected

        assert inbox.unread_count(Viewer(insider)) == 1
        insider.readable = []
        assert inbox.unread_count(Viewer(insider)) == 0


def test_the_demo_fills_the_inbox_and_no_real_channel(db):
    channel = hook()
    repository = demo_store.load()
    messages = inbox.messages_for(Viewer())
    assert len({message.notice.event for message in messages}) >= 3
    assert not Message.objects.filter(channel=channel).exists()
    assert [team.name for team in teams.visible(Viewer(), repository)] == list(demo.TEAMS)
    assert teams.visible(Viewer()) == []


def test_the_demo_leaves_the_inbox_once_there_is_real_data(db):
    demo_store.load()
    real = repositories.ensure("acme/real", private=False)
    people = [None, Person.local()]
    assert all(inbox.unread_count(Viewer(person)) for person in people)
    repositories.update(real, synced_at=timezone.now())
    assert [inbox.unread_count(Viewer(person)) for person in people] == [0, 0]


def test_a_mute_silences_ones_own_news_and_not_a_teams_channel(story):
    with hosted():
        ann = member("ann")
        team_chat, own_chat = (channels.add(ann, f"{SLACK}{n}")[0] for n in (1, 2))
        channels.subscribe(team_chat, team=teams.save(Team(), "Core", ["ann"]))
        channels.subscribe(own_chat, scope="mine")
        channels.subscribe(channels.inbox_of(ann))
        story.open(1)
        mutes.mute(ann, story.stack(1), "ann", "", None)
        story.change(1, checks=failing())
        heard = [story.events(each) for each in (team_chat, own_chat, channels.inbox_of(ann))]
        assert heard == [["blocked"], [], []]


def test_a_watch_or_a_mute_without_a_note_changes_only_its_owners_pages(story):
    story.open(1)
    person, stack = Person.local(), Stack.objects.select_related("repository").get()
    versions = []
    for change in (mutes.watch, mutes.unwatch, partial(mutes.mute, by="", note="", length=None)):
        change(person, stack)
        versions.append(Person.local().version)
    assert versions == sorted(set(versions)) and versions[0] > 0
    assert Stack.objects.get().repository.version == stack.repository.version
    assert story.stack(1).version == stack.version


@pytest.mark.parametrize("event", ["blocked", "unblocked"])
def test_an_incident_that_reopens_is_news_again_whichever_event_was_chosen(story, event):
    channel = hook(events=[event])
    story.open(1)
    heard = []
    for incidents in [[Incident(title="Runners are down", blocking=True)], []] * 2:
        story.incidents(*incidents)
        heard += story.events(channel)
    assert heard == [event, event]
