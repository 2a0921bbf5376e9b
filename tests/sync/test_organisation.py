"""Many repositories: quiet ones share a poll, and none holds up another."""

import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from stackviz.sync import budget, leases
from stackviz.sync.budget import SharedBudget
from stackviz.sync.running.step import lease_name
from tests.fake_github import FakeGitHub, Reply, check
from tests.processes import Installation, wait_for
from tests.sync.helpers import pull, stored, sweep_after, sync

NAMES = [f"example/repo{index}" for index in range(5)]


@pytest.fixture
def quiet(github, db):
    for name in NAMES:
        repo = github.repo(name)
        repo.clock = timezone.now() - timedelta(days=9)
        repo.open_stack([1], checks=lambda: [check("pull / test", "FAILURE")])
    sync(*NAMES)
    sweep_after(60)
    github.requests.clear()
    return github.repo(NAMES[2])


def test_quiet_repositories_share_one_point_and_stay_current(github, quiet):
    before = stored(quiet.name).synced_at, pull(1, quiet.name).stack.synced_at
    for _ in range(7):
        sweep_after(60, focus=True)
    assert (github.operations, github.points) == (["Quiet"] * 7, 7)
    assert stored(quiet.name).synced_at > before[0]
    assert pull(1, quiet.name).stack.synced_at > before[1]


def test_any_change_wakes_its_repository(github, quiet):
    name = quiet.name
    changes = [
        (lambda: quiet.set_checks(1, [check("pull / t")]), lambda: pull(1, name).answer.ci.passed),
        (lambda: quiet.edit(1, title="new"), lambda: pull(1, name).answer.title == "new"),
        (lambda: setattr(quiet, "private", True), lambda: stored(name).private),
        (lambda: quiet.land(1), lambda: pull(1, name).state == "landed"),
    ]
    for change, is_shown in changes:
        sweep_after(3600)
        sweep_after(60)
        assert stored(name).sync.signature
        change()
        sweep_after(60)
        assert is_shown()


def test_a_change_costs_the_other_repositories_nothing(github, quiet):
    quiet.open(2)
    sweep_after(60)
    assert pull(2, quiet.name).state == "open"
    assert all(b"repo2" in request.body for request in github.requests)


def test_a_repository_that_spoils_the_shared_poll_gets_the_error_alone(github, quiet):
    answer = github.answer
    github.answer = lambda r: Reply(status=502) if b"repo0" in r.body else answer(r)
    quiet.edit(1, title="new")
    sweep_after(60)
    assert [bool(stored(name).sync_error) for name in NAMES] == [True] + [False] * 4
    assert pull(1, quiet.name).answer.title == "new"


def test_logs_are_not_in_the_way(quiet):
    quiet.edit(1, title="new")
    with leases.hold(lease_name(stored(quiet.name).pk, downloads=True)):
        sweep_after(60)
    assert pull(1, quiet.name).answer.title == "new"


def test_parallel_requests_run_up_a_debt_and_serial_ones_do_not(db, time_machine, monkeypatch):
    time_machine.move_to(timezone.now(), tick=False)
    monkeypatch.setattr(budget.time, "sleep", (waits := []).append)

    def five_seconds(requests):
        budgets = [SharedBudget() for _ in range(requests)]
        for each in budgets:
            each.before_request("token", "graphql")
        time_machine.shift(5)
        for each in budgets:
            each.after_request("graphql", None, 5)

    for _ in range(30):
        five_seconds(1)
    assert waits == []
    for _ in range(4):
        five_seconds(4)
    assert waits


def test_a_hanging_repository_delays_no_other(tmp_path):
    with FakeGitHub() as github, Installation(tmp_path) as app:
        for name in ("example/slow", "example/fine"):
            github.repo(name).open(1)
        app.use_github(github.url)
        app.run("sync", "example/slow", "example/fine")
        hanging, released, answer = threading.Event(), threading.Event(), github.answer

        def hang_for_one(request):
            if b'"name":"slow"' in request.body.replace(b" ", b""):
                hanging.set()
                released.wait(60)
            return answer(request)

        github.answer = hang_for_one
        web = app.client(app.serve(STACKVIZ_POLL_SECONDS="1"))
        assert hanging.wait(60)
        github.repo("example/fine").edit(1, title="new")
        wait_for(lambda: web.get("/api/v1/repos/example/fine/pulls/1").json()["title"] == "new")
        released.set()
