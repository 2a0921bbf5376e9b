import pytest
from django.urls import reverse

from stackviz.accounts.models import Person
from stackviz.notify import channels, delivery
from stackviz.notify.models import Channel, Message, Mute, Subscription, Watch
from stackviz.stacks import repositories
from tests.accounts.people import hosted, member, sign_in
from tests.factories import REPO
from tests.notify.story import failing
from tests.web.forms import submit
from tests.web.html import attributes, parse, text, texts

SETTINGS = "/-/notifications"
SLACK = "https://hooks.slack.com/services/T0/B0/invented"


@pytest.fixture
def admin(client, story):
    return sign_in(client)


def test_the_inbox_counts_in_the_title_until_messages_are_read(admin, story):
    for number in (1, 2, 3):
        story.open(number, title="<b>Bold</b>", checks=failing(), quiet=False)
    story.notices()
    first, second, third = Message.objects.order_by("pk")
    page = admin.get("/-/inbox")
    assert texts(page, "title")[0].startswith("(3) Inbox")
    assert texts(page, ".subject") == ["<b>Bold</b>"] * 3
    assert admin.get(f"/-/inbox/{first.pk}")["Location"] == f"/{REPO}/pull/1"
    assert texts(admin.get("/-/inbox"), "title")[0].startswith("(2) Inbox")
    admin.post(f"/-/inbox/{second.pk}/read")
    assert attributes(admin.get("/-/inbox?unread"), ".letter", "id") == [f"message-{third.pk}"]


def test_mark_all_as_read_covers_every_page_but_no_later_message(admin, story):
    for _ in range(60):
        delivery.send_test(story.inbox)
    page = admin.get("/-/inbox?page=2")
    delivery.send_test(story.inbox)
    submit(admin, page, "form:has(#mark-read)")
    assert Message.objects.filter(state="unread").get() == Message.objects.latest("pk")


def test_the_inbox_can_be_tested_but_not_deleted(client, db):
    with hosted():
        ann = member("ann")
        url = f"/-/channels/{channels.inbox_of(ann).pk}"
        assert sign_in(client, ann).post(f"{url}/delete").status_code == 404
        for action in ("off", "test"):
            page = text(client.post(url, {"action": action}, follow=True))
        assert "Last delivered" in page and "Switched off" not in page
        assert texts(client.get("/-/inbox"), ".subject") == ["A test from stackviz"]


def test_a_channel_is_added_tested_and_never_shown(admin, receiver):
    blank, typed = admin.get(SETTINGS), {"address": f"{receiver.url}/secret-path", "name": "Bot"}
    for _ in range(2):  # a double click
        added = submit(admin, blank, "#connect-other form", **typed)
        channel = Channel.objects.get(kind="webhook")
        assert added.redirect_chain and texts(added, "#secret code") == [channel.secret]
    assert texts(added, f"#channel-{channel.pk} h2") == ["Bot"]
    assert texts(added, f"#channel-{channel.pk} .subscription b") == ["My stacks", "Stacks I watch"]

    receiver.answers = [(503, {})]
    failed, sent = (
        admin.post(f"/-/channels/{channel.pk}", {"action": "test"}, follow=True).text
        for _ in range(2)
    )
    assert "answered 503" in failed
    assert "Last delivered" in sent and "answered 503" not in sent
    assert "secret-path" not in added.text + failed + sent and channel.secret not in sent

    page = admin.post(f"/-/channels/{channel.pk}", {"action": "off"}, follow=True)
    assert texts(page, f"#channel-{channel.pk} .badge") == ["Switched off"]


@pytest.mark.parametrize(
    ("kind", "address"),
    [("slack", "https://example.com/hook"), ("discord", SLACK), ("other", "example.com/hook")],
)
def test_a_refused_address_stays_in_its_open_form(admin, kind, address):
    form = f"#connect-{kind} form"
    page = submit(admin, admin.get(SETTINGS), form, address=address, name="Team")
    assert (page.status_code, Channel.objects.exclude(kind="inbox").count()) == (400, 0)
    assert attributes(page, ".connect[open]", "id") == [f"connect-{kind}"]
    assert attributes(page, f"{form} input[type=text]", "value") == [address, "Team"]
    assert texts(page, f"{form} .errorlist")


def test_a_channel_is_renamed_and_deleted_only_after_a_question(admin):
    submit(admin, admin.get(SETTINGS), "#connect-slack form", address=SLACK)
    url = f"/-/channels/{Channel.objects.get(kind='slack').pk}"
    page = submit(admin, admin.get(f"{url}/edit"), "main form", name=" #core  team")
    assert "#core team" in texts(page, ".card-head h2")
    question = admin.get(f"{url}/delete")
    assert texts(question, "main h2") == ["Delete #core team?"]
    assert Channel.objects.filter(kind="slack").exists()
    submit(admin, question, "main form")
    assert not Channel.objects.filter(kind="slack").exists()


def test_a_subscription_keeps_its_events_until_it_is_removed(admin, story):
    admin.post("/-/teams", {"name": "Core", "logins": "ann"})
    admin.post(
        f"/-/channels/{story.inbox.pk}/subscriptions", {"stacks": "team:core", "repository": REPO}
    )
    subscription = Subscription.objects.get(team__slug="core", repository_key=REPO)
    admin.post(f"/-/subscriptions/{subscription.pk}", {"events": ["landed", "reverted"]})
    admin.post(
        f"/-/channels/{story.inbox.pk}/subscriptions", {"stacks": "team:core", "repository": REPO}
    )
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
        assert client.post(f"/-/channels/{slack.pk}", {"action": "off"}).status_code == 404
        assert client.post(f"/-/channels/{slack.pk}/delete").status_code == 404
        assert client.get(f"/-/channels/{slack.pk}/edit").status_code == 404


def test_a_stack_is_watched_and_snoozed_from_its_page(admin, story):
    story.open(1)
    page = f"/{REPO}/stack/{story.stack(1).pk}"

    def post(**form):
        return admin.post(f"{page}/attention", form, headers={"Referer": "https://example.com/"})

    assert post(action="watch")["Location"] == page
    post(length="week", note="waiting for <i>the</i> rewrite")
    assert Mute.objects.get().until
    shown = admin.get(page)
    assert texts(shown, "#attention button") == ["Unwatch", "End snooze"]
    assert all("waiting for <i>the" in text(each) for each in (shown, admin.get(SETTINGS)))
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


@pytest.mark.parametrize("dead_end", ["no events", "other repository", "switched off", None])
def test_watching_always_leads_somewhere_and_says_so(admin, story, dead_end):
    story.inbox.subscriptions.all().delete()
    channel, _ = channels.add(Person.local(), SLACK)
    channels.subscribe(
        channel,
        scope="watched",
        repo="acme/other" if dead_end == "other repository" else "",
        events=[] if dead_end == "no events" else None,
    )
    Channel.objects.filter(pk=channel.pk).update(enabled=dead_end != "switched off")
    story.open(1)
    url = f"/{REPO}/stack/{story.stack(1).pk}/attention"
    said = text(parse(admin.post(url, {"action": "watch"}, follow=True)).select_one("#messages"))
    assert ("Inbox now does" in said) == bool(dead_end)
    story.change(1, checks=failing())
    assert story.events(story.inbox if dead_end else channel) == ["blocked"]
