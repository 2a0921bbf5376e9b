import pytest
from django.urls import reverse

from stackviz.accounts.models import Person
from stackviz.notify import channels
from stackviz.notify.models import Channel, Message, Mute, Subscription, Watch
from stackviz.stacks import repositories
from tests.accounts.people import hosted, member, sign_in
from tests.factories import REPO
from tests.notify.story import failing


@pytest.fixture
def admin(client, story):
    return sign_in(client)


def test_the_inbox_counts_in_the_title_until_messages_are_read(admin, story):
    for number in (1, 2, 3):
        story.open(number, title="<b>Bold</b>", checks=failing(), quiet=False)
    story.notices()
    first, second, third = Message.objects.order_by("pk")
    page = admin.get("/-/inbox").text
    assert "<title>(3) Inbox" in page and "&lt;b&gt;Bold" in page
    assert admin.get(f"/-/inbox?newest={third.pk}").status_code == 204
    assert admin.get(f"/-/inbox/{first.pk}")["Location"] == f"/{REPO}/pull/1"
    assert "<title>(2) Inbox" in admin.get("/-/inbox").text
    admin.post(f"/-/inbox/{second.pk}/read")
    assert list(admin.get("/-/inbox?unread").context["page"]) == [third]


def test_the_inbox_can_be_tested_but_not_removed(client, db):
    with hosted():
        ann = member("ann")
        url = f"/-/channels/{channels.inbox_of(ann).pk}"
        for action in ("remove", "off", "test"):
            page = sign_in(client, ann).post(url, {"action": action}, follow=True).text
        assert "<title>(1)" in page and "Last delivered" in page and "Switched off" not in page
        assert "A test from stackviz" in client.get("/-/inbox").text


def test_a_channel_is_added_tested_and_never_shown(admin, receiver):
    added = admin.post("/-/channels", {"address": f"{receiver.url}/secret-path"}).text
    channel = Channel.objects.get(kind="webhook")
    assert channel.secret in added
    assert [str(each) for each in channel.subscriptions.all()] == ["My stacks", "Stacks I watch"]

    receiver.answers = [(503, {})]
    failed, sent = (
        admin.post(f"/-/channels/{channel.pk}", {"action": "test"}, follow=True).text
        for _ in range(2)
    )
    assert "answered 503" in failed
    assert "Last delivered" in sent and "answered 503" not in sent
    assert "secret-path" not in added + failed + sent and channel.secret not in sent

    admin.post(f"/-/channels/{channel.pk}", {"action": "off"})
    assert "Switched off" in admin.get("/-/notifications").text
    refused = admin.post("/-/channels", {"address": "secret-path"})
    assert refused.status_code == 400 and "secret-path" not in refused.text


def test_subscriptions_are_added_changed_and_removed(admin, story):
    admin.post("/-/teams", {"name": "Core", "logins": "ann"})
    admin.post(
        f"/-/channels/{story.inbox.pk}/subscriptions", {"stacks": "team:core", "repository": REPO}
    )
    subscription = Subscription.objects.get(team__slug="core", repository_key=REPO)
    admin.post(f"/-/subscriptions/{subscription.pk}", {"events": ["landed", "reverted"]})
    subscription.refresh_from_db()
    assert subscription.events == ["landed", "reverted"]
    admin.post(f"/-/subscriptions/{subscription.pk}", {"remove": ""})
    assert not Subscription.objects.filter(pk=subscription.pk).exists()


def test_a_member_cannot_touch_anothers_channel_or_share_private_news(client, story):
    repositories.update(story.repository, private=True)
    with hosted():
        ann, bob = member("ann", reads=[story.repository]), member("bob")
        slack, _ = channels.add(ann, "https://hooks.slack.com/services/T0/B0/invented")
        url = f"/-/channels/{slack.pk}/subscriptions"
        page = sign_in(client, ann).post(url, {"stacks": "all", "repository": REPO}, follow=True)
        assert "Only an administrator" in page.text and not slack.subscriptions.exists()

        sign_in(client, bob)
        assert client.post(url, {"stacks": "all"}).status_code == 404
        assert client.post(f"/-/channels/{slack.pk}", {"action": "remove"}).status_code == 404


def test_a_stack_is_watched_and_snoozed_from_its_page(admin, story):
    story.open(1)
    page = f"/{REPO}/stack/{story.stack(1).pk}"

    def post(**form):
        return admin.post(f"{page}/attention", form, headers={"Referer": "https://example.com/"})

    assert post(action="watch")["Location"] == page
    post(length="week", note="waiting for <i>the</i> rewrite")
    assert Mute.objects.get().until
    shown = admin.get(page).text
    assert "Unwatch" in shown and "End snooze" in shown and "waiting for &lt;i&gt;the" in shown
    assert "waiting for &lt;i&gt;the" in admin.get("/-/notifications").text
    post(action="unmute")
    post(action="unwatch")
    post(length="week", note="x" * 141)
    assert not Mute.objects.exists() and not Watch.objects.exists()


@hosted()
def test_an_administrator_cannot_steer_a_shell_channel_to_what_they_may_not_read(client, db):
    channel, _ = channels.add(Person.local(), "http://127.0.0.1:9/hook")
    channels.subscribe(channel, repo="acme/secret")
    page = sign_in(client, member("root")).get("/-/notifications").text
    assert "127.0.0.1:9" in page and "acme/secret" not in page
    widen = client.post(reverse("add-subscription", args=[channel.pk]), {"stacks": "all"})
    assert (widen.status_code, channel.subscriptions.count()) == (404, 1)
