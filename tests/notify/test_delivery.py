"""Retries, dead channels and races."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from django.utils.http import http_date

from stackviz.accounts.models import Person
from stackviz.accounts.viewer import Viewer
from stackviz.notify import channels, delivery, inbox, mutes, news, tasks
from stackviz.notify.models import Channel, Message
from stackviz.stacks import repositories
from stackviz.sync import leases
from tests.accounts.people import hosted, member
from tests.notify.receivers import Receiver
from tests.notify.story import failing
from tests.processes import free_port, wait_for


def subscribe(url, owner=None):
    channel, _ = channels.add(owner or Person.local(), url)
    channels.subscribe(channel)
    return channel


def break_stacks(story, count=1, settle=True):
    first = len(story.pulls) + 1
    for number in range(first, first + count):
        story.open(number, checks=failing(), quiet=False)
    story.clock.shift(120)
    if settle:
        story.notices()


def test_a_receiver_that_is_down_for_a_while_loses_nothing(story):
    port = free_port()
    channel = subscribe(f"http://127.0.0.1:{port}/secret-path")
    break_stacks(story, 3)
    pauses = []
    for _ in range(12):
        assert delivery.drain(channel.pk) == 0
        channel.refresh_from_db()
        pauses.append((channel.free_at - timezone.now()).total_seconds())
        story.clock.shift(pauses[-1] + 0.01)
    assert pauses[:9] == sorted(pauses[:9]) and pauses[0] <= 2 and max(pauses) <= 900
    assert channel.error == "The receiver could not be reached (ConnectError)."
    assert delivery.health() == (3, 0, [channel])
    with Receiver(port) as receiver:
        assert delivery.drain(channel.pk) == 3
    assert receiver.values("pull") == [1, 2, 3]
    assert delivery.health() == (0, 0, [])


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed_and_the_retry_is_the_same_message(story, receiver, as_date):
    channel = subscribe(receiver.url)
    break_stacks(story)
    wait = http_date(timezone.now().timestamp() + 300) if as_date else "300"
    receiver.answers = [(429, {"Retry-After": wait})]
    for seconds, delivered in [(0, 0), (299, 0), (1, 1), (900, 0)]:
        story.clock.shift(seconds)
        assert delivery.drain(channel.pk) == delivered
    first, second = receiver.posts
    assert first.body == second.body


def test_a_redirect_is_not_followed(story, receiver):
    channel = subscribe(f"{receiver.url}/old")
    receiver.answers = [(307, {"Location": f"{receiver.url}/new"})]
    break_stacks(story)
    assert delivery.drain(channel.pk) == 0
    assert [post.path for post in receiver.posts] == ["/old"]
    channel.refresh_from_db()
    assert "Redirects are not followed" in channel.error


def test_a_rejected_message_does_not_hold_up_the_next(story, receiver):
    channel = subscribe(receiver.url)
    receiver.answers = [(400, {})]
    break_stacks(story, 2)
    assert delivery.drain(channel.pk) == 1
    assert delivery.health()[:2] == (0, 1)


def test_a_gone_channel_is_switched_off_until_a_test_succeeds(story, receiver):
    channel = subscribe(receiver.url)
    receiver.answers = [(410, {})]
    break_stacks(story, 2)
    delivery.drain(channel.pk)
    break_stacks(story)
    channel.refresh_from_db()
    assert (channel.enabled, channel.error) == (False, "The receiver answered 410 Gone.")
    assert delivery.health()[:2] == (0, 2)
    assert delivery.send_test(channel) is None
    break_stacks(story)
    assert delivery.drain(channel.pk) == 1
    assert receiver.values("event") == ["blocked", "test", "blocked"]


def test_a_channel_that_fails_for_a_day_is_switched_off(story, receiver):
    channel = subscribe(receiver.url)
    receiver.answers = [(503, {})] * 30
    break_stacks(story)
    for _ in range(30):
        delivery.drain(channel.pk)
        story.clock.shift(3600)
    channel.refresh_from_db()
    assert (channel.enabled, len(receiver.posts)) == (False, 25)


def test_access_is_checked_again_at_sending(story, receiver):
    repositories.update(story.repository, private=True)
    with hosted():
        root = member("root", reads=[story.repository])
        channel = subscribe(receiver.url, root)
        break_stacks(story, 2)
        Person.objects.filter(pk=root.pk).update(verified_until=None)
        assert delivery.drain(channel.pk) == 0
        assert channel.messages.count() == 2

        story.clock.shift(30)
        Person.objects.filter(pk=root.pk).update(
            verified_until=root.verified_until, readable=[], unreadable=root.readable
        )
        assert delivery.drain(channel.pk) == 0
        assert channel.messages.count() == len(receiver.posts) == 0


def test_old_messages_are_pruned(story):
    break_stacks(story)
    story.clock.shift(timedelta(days=91))
    break_stacks(story)
    delivery.prune()
    assert Message.objects.get().notice.pull == 2


@pytest.mark.django_db(transaction=True)
def test_racing_workers_send_each_message_once(story, receiver):
    for name in "abc":
        subscribe(f"{receiver.url}/{name}")
    break_stacks(story, 8, settle=False)
    start = threading.Barrier(4)

    def work(_):
        start.wait()
        try:
            return delivery.send_due()
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as workers:
        assert sum(workers.map(work, range(4))) == 24
    sent = sorted((post.path, post.json["pull"]) for post in receiver.posts)
    assert sent == [(f"/{name}", pull) for name in "abc" for pull in range(1, 9)]


@pytest.mark.django_db(transaction=True)
def test_a_slow_channel_holds_up_no_other(story, receiver):
    with Receiver() as slow:
        slow.gate.clear()
        subscribe(slow.url)
        subscribe(receiver.url)
        break_stacks(story, 3)
        with ThreadPoolExecutor(1) as worker:
            sending = worker.submit(delivery.send_due)
            wait_for(lambda: len(receiver.posts) == 3 and slow.posts)
            assert len(slow.posts) == 1
            slow.gate.set()
            assert sending.result() == 6
            worker.submit(lambda: connection.close())


def test_the_worker_lets_a_sync_finish_storing_a_push(story, settings):
    settings.NOTIFY_DELAY_SECONDS = 0
    story.open(1, checks=failing(), quiet=False)
    busy = {story.repository.pk}
    for seconds, messages in [(0, 0), (30, 0), (40, 1)]:
        story.clock.shift(seconds)
        news.settle_unless_syncing(busy)
        assert Message.objects.count() == messages


@pytest.mark.parametrize("how", ["unsubscribes", "unticks", "mutes", "unwatches", None])
def test_a_retry_is_not_sent_to_someone_who_no_longer_wants_it(story, receiver, how):
    owner = Person.local()
    channel, _ = channels.add(owner, receiver.url)
    subscription = channels.subscribe(channel, scope="watched")
    channels.subscribe(channel, author="someone-else")
    story.open(1)
    mutes.watch(owner, story.stack(1))
    story.change(1, checks=failing())
    story.notices()
    receiver.answers = [(503, {})]
    delivery.drain(channel.pk)
    {
        "unsubscribes": subscription.delete,
        "unticks": lambda: channels.set_events(subscription, ["landed"]),
        "mutes": lambda: mutes.mute(owner, story.stack(1), "ann", "", None),
        "unwatches": lambda: mutes.unwatch(owner, story.stack(1)),
    }.get(how, bool)()
    story.clock.shift(10)
    assert delivery.drain(channel.pk) == (0 if how else 1)
    assert delivery.health()[0] == 0


@pytest.mark.parametrize("keeps_access", [True, False])
@pytest.mark.parametrize("turns_private", ["before the news", "before it is sent"])
def test_news_waits_while_a_repository_turns_private(story, receiver, turns_private, keeps_access):
    with hosted():
        root = member("root")
        channel, mailbox = subscribe(receiver.url, root), channels.inbox_of(root)
        channels.subscribe(mailbox)
        repositories.update(story.repository, private=turns_private == "before the news")
        break_stacks(story)
        repositories.update(story.repository, private=True)
        assert delivery.drain(channel.pk) == inbox.unread_count(Viewer(root)) == 0

        (root.readable if keeps_access else root.unreadable).append(story.repository.pk)
        root.save()
        story.clock.shift(30)
        assert delivery.drain(channel.pk) == inbox.unread_count(Viewer(root)) == keeps_access
        assert delivery.health()[0] == 0


def test_the_sweep_queues_a_task_for_each_channel_that_nobody_is_sending_to(
    story, receiver, eager_tasks
):
    busy, _, _ = (subscribe(f"{receiver.url}/{name}") for name in "abc")
    break_stacks(story)
    with leases.hold(f"channel:{busy.pk}", delivery.LEASE_SECONDS):  # by a worker that hangs
        tasks.sweep()
        assert sorted(post.path for post in receiver.posts) == ["/b", "/c"]
        story.clock.shift(delivery.LEASE_SECONDS)
        tasks.sweep()
        assert receiver.posts[-1].path == "/a"


def test_failing_channels_are_retried_a_few_at_a_time(story):
    dead = [subscribe(f"http://127.0.0.1:9/{number}") for number in range(10)]
    Channel.objects.filter(pk__in=[each.pk for each in dead[1:]]).update(failures=1)
    break_stacks(story)
    queued = delivery.channels_to_queue()
    assert len(queued) == 4 and dead[0].pk in queued
