"""What each kind of channel receives. The chat services are played by a loopback receiver."""

import hmac
import logging
import re

from stackviz.notify import delivery
from tests.factories import REPO

PINGS = re.compile(r"<[!@]|@everyone")


def test_a_webhook_is_signed_json_with_the_stack(deliver, receiver):
    channel = deliver(receiver.url)
    [post] = receiver.posts
    signature = hmac.new(channel.secret.encode(), post.body, "sha256").hexdigest()
    assert post.headers["X-Stackviz-Signature-256"] == f"sha256={signature}"
    assert post.headers["Content-Type"] == "application/json"
    assert post.headers["X-Stackviz-Delivery"] == post.json["id"]
    stack = post.json["stack"]
    assert (post.json["event"], stack["repo"], stack["verdict"]) == ("blocked", REPO, "blocked")
    assert post.json["text"].endswith(f"/{REPO}/pull/1")
    assert not PINGS.search(post.json["text"])


def test_slack_gets_escaped_text(deliver, receiver):
    deliver(receiver.url, "slack")
    [post] = receiver.posts
    heading, body = (block["text"] for block in post.json["blocks"])
    assert re.fullmatch(rf"\*<http://[^<>|]+/{REPO}/pull/1\|[^<>]+>\*", heading["text"])
    assert body["type"] == "plain_text"
    assert "&lt;b&gt;" in post.json["text"]
    assert not PINGS.search(post.body.decode())


def test_discord_gets_no_mentions_and_no_markup(deliver, receiver):
    deliver(f"{receiver.url}/hook?thread_id=5", "discord")
    [post] = receiver.posts
    assert post.path == "/hook?thread_id=5&wait=true"
    assert post.json["allowed_mentions"] == {"parse": []}
    assert r"\[x\](http://a)" in post.json["content"]
    assert not PINGS.search(post.json["content"])


def test_the_longest_title_fits_discord(deliver, receiver):
    deliver(receiver.url, "discord", title="_" * 5000)
    [content] = receiver.values("content")
    assert len(content) <= 2000 and content.endswith("/pull/1>")


def test_apprise_defuses_mentions_and_follows_no_redirect(deliver, receiver, caplog):
    caplog.set_level(logging.DEBUG)
    receiver.answers = [(307, {"Location": f"{receiver.url}/elsewhere"})]
    channel = deliver(f"json://127.0.0.1:{receiver.server_port}/secret-path?redirect=yes")
    [post] = receiver.posts
    assert "#1 fails CI" in post.json["message"]
    assert not PINGS.search(post.json["title"] + post.json["message"])
    assert channel.error == "Apprise could not deliver to JSON."
    assert "secret-path" not in caplog.text
    assert delivery.send_test(channel) is None


def test_a_channels_url_stays_out_of_logs_and_errors(deliver, receiver, caplog):
    caplog.set_level(logging.DEBUG)
    receiver.answers = [(500, {})]
    channel = deliver(f"http://user:hunter2@127.0.0.1:{receiver.server_port}/secret-path")
    assert "500" in caplog.text
    assert not re.search("secret-path|hunter2", f"{caplog.text} {channel} {channel.error}")


def test_an_email_has_text_html_and_a_working_unsubscribe_link(deliver, mail_server, client):
    channel = deliver("ann@example.com")
    [mail] = mail_server.mails
    assert mail["Subject"].startswith(f"[{REPO}] Blocked: <!channel>") and not mail["Bcc"]
    plain, html = (mail.get_body([kind]).get_content() for kind in ("plain", "html"))
    assert "<b>" in plain and "<b>" not in html and "\x1b" not in plain
    link = mail["List-Unsubscribe"].strip(" <>")
    assert link in plain and link in html

    for send, enabled in [(client.get, True), (client.post, False)]:
        assert send(link).status_code == 200
        channel.refresh_from_db()
        assert channel.enabled == enabled
    assert client.post(link[:-1]).status_code == client.post("/-/unsubscribe").status_code == 404
