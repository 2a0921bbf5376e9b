"""Whatever goes wrong on the way, a sync ends where a clean one does."""

import random
import signal
import threading
from datetime import UTC, datetime

import httpx
import pytest

from stackviz.sources.github import client, remote
from stackviz.stacks.models import Repository
from tests.fake_github import FakeGitHub, Reply, check
from tests.fake_github.server import FAULTS
from tests.processes import Installation, wait_for
from tests.sync.helpers import NAME, picture, pull, sync


def populate(repo):
    repo.clock = datetime(2026, 1, 1, tzinfo=UTC)  # or the test's speed decides what is recent
    for first in range(1, 25, 4):
        repo.open_stack(list(range(first, first + 4)), author=f"dev{first}")
        repo.comment(first + 1, "bob", "Looks fine")
        repo.review(first + 1, "bob")
        failure = check("pull / test", "FAILURE")
        repo.annotations[failure["databaseId"]] = [f"FAILED test_{first}.py::test"]
        repo.set_checks(first + 2, [check("pull / build"), failure])
        oid = repo.land(first)
        if first % 8 == 1:
            repo.revert(first, oid)


def clean_picture(github):
    github.faults.clear()
    Repository.objects.all().delete()
    sync()
    return picture()


@pytest.mark.parametrize("seed", range(3))
def test_a_faulty_sync_equals_a_clean_one(github, repo, monkeypatch, seed):
    monkeypatch.setattr(client.time, "sleep", lambda seconds: None)
    monkeypatch.setattr(client.Allowance, "spent", False)
    populate(repo)
    changes = [
        lambda: repo.edit(3, title="Retitled"),
        lambda: repo.close(8),
        lambda: repo.open_stack([30, 31]),
        lambda: repo.edit(12, labels=[{"name": "new"}]),
    ]
    faults, rng = [*FAULTS * 2, *["partial"] * 6, *[None] * 30], random.Random(seed)
    rng.shuffle(faults)
    for change in changes:  # early, as no sync can know of one that follows its last poll
        faults.insert(rng.randrange(30), change)
    github.faults.extend(faults)
    while github.faults:
        sync()
    assert picture() == clean_picture(github)


def test_a_timeout_halves_the_batch(repo, monkeypatch):
    send, sizes = httpx.HTTPTransport.handle_request, []

    def time_out_once(transport, request):
        assert request.extensions["timeout"]["read"] == client.TIMEOUT_SECONDS
        if size := request.content.count(b"...Core"):
            sizes.append(size)
            if len(sizes) == 1:
                raise httpx.ReadTimeout("timed out")
        return send(transport, request)

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", time_out_once)
    repo.load({"number": number} for number in range(1, 5))
    sync()
    assert sizes == [4, 2, 2]


def test_a_slow_answer_halves_the_batch(github, repo, monkeypatch):
    monkeypatch.setattr(remote, "SLOW_SECONDS", -1)
    repo.load({"number": number} for number in range(1, 61))
    sync()
    sizes = [r.body.count(b"...Core") for r in github.requests if b"...Core" in r.body]
    assert sizes[1] == sizes[0] // 2


def test_batches_shrink_until_they_fit_and_grow_back(github, repo):
    repo.load({"number": number} for number in range(1, 61))
    github.fail_next("Details", "502", "502")
    sync()
    sizes = [r.body.count(b"...Core") for r in github.requests if b"...Core" in r.body]
    assert sizes[:6] == [40, 20, 10, 12, 14, 16]
    assert len(picture()) == 60


def test_a_learnt_batch_size_outlasts_the_process(github, repo):
    repo.load({"number": number} for number in range(1, 9))
    github.fail_next("Details", "502", "502")
    sync()
    github.requests.clear()
    sync()
    assert next(r.body.count(b"...Core") for r in github.requests if b"...Core" in r.body) < 8


def test_a_stray_401_is_tried_again(github, repo):
    repo.open(1)
    github.fail_next("Details", Reply({"message": "Bad credentials"}, 401))
    sync()
    assert pull(1).state == "open"


def test_closed_pulls_are_never_listed_by_state(github, repo):
    repo.open(1)
    repo.close(1)
    sync()
    assert pull(1).state == "closed"
    assert not any(b'"CLOSED"' in request.body for request in github.requests)


def test_partial_answers_erase_nothing(github, repo):
    populate(repo)
    sync()
    before = picture()
    for field in ("comments", "reviews", "author", "statusCheckRollup", "compare", "checkSuite"):
        github.broken_fields = {field}
        sync()
        assert pull(2).snapshot.comments[0].author == "bob"
        assert (pull(2).answer.approvers, pull(2).parent) == (["bob"], 1)
        github.broken_fields = set()
        sync()
        assert picture() == before, field


def test_a_null_with_an_error_that_has_no_path_is_not_a_missing_pull(github, repo):
    repo.open(1)
    hole = {"data": {"repository": {"a0": None}}, "errors": [{"message": "Lost a part."}]}
    github.fail_next("Details", Reply(hole))
    sync()
    assert github.operations[github.operations.index("/graphql") + 1] == "Details"
    assert pull(1).state == "open"


def test_kill_9_then_serve(tmp_path):
    """The next sync is not locked out, resumes, and a running server then keeps up by itself."""
    with FakeGitHub() as github, Installation(tmp_path) as app:
        repo = github.repo(NAME)
        populate(repo)
        github.viewer = "dev1"
        app.use_github(github.url)
        reached, killed = threading.Event(), threading.Event()

        def hang_after_the_owners_stack():
            if "List" in github.operations:
                reached.set()
                killed.wait(60)

        github.faults.extend([hang_after_the_owners_stack] * 50)
        first = app.start("sync", NAME)
        assert reached.wait(60), first.output
        first.stop(signal.SIGKILL)
        github.faults.clear()
        killed.set()
        github.requests.clear()
        assert app.run("sync").stdout == f"{NAME}: 21 open PRs in 6 stacks.\n"
        fetched = b"".join(r.body for r in github.requests if r.operation == "Details")
        assert b"(number: 4)" not in fetched
        web = app.client(app.serve(STACKVIZ_POLL_SECONDS="1"))
        app.run("sync")  # beside the server's worker

        def shown(number):
            return web.get(f"/api/v1/repos/{NAME}/pulls/{number}").json()

        assert [shown(n)["state"] for n in (1, 5)] == ["open", "landed"]
        assert shown(23)["ci"]["failures"][0]["excerpt"] == "test_21.py::test"
        repo.set_checks(23, [check("pull / test")])
        wait_for(lambda: shown(23)["ci"]["state"] == "passing")


def test_checks_that_stay_lost_to_an_error_without_a_path_are_unknown(github, repo):
    head = repo.open(1, statusCheckRollup=[check("ci / test")])["headRefOid"]
    part = {"headRefOid": head, "statusCheckRollup": None}
    hole = {"data": {"repository": {"a0": part}}, "errors": [{"message": "Lost a part."}]}
    github.faults.extend([lambda: b"query Runs" in github.requests[-1].body and Reply(hole)] * 99)
    sync()
    assert pull(1).answer.ci.state == "unknown"
    github.faults.clear()
    sync()
    assert pull(1).answer.ci.state == "passing"
