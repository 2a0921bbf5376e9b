"""Which addresses become channels. Nothing here opens a connection but to the test's receiver."""

import io

import pytest
from django.core.management import CommandError, call_command

from stackviz.accounts.models import Person
from stackviz.errors import UserError
from stackviz.notify import channels
from stackviz.notify.models import Channel, Subscription
from tests.accounts.people import hosted, member

pytestmark = pytest.mark.django_db


def run(*args):
    out = io.StringIO()
    call_command(*args, stdout=out, stderr=out)
    return out.getvalue()


@pytest.mark.parametrize(
    ("address", "kind"),
    [
        ("https://hooks.slack.com/services/T0/B0/invented", "slack"),
        ("https://discord.com/api/webhooks/1/invented-x?thread_id=2", "discord"),
        ("mailto:Ann@example.com", "email"),
    ],
)
def test_members_may_use_chat_webhooks_and_their_own_address(settings, address, kind):
    settings.EMAIL_CONFIGURED = True
    with hosted():
        assert channels.add(member("ann"), address)[0].kind == kind


@pytest.mark.parametrize(
    "address",
    [
        "bob@example.com",
        "http://127.0.0.1:9/x",
        "json://127.0.0.1:9/x",
        "http://hooks.slack.com/services/T0/B0/x",
        "https://hooks.slack.com.example.com/services/T0/B0/x",
        "https://hooks.slack.com@example.com/services/T0/B0/x",
        "https://hooks.slack.com:8443/services/T0/B0/x",
        "https://example.com/#https://hooks.slack.com/services/T0/B0/x",
        "https://discord.com/api/webhooks/1/x/../../../users",
    ],
)
def test_any_other_address_needs_an_administrator(settings, address):
    settings.EMAIL_CONFIGURED = True
    with hosted():
        with pytest.raises(UserError, match="Only an administrator"):
            channels.add(member("ann"), address)
        assert channels.add(member("root"), address)[1]


@pytest.mark.parametrize(
    "address",
    ["", "hush", "http://", "http://a:99999/hush", "http://[hush", "nope://hush", "http://a/\nhush",
     "http://a/" + "hush" * 600, "hush@example.com"],
)  # fmt: skip
def test_a_bad_address_is_refused_without_being_quoted(address):
    with pytest.raises(UserError) as refusal:
        channels.add(Person.local(), address)
    assert "hush" not in str(refusal.value) and "\n" not in str(refusal.value)


def test_subscribe_from_the_shell_lists_tests_and_removes(receiver):
    url = f"{receiver.url}/secret-path"
    first, second = run("subscribe", "--to", url), run("subscribe", "--to", url, "--test")
    channel = Channel.objects.get()
    assert channel.secret in first and channel.secret not in second
    assert Subscription.objects.count() == 1
    assert receiver.values("event") == ["test"]

    run("team", "Compiler team", "ann,bob")
    filters = ["--team", "compiler-team", "--repo", "Acme/Widgets", "--event", "reverted"]
    assert "not followed yet" in run("subscribe", "--to", url, *filters)
    listing = run("subscribe", "--list")
    assert "Team Compiler team in acme/widgets: reverted" in listing
    assert "secret-path" not in first + listing
    run("subscribe", "--remove", str(channel.pk))
    assert run("subscribe", "--list") == ""


@pytest.mark.parametrize(
    "bad", [("--team", "nobody"), ("--repo", "nonsense"), ("--author", "a b"), ("--author", "")]
)
def test_a_bad_filter_leaves_no_channel_behind(bad):
    with pytest.raises(CommandError):
        run("subscribe", "--to", "http://127.0.0.1:9/x", *bad)
    assert not Channel.objects.exists()
