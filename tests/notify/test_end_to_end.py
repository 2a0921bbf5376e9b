"""Real processes between the fake GitHub and loopback receivers."""

import signal

import pytest

from tests.factories import REPO
from tests.fake_github import FakeGitHub, check
from tests.notify.story import CONV
from tests.processes import wait_for

FIVE = [1, 2, 3, 4, 5]
BROKEN = FIVE[1:]


@pytest.fixture
def github(installation, receiver):
    """A five-PR stack that has had its first sync, and a webhook that wants everything."""
    with FakeGitHub() as fake:
        fake.repo(REPO).open_stack(FIVE)
        installation.use_github(fake.url)
        installation.env.update(STACKVIZ_NOTIFY_DELAY_SECONDS="0", STACKVIZ_POLL_SECONDS="0.5")
        installation.run("subscribe", "--to", receiver.url)
        installation.run("sync", REPO)
        yield fake


def push(github, conclusion):
    repo = github.repo(REPO)
    with github.lock:
        for number in BROKEN:
            run = check("pull / test", conclusion)
            repo.annotations[run["databaseId"]] = [CONV]
            head = repo.push(number, [run])
    return head


def test_each_channel_gets_one_message_for_each_real_change(
    installation, github, receiver, mail_server
):
    installation.env["STACKVIZ_EMAIL_URL"] = f"smtp://127.0.0.1:{mail_server.port}"
    installation.run("subscribe", "--to", "ann@example.com")
    browser = installation.client(installation.serve())
    repo, expected = github.repo(REPO), []

    def hear(event):
        expected.append(event)
        wait_for(lambda: min(len(receiver.posts), len(mail_server.mails)) >= len(expected), event)
        assert receiver.values("event") == expected
        assert [mail["X-Stackviz-Event"] for mail in mail_server.mails] == expected

    def top_is_explained(head):
        ci = browser.get(f"/api/v1/repos/{REPO}/pulls/5").json()["ci"]
        return ci["sha"] == head and any(failure["excerpt"] for failure in ci["failures"])

    push(github, "FAILURE")
    hear("blocked")
    assert "3 PRs above #2 wait" in receiver.posts[0].json["text"]

    head = push(github, "FAILURE")
    wait_for(lambda: top_is_explained(head), "the second failure")

    with github.lock:
        push(github, "SUCCESS")
        for number in FIVE:
            repo.review(number, "rev")
    hear("ready")

    with github.lock:
        lands = {number: repo.land(number) for number in FIVE}
    hear("landed")

    with github.lock:
        for number in reversed(BROKEN):
            repo.revert(number, lands[number])
    hear("reverted")

    installation.run("sync")
    assert receiver.values("event") == expected and len(mail_server.mails) == 4
    assert len(set(receiver.values("id"))) == 4
    assert "<title>(4) Inbox" in browser.get("/-/inbox").text


def test_sync_delivers_before_it_exits_and_a_later_one_retries(installation, github, receiver):
    receiver.answers = [(503, {})]
    push(github, "FAILURE")
    installation.run("sync")
    assert receiver.values("event") == ["blocked"]
    assert CONV in receiver.posts[0].json["text"]
    wait_for(lambda: installation.run("sync") and len(receiver.posts) == 2, "the retry")
    assert receiver.posts[0].body == receiver.posts[1].body


def test_a_worker_killed_in_mid_send_loses_nothing(installation, github, receiver):
    receiver.gate.clear()
    push(github, "FAILURE")
    installation.start("beat")
    worker = installation.start("worker")
    wait_for(lambda: receiver.posts, "the first attempt")
    worker.stop(signal.SIGKILL)
    receiver.gate.set()

    for _ in range(2):
        installation.start("worker")
    wait_for(lambda: len(receiver.posts) >= 2, "the repeat")
    push(github, "SUCCESS")
    wait_for(lambda: "unblocked" in receiver.values("event"), "the next message")
    first, repeat, _ = receiver.posts
    assert first.body == repeat.body
