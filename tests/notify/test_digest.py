"""The daily digest. The story starts at 12:10 UTC."""

from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from stackviz.accounts import teams
from stackviz.accounts.models import Person, Team
from stackviz.notify import channels, delivery, digest
from stackviz.notify.models import Channel
from stackviz.stacks import repositories
from tests.accounts.people import hosted, member
from tests.factories import review
from tests.notify.story import failing

SLACK = "https://hooks.slack.com/services/T0/B0/invented"


@pytest.fixture
def day(story):
    """ann lands #1, and bob's #2 is blocked."""
    story.open(1, reviews=[review()])
    story.land(1)
    story.open(2, author="bob", checks=failing())
    return story


def subscribe(url, owner=None, **filters):
    channel, _ = channels.add(owner or Person.local(), url)
    channels.subscribe(channel, events=["digest"], **filters)
    return channel


def digests(story, channel, hours):
    story.clock.shift(timedelta(hours=hours))
    digest.post_due()
    return [notice for notice in story.notices(channel, after=0) if notice.event == "digest"]


def test_it_comes_once_a_day_only_where_chosen_and_repeats_no_land(day, receiver):
    channel = subscribe(receiver.url)
    assert digests(day, channel, hours=20) == []
    [first] = digests(day, channel, hours=1)
    assert [line[:12] for line in first.details[1:]] == [
        "ann:", "• Landed: #1", "bob:", "• Stuck: #2 ",
    ]  # fmt: skip
    assert digests(day, channel, hours=1) == digests(day, day.inbox, hours=0) == []
    [second] = digests(day, channel, hours=23)
    assert "ann:" not in second.details and "bob:" in second.details

    assert delivery.drain(channel.pk) == 2
    assert receiver.values("event") == ["digest"] * 2 and receiver.values("stack") == [None] * 2


def test_a_team_gets_its_own_people_and_a_quiet_day_sends_nothing(day):
    channel = subscribe(SLACK, team=teams.save(Team(), "Core", ["ann"]))
    [notice] = digests(day, channel, hours=21)
    assert notice.title == "Team Core" and "bob:" not in notice.details
    assert digests(day, channel, hours=24) == []


def test_a_members_chat_gets_no_digest_of_a_private_repository(day):
    repositories.update(day.repository, private=True)
    with hosted():
        ann = member("ann", reads=[day.repository])
        chat, inbox = subscribe(SLACK, ann), channels.inbox_of(ann)
        channels.subscribe(inbox, scope="mine", events=["digest"])
        assert digests(day, chat, hours=21) == []
        assert [notice.details[1] for notice in digests(day, inbox, hours=0)] == ["ann:"]


def test_it_keeps_its_local_time_when_the_clocks_change(story):
    story.clock.move_to(datetime(2026, 10, 23, 12, tzinfo=UTC))
    call_command("subscribe", to=SLACK, event=["digest"], digest_at=["08:30", "Europe/Berlin"])
    times = []
    for _ in range(2):
        story.clock.move_to(Channel.objects.get(kind="slack").digest_due_at)
        times.append(f"{timezone.now():%d %H:%M}")
        digest.post_due()
    assert times == ["24 06:30", "25 07:30"]
    with pytest.raises(CommandError, match="time and zone"):
        call_command("subscribe", to=SLACK, digest_at=["08:30", "Mars/Olympus"])


@pytest.mark.parametrize(("kind", "limit"), [("slack", 3000), ("discord", 2000)])
def test_a_long_digest_fits_a_chat(story, receiver, kind, limit):
    for number in range(1, 46):
        story.open(number, title="Long & " * 30, checks=failing())
    channel = subscribe(receiver.url)
    Channel.objects.filter(pk=channel.pk).update(kind=kind)
    digests(story, channel, hours=21)
    delivery.drain(channel.pk)
    [post] = receiver.posts
    texts = [block["text"]["text"] for block in post.json.get("blocks", [])]
    texts = texts or [post.json["content"]]
    assert max(map(len, texts)) <= limit
    assert ("And 5 more." if kind == "slack" else "…\n<http") in texts[-1]
