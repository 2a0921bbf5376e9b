"""The worker's sweeps: what they notice, what they cost, and how they meet trouble."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest
from django.db.models import Q

from stackviz.stacks import repositories
from stackviz.stacks.rebuild import rebuild_due
from stackviz.stacks.signals import stacks_changed
from stackviz.sync import leases, requests
from stackviz.sync.health import health
from stackviz.sync.models import Lease
from stackviz.sync.pulls import details
from stackviz.sync.running import clock, due, worker
from stackviz.sync.running.step import lease_name
from tests.fake_github import Reply, check
from tests.sync.helpers import NAME, pull, stored, sweep, sweep_after, sync


@pytest.fixture
def synced(github, repo):
    repo.clock = datetime(2026, 1, 1, tzinfo=UTC)
    repo.open_stack([1, 2])
    repo.comment(1, "pytorch-bot", "before")
    sync()
    github.requests.clear()
    return repo


def test_a_quiet_poll_costs_one_point(github, repo):
    repo.load({"number": number} for number in range(1, 151))  # all updated in the same second
    sync()
    github.requests.clear()
    sweep_after(30)
    assert github.operations == []
    sweep_after(31)
    assert (github.operations, github.points) == (["Poll"], 1)


def test_a_poll_notices_changes_checks_and_edited_comments(synced):
    synced.open(3)
    synced.set_checks(2, [check("pull / test", "FAILURE")])
    synced.edit_comment(synced.pulls[1]["comments"][0], "after")
    before = stored().synced_at
    sweep_after(60)
    assert pull(3).state == "open"
    assert pull(2).answer.ci.state == "failing"
    assert pull(1).snapshot.comments[0].body == "after"
    assert stored().synced_at > before


def test_a_conflict_shows_once_github_has_worked_it_out_also_after_a_push(synced):
    pull_request = synced.open(3)
    for _ in range(2):
        synced.push(3)
        pull_request["mergeable"] = "UNKNOWN"
        sweep_after(60)
        assert pull(3).snapshot.mergeable is None
        pull_request["mergeable"] = "CONFLICTING"
        sweep_after(60)
        assert pull(3).snapshot.mergeable == "CONFLICTING"


def test_a_poll_pages_down_to_its_watermark(synced):
    for number in range(3, 113):
        synced.open(number)
    sweep_after(60)
    assert stored().pulls.count() == 112


def test_a_second_change_within_the_same_second_is_not_missed(synced):
    synced.clock = None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("stackviz.sources.github.pulls._SAME_MOMENT", timedelta.max)
        synced.edit(1, title="one")
        sweep_after(60)
    synced.pulls[1]["title"] = "two"
    sweep_after(60)
    assert pull(1).answer.title == "two"


def test_hot_pulls_are_all_watched_and_cold_ones_by_the_scan(repo):
    repo.load({"number": n, "statusCheckRollup": [check("pull / t", None)]} for n in range(1, 71))
    repo.load([{"number": 99, "statusCheckRollup": [check("pull / t")]}])
    sync()
    for number in repo.pulls:
        repo.set_checks(number, [check("pull / t", "CANCELLED")])
    sweep_after(120)
    assert all(pull(n).answer.ci.state == "failing" for n in range(1, 71))
    repo.pulls[99]["state"] = "CLOSED"
    repo.load([{"number": 100, "updatedAt": "2020-01-01T00:00:00Z"}])  # which no poll can see
    sweep_after(3600)
    assert (pull(99).state, pull(100).state) == ("closed", "open")


def test_a_look_between_polls_leaves_hot_pulls_in_step_with_the_polls(github, repo):
    repo.clock = datetime.now(UTC) - timedelta(hours=1)
    for number in range(1, 151):
        repo.open(number, statusCheckRollup=[check("pull / t", None)])
    sync()
    sweep_after(60)
    sweep_after(30)
    requests.request_summaries(stored(), Q(number=1))
    sweep()
    for _ in range(3):
        sweep_after(30)
        github.requests.clear()
        sweep_after(30)
        assert "Summary" not in github.operations


def test_a_rerun_on_a_recent_failure_is_noticed_before_idle_pulls_have_their_turn(github, repo):
    repo.load({"number": number} for number in range(2, 200))
    repo.clock = datetime.now(UTC) - timedelta(hours=5)
    repo.open(1, statusCheckRollup=[check("pull / test", "FAILURE")])
    sync()
    sweep_after(60)
    repo.set_checks(1, [check("pull / test", None)])
    github.requests.clear()
    sweep_after(60)
    assert pull(1).answer.ci.state == "pending"
    assert github.operations[:2] == ["Poll", "Runs"]


def test_the_scan_finds_a_rerun_that_left_the_counts_alone(synced):
    for outcomes in (["FAILURE", "SUCCESS"], ["SUCCESS", "FAILURE"]):
        synced.set_checks(2, map(check, ["ci / a", "ci / b"], outcomes))
        sweep_after(3600)
    assert [failure.job for failure in pull(2).answer.ci.failures] == ["ci / b"]


def test_the_owners_stacks_come_first_with_progress(github, repo):
    repo.open_stack([1, 2, 3])
    repo.load({"number": n, "author": {"login": "bob"}} for n in range(4, 130))
    requests.follow(NAME)
    first_rebuilds = []

    def listen(rebuild, **kwargs):
        numbers = sorted(number for change in rebuild.changes for number in change.pulls)
        first_rebuilds.append((len(github.requests), numbers, stored().sync_progress))

    stacks_changed.connect(listen)
    sweep()
    stacks_changed.disconnect(listen)
    assert first_rebuilds[0][0] <= 10
    assert first_rebuilds[0][1] == [1, 2, 3]
    assert first_rebuilds[-1][2] == "Reading open PRs: 83 of 129"
    assert stored().sync_progress == ""


def test_news_during_a_backfill_is_not_silent(github, repo, settings, monkeypatch):
    repo.open_stack([1])
    repo.open(2)
    repo.close(2)
    settings.HISTORY_DAYS = 0
    repo.edit(1)
    sync()
    settings.HISTORY_DAYS = 30
    repo.land(1)
    heard = {}

    def listen(rebuild, **kwargs):
        heard.update({n: rebuild.quiet for change in rebuild.changes for n in change.pulls})

    stacks_changed.connect(listen)
    sweep_after(60)
    stacks_changed.disconnect(listen)
    assert heard == {1: False, 2: True}


def test_refresh_fetches_a_pull_at_once(synced):
    synced.load([{"number": 50, "state": "CLOSED", "updatedAt": "2020-01-01T00:00:00Z"}])
    requests.request_pulls(stored(), [50, 51, 0, 2**40])
    assert health().backlog == 2
    sweep()
    assert (pull(50).state, pull(51).snapshot.missing, health().backlog) == ("closed", True, 0)


def test_a_request_made_during_a_fetch_is_kept(github, synced, monkeypatch):
    def fetch_then_change(*args):
        found = fetch(*args)
        monkeypatch.setattr(details, "fetch_details", fetch)
        synced.pulls[1]["title"] = "late"
        requests.request_pulls(stored(), [1])
        return found

    fetch = details.fetch_details
    monkeypatch.setattr(details, "fetch_details", fetch_then_change)
    requests.request_pulls(stored(), [1])
    sweep()
    assert pull(1).answer.title == "late"


def test_a_revoked_token_shows_and_syncing_resumes(github, synced):
    token, github.token = github.token, "another"
    synced.edit(1, title="new")
    sweep_after(60)
    assert "rejected the token" in stored().sync_error
    assert not stored().private
    github.token = token
    sweep_after(60)
    assert (stored().sync_error, pull(1).answer.title) == ("", "new")


def test_a_long_rate_limit_pauses_all_work(github, synced):
    limited = Reply({"message": "secondary rate limit"}, 403, {"Retry-After": 300})
    github.route("POST", "/graphql", lambda request: limited)
    sweep_after(60)
    sweep_after(200)
    assert len(github.requests) == 1
    assert health().paused_until
    assert "rate limit" in stored().sync_error
    sweep_after(101)
    assert len(github.requests) == 2


def test_a_thousand_points_are_left_for_the_user(github, repo):
    repo.load({"number": number} for number in range(1, 101))
    github.points_left, github.reset_at = 1012, int(time.time()) + 1800
    requests.follow(NAME)
    sweep()
    assert 1000 <= github.points_left == health().points_left < 1012
    assert "left for your own tools" in stored().sync_error


def test_repositories_take_turns_and_a_mistyped_one_is_let_go(github, repo, monkeypatch):
    monkeypatch.setattr(worker, "TASK_SECONDS", 0)
    repo.load({"number": number, "author": {"login": "bob"}} for number in range(1, 201))
    github.repo("example/small").open(1, author={"login": "bob"})
    for name in (NAME, "example/typo", "example/small"):
        requests.follow(name)
    sweep()
    details = [r.body for r in github.requests if r.operation == "Details"]
    assert [b"small" in body for body in details].index(True) <= 2 < len(details) - 1
    assert not stored("example/typo").followed
    assert "Check the name" in stored("example/typo").sync_error


def test_a_repository_is_left_to_the_holder_of_its_lease_until_that_expires(github, repo):
    repository = requests.follow(NAME)
    with leases.hold(lease_name(repository.pk)):
        sweep()
        assert github.requests == []
        clock.move_back(Lease.objects.all(), timedelta(seconds=leases.SECONDS))
        sweep()
    assert stored().synced_at


def test_nothing_is_news_until_a_workers_first_sync_has_read_its_logs(repo):
    for number in (1, 2, 3):
        failure = check("pull / test", "FAILURE")
        repo.annotations[failure["databaseId"]] = ["FAILED test_a.py::test_b - KeyError: 'k'"]
        repo.open(number, author={"login": f"dev{number}"}, statusCheckRollup=[failure])
    repository, quiet = requests.follow(NAME), []

    def listen(rebuild, **kwargs):
        quiet.append(rebuild.quiet)

    def judge_all_again():
        incident = {"title": f"Outage {len(quiet)}", "blocking": True}
        repositories.update(stored(), incidents_json=json.dumps([incident]), merge_bot=True)
        rebuild_due()

    stacks_changed.connect(listen)
    while due.repositories():
        worker.sync_repository(repository.pk)
    judge_all_again()
    assert (stored().sync.loaded, pull(1).answer.ci.failures[0].excerpt) == (True, None)
    sweep()
    judge_all_again()
    sweep_after(60)
    assert (set(quiet), stored().in_first_sync) == ({True}, False)
    judge_all_again()
    stacks_changed.disconnect(listen)
    assert quiet[-1] is False
