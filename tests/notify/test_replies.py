"""Each service's documented replies, played on loopback, and what they do to a channel."""

import json
import ssl
from datetime import timedelta

import pytest
import trustme
from aiosmtpd.smtp import AuthResult
from django.utils import timezone

from stackviz.notify import delivery, senders
from stackviz.notify.senders import http
from tests.notify.receivers import Receiver

ADDRESS = "ann@example.com"


def fate(channel):
    if not channel.enabled:
        return "switched off"
    return {"sent": "sent", "waiting": "retried", "failed": "given up"}[
        channel.messages.get().state
    ]


def pause(channel):
    return (channel.free_at - timezone.now()).total_seconds()


@pytest.mark.parametrize(
    ("status", "expected"),
    [(204, "sent"), (302, "given up"), (401, "retried"), (404, "retried"), (410, "switched off"),
     (413, "given up"), (503, "retried")],
)  # fmt: skip
def test_a_webhooks_replies(deliver, receiver, status, expected):
    receiver.answers = [(status, {})]
    assert fate(deliver(receiver.url)) == expected


@pytest.mark.parametrize(
    ("status", "code", "expected"),
    [
        (200, "ok", "sent"),
        (400, "invalid_payload", "given up"),
        (403, "action_prohibited", "switched off"),
        (404, "channel_not_found", "switched off"),
        (410, "channel_is_archived", "switched off"),
        (429, "rate_limited", "retried"),
        (500, "rollup_error", "retried"),
    ],
)
def test_slacks_replies(deliver, receiver, status, code, expected):
    receiver.answers = [(status, {"Retry-After": "30"}, code)]
    channel = deliver(receiver.url, "slack")
    assert fate(channel) == expected
    assert (code in channel.error) == (expected != "sent")
    assert pause(channel) == 30 or expected != "retried"


@pytest.mark.parametrize(
    ("status", "error", "expected"),
    [
        (400, {"code": 50035, "message": "Invalid Form Body"}, "given up"),
        (401, {"code": 50027, "message": "Invalid Webhook Token"}, "switched off"),
        (404, {"code": 10015, "message": "Unknown Webhook"}, "switched off"),
        (502, None, "retried"),
    ],
)
def test_discords_replies(deliver, receiver, status, error, expected):
    receiver.answers = [(status, {}, json.dumps(error) if error else "<html>Bad gateway")]
    channel = deliver(receiver.url, "discord")
    assert fate(channel) == expected
    assert (error["message"] if error else "502") in channel.error


class RateLimitedDiscord(Receiver):
    def answer(self, post):
        in_seconds = post.path.startswith(("/api/v8/", "/api/v9/", "/api/v10/"))
        return 429, {"Retry-After": "7" if in_seconds else "7000"}


@pytest.mark.parametrize("api", ["api", "api/v6", "api/v10"])
def test_discords_rate_limit_lasts_seconds_whichever_version_the_url_names(deliver, api):
    with RateLimitedDiscord() as discord:
        assert pause(deliver(f"{discord.url}/{api}/webhooks/1/x", "discord")) == 7


def test_a_receiver_that_drips_its_headers_is_hung_up_on(deliver, receiver, monkeypatch):
    monkeypatch.setattr(http, "TIMEOUT_SECONDS", 0.5)
    receiver.drips = True
    channel = deliver(receiver.url)
    assert (fate(channel), channel.error) == ("retried", senders.TOO_SLOW)
    assert receiver.hung_up.wait(10)


def test_no_attempt_outlasts_its_limit_even_through_apprise(deliver, receiver, monkeypatch):
    monkeypatch.setattr(senders, "ATTEMPT_SECONDS", 0.5)
    receiver.drips = True
    channel = deliver(f"json://127.0.0.1:{receiver.server_port}/")
    assert (fate(channel), channel.error) == ("retried", senders.TOO_SLOW)


@pytest.mark.parametrize(
    ("command", "answer", "expected"),
    [
        ("RCPT", "550 5.1.1 Recipient address rejected: User unknown", "switched off"),
        ("RCPT", "556 5.1.10 Recipient address has null MX", "switched off"),
        ("RCPT", "550 No such user", "switched off"),
        ("RCPT", "553 5.7.1 Sender address rejected: not logged in", "retried"),
        ("RCPT", "550 5.1.0 Sender address rejected: User unknown", "retried"),
        ("RCPT", "553 5.1.8 Sender address rejected: Domain not found", "retried"),
        ("RCPT", "554 5.7.1 Relay access denied", "retried"),
        ("RCPT", "550 Sender verify failed", "retried"),
        ("RCPT", "552 5.2.2 Mailbox full", "retried"),
        ("RCPT", "450 4.1.1 User unknown, for now", "retried"),
        ("MAIL", "530 5.7.0 Authentication required", "retried"),
        ("DATA", "451 4.3.0 Try again", "retried"),
        ("DATA", "554 5.7.1 Looks like spam", "given up"),
    ],
)
def test_a_mail_servers_replies(deliver, mail_server, command, answer, expected):
    mail_server.answers[command] = answer
    channel = deliver(ADDRESS)
    assert fate(channel) == expected and answer[:3] in channel.error


def test_days_of_our_own_mail_fault_switch_nobody_off(deliver, mail_server, story):
    mail_server.answers["RCPT"] = "553 5.7.1 Sender address rejected"
    channel = deliver(ADDRESS)
    for _ in range(12):
        story.clock.shift(timedelta(hours=2.1))
        delivery.drain(channel.pk)
    channel.refresh_from_db()
    assert fate(channel) == "given up" and "STACKVIZ_EMAIL_FROM" in channel.error


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    """A server's TLS context, from an authority that the client trusts."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context


@pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")
@pytest.mark.parametrize(
    ("fault", "error"),
    [(None, ""), ("password", "password"), ("certificate", "certificate"), ("plain", "STARTTLS")],
)
def test_starttls(deliver, start_mail_server, certificate, settings, monkeypatch, fault, error):
    passwords = []

    def sign_in(server, session, envelope, mechanism, credentials):
        passwords.append(credentials.password)
        return AuthResult(success=fault != "password", handled=False)

    tls = {"tls_context": certificate, "require_starttls": True, "auth_required": True}
    server = start_mail_server(authenticator=sign_in, **({} if fault == "plain" else tls))
    settings.EMAIL_USE_TLS = True
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "stackviz", "invented"
    if fault == "certificate":
        monkeypatch.delenv("SSL_CERT_FILE")
    channel = deliver(ADDRESS)
    assert (fate(channel), len(server.mails)) == (("retried", 0) if fault else ("sent", 1))
    assert error in channel.error
    assert set(passwords) == (set() if fault in ("certificate", "plain") else {b"invented"})


def test_mail_over_tls_from_the_start(deliver, start_mail_server, certificate, settings):
    server = start_mail_server(ssl_context=certificate)
    settings.EMAIL_USE_SSL = True
    assert (fate(deliver(ADDRESS)), len(server.mails)) == ("sent", 1)
