from datetime import UTC, datetime
from urllib.parse import urlencode

import pytest

from stackviz.sync.changes import polling
from stackviz.sync.models import PullSync
from stackviz.sync.webhook import MAX_BYTES
from tests.fake_github import check
from tests.fake_github.webhooks import SECRET, delivery, signed
from tests.sync.helpers import pull, stored, sweep_after, sync


@pytest.fixture
def post(client, settings):
    settings.GITHUB_WEBHOOK_SECRET = SECRET
    client.handler.enforce_csrf_checks = True

    def send(body, headers):
        kind = headers.pop("Content-Type", "application/json")
        return client.post("/webhooks/github", body, kind, headers=headers).status_code

    return send


@pytest.fixture
def synced(github, repo):
    repo.clock = datetime(2026, 1, 1, tzinfo=UTC)
    repo.open_stack([1, 2])
    sync()
    github.requests.clear()
    return repo


def test_signature(post, settings, db):
    body = b"Hello, World!"
    documented = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert post(body, {"X-Hub-Signature-256": documented}) == 400  # signed, but not JSON
    for wrong in ("", documented[:-1], "sha256=é"):
        assert post(body, {"X-Hub-Signature-256": wrong}) == 403
    settings.GITHUB_WEBHOOK_SECRET = ""
    assert post(b"{}", signed(b"{}", "ping")) == 403


def test_size_limit(post, synced):
    assert post(*delivery(synced, "push", padding="x" * 3_000_000)) == 202
    assert post(b" " * (MAX_BYTES + 1), {}) == 413


@pytest.mark.parametrize("body", [b"[]", b'{"repository": 5}', b"\xff", b'{"a":' + b"[" * 100_000])
def test_malformed_payloads(post, db, body):
    assert post(body, signed(body, "push")) == 400


def test_other_repositories_and_repeats_are_ignored(post, github, synced):
    assert post(*delivery(github.repo("example/other"), "push")) == 200
    body, headers = delivery(synced, "pull_request", pull_request={"number": 1})
    assert [post(body, dict(headers)) for _ in range(2)] == [202, 200]


def test_form_encoding(post, synced):
    payload, _ = delivery(synced, "pull_request", pull_request={"number": 9})
    body = urlencode({"payload": payload}).encode()
    kind = {"Content-Type": "application/x-www-form-urlencoded"}
    assert post(body, signed(body, "pull_request") | kind) == 202
    assert PullSync.objects.get(number=9).details_at


@pytest.mark.parametrize(
    ("event", "payload"),
    [
        ("pull_request_review", {"pull_request": {"number": 2}}),
        ("issue_comment", {"issue": {"number": 2, "pull_request": {}}}),
        ("push", {"ref": "refs/heads/gh/ann/2/orig"}),
        ("push", {"ref": "refs/heads/main"}),
    ],
)
def test_an_event_leads_to_a_refetch(post, github, synced, event, payload):
    synced.edit(2, title="new")
    assert post(*delivery(synced, event, **payload)) == 202
    assert github.requests == []
    sweep_after(4)
    assert pull(2).answer.title == "new"


def test_a_storm_of_check_events_costs_two_requests(post, github, synced):
    for number in (1, 2):
        synced.set_checks(number, [check("pull / test", None)])
        sha = synced.pulls[number]["headRefOid"]
        for _ in range(15):
            post(*delivery(synced, "check_run", check_run={"head_sha": sha}))
            post(*delivery(synced, "status", sha=sha))
    sweep_after(4)
    assert github.operations == ["Summary", "Runs"]
    assert [pull(number).answer.ci.state for number in (1, 2)] == ["pending", "pending"]


def test_a_rerun_that_fails_anew_is_read_though_the_counts_stand(post, synced):
    event = {"head_sha": synced.pulls[1]["headRefOid"], "conclusion": "failure"}
    for seconds in (4, 8):
        attempt = check("pull / test", "FAILURE")
        synced.set_checks(1, [attempt])
        post(*delivery(synced, "check_run", check_run=event))
        sweep_after(seconds)
        assert [failure.id for failure in pull(1).answer.ci.failures] == [attempt["databaseId"]]


@pytest.mark.parametrize("event", ["check_run", "push"])
def test_a_webhook_that_comes_during_a_poll_is_not_lost(post, synced, monkeypatch, event):
    synced.set_checks(1, [check("pull / test", "FAILURE")])
    sweep_after(60)
    attempt, fetch = check("pull / test", "FAILURE"), polling.fetch_poll

    def fetch_then_change(*args, **options):
        found = fetch(*args, **options)
        monkeypatch.setattr(polling, "fetch_poll", fetch)
        synced.set_checks(1, [attempt])
        synced.commit("Another change")
        run = {"head_sha": synced.pulls[1]["headRefOid"], "conclusion": "failure"}
        payload = {"check_run": run} if event == "check_run" else {"ref": "refs/heads/main"}
        post(*delivery(synced, event, **payload))
        return found

    monkeypatch.setattr(polling, "fetch_poll", fetch_then_change)
    sweep_after(60)
    sweep_after(4)
    if event == "push":
        assert stored().sync.trunk_tip == synced.refs["main"]
    else:
        assert [failure.id for failure in pull(1).answer.ci.failures] == [attempt["databaseId"]]
