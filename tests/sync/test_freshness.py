"""What is shown as current is current, whatever GitHub, the clock or our own code does."""

import time
from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError
from django.utils import timezone

from stackviz.accounts.models import Person
from stackviz.sources.github import client as github_client
from stackviz.sources.github import credentials
from stackviz.stacks import rebuild, store
from stackviz.stacks.models import Stack
from stackviz.sync import requests
from stackviz.sync.health import health
from tests.fake_github import Reply, check
from tests.sync.helpers import NAME, pull, stored, sweep, sweep_after, sync

LIMITED = Reply({"message": "secondary rate limit"}, 403, {"Retry-After": 3000})


@pytest.fixture
def two_stacks(github, repo):
    repo.clock = timezone.now() - timedelta(hours=3)
    repo.open_stack([1, 2])
    repo.open_stack([3])
    sync()
    github.requests.clear()
    return repo


def shown_age(client, number):
    return client.get(f"/api/v1/repos/{NAME}/stacks/{pull(number).stack_id}").json()["synced_at"]


@pytest.mark.parametrize("query", ["Core", "RunFields"])
def test_a_stack_that_cannot_be_read_keeps_its_age(client, github, two_stacks, query):
    before = shown_age(client, 1), shown_age(client, 3)
    github.refused[query] = "timeout"
    two_stacks.push(1, [check("pull / test", "FAILURE")])
    sweep_after(60)
    assert shown_age(client, 1) <= before[0]
    assert shown_age(client, 3) > before[1]
    assert "1 PR (#1) could not be read in full" in stored().sync_warning
    assert stored().data_as_of < stored().synced_at

    github.refused.clear()
    sweep_after(60)
    assert shown_age(client, 1) > before[0]
    assert (stored().sync_warning, stored().data_as_of) == ("", stored().synced_at)


def test_counted_failures_replace_a_green_list_when_their_names_cannot_be_read(github, two_stacks):
    github.refused["Runs"] = "timeout"
    two_stacks.set_checks(1, [check("pull / test", "FAILURE")])
    sweep_after(60)
    assert pull(1).answer.ci.state != "passing"


def test_a_query_that_fails_for_every_pull_is_given_up_quickly(github, repo):
    repo.load({"number": number} for number in range(1, 71))
    github.refused["Core"] = "timeout"
    with pytest.raises(CommandError, match="does not give the details"):
        sync()
    assert github.operations.count("Details") < 50


def test_a_hang_shows_before_the_client_gives_up(github, two_stacks, monkeypatch):
    monkeypatch.setattr(github_client, "HANG_SECONDS", 0)
    shown, send = [], github_client.Client.graphql_once

    def look_then_send(*args):
        shown.append(stored().sync_error)
        return send(*args)

    monkeypatch.setattr(github_client.Client, "graphql_once", look_then_send)
    github.faults.append("502")
    sweep_after(60)
    assert shown[0] == ""
    assert "not answering" in shown[1]
    assert stored().sync_error == ""


def test_a_rate_limit_shows_on_every_repository_and_ends_with_a_new_token(
    github, two_stacks, settings
):
    github.repo("example/other")
    sync("example/other")
    github.requests.clear()
    github.faults.append(LIMITED)
    for _ in range(3):
        sweep_after(60)
        assert all("rate limit" in stored(name).sync_error for name in (NAME, "example/other"))
    assert len(github.requests) == 1

    github.token = settings.GITHUB_TOKEN = "another"
    sweep_after(60)
    assert [stored(name).sync_error for name in (NAME, "example/other")] == ["", ""]
    assert health().paused_until is None


def test_a_rest_limit_stops_only_the_logs(github, two_stacks):
    spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3000}
    github.route("GET", "/repos/.*", lambda request: Reply({}, 403, spent))
    two_stacks.set_checks(1, [check("pull / test", "FAILURE")])
    sweep_after(60)
    two_stacks.edit(3, title="new")
    sweep_after(60)
    assert (pull(3).answer.title, stored().sync_error) == ("new", "")
    assert sum(not request.operation for request in github.requests) == 1


@pytest.mark.parametrize("seconds", [20, 300, 86400])
@pytest.mark.parametrize("run", [sync, sweep], ids=["sync", "worker"])
def test_the_clock_steps_back(github, repo, seconds, run):
    repo.open_stack([1, 2])
    sync()
    requests.request_pulls(stored(), [1, 2])
    repo.set_checks(1, [check("pull / test", "FAILURE")])
    github.requests.clear()
    with time_machine.travel(timezone.now() - timedelta(seconds=seconds)) as clock:
        run()
        clock.shift(5)
        run()
    assert pull(1).answer.ci.state == "failing"
    assert github.points < 40


def test_the_clock_steps_back_in_the_middle_of_a_sync(github, two_stacks):
    two_stacks.edit(1, title="new")
    with time_machine.travel(timezone.now()) as clock:
        github.faults.extend([None, None, lambda: clock.shift(-300)])
        sync()
    assert pull(1).answer.title == "new"
    assert github.points < 40


def fail_for(monkeypatch, module, number):
    real = module.rebuild

    def judge(repository, numbers, **options):
        if number in (numbers := list(numbers)):
            raise ValueError("a bug in the rules")
        real(repository, numbers, **options)

    monkeypatch.setattr(module, "rebuild", judge)


def test_a_pull_that_cannot_be_judged_keeps_no_other_out(two_stacks, monkeypatch):
    fail_for(monkeypatch, store, 1)
    for number in (1, 3):
        two_stacks.edit(number, title="new")
    sweep_after(60)
    assert [pull(number).answer.title for number in (1, 3)] == ["Change 1", "new"]
    assert "#1" in stored().sync_warning


def test_a_due_stack_that_cannot_be_judged_is_put_off(two_stacks, monkeypatch):
    fail_for(monkeypatch, rebuild, 1)
    Stack.objects.update(look_again_at=timezone.now())
    assert [rebuild.rebuild_due(), rebuild.rebuild_due()] == [2, 0]
    assert pull(1).stack.look_again_at > timezone.now()


def test_pages_say_what_is_not_current(client, github, two_stacks):
    github.refused["Core"] = "timeout"
    two_stacks.edit(1, title="new")
    sweep_after(60)
    client.force_login(Person.local())
    for url in (stored().get_absolute_url(), "/-/status"):
        assert "(#1) could not be read in full" in client.get(url).text
    assert "Current" not in client.get("/-/status").text
    requests.unfollow(stored())
    assert "Not followed" in client.get(stored().get_absolute_url()).text


@pytest.mark.parametrize(("token", "cure"), [("old", "Set GH_TOKEN"), ("", "gh auth login")])
def test_the_advice_for_a_rejected_token_fits_its_source(repo, settings, monkeypatch, token, cure):
    settings.GITHUB_TOKEN, settings.GITHUB_TOKEN_VARIABLE = token, "GH_TOKEN"
    monkeypatch.setattr(credentials, "_gh_token", lambda: "old")
    with pytest.raises(CommandError, match=cure) as raised:
        sync()
    assert ("GH_TOKEN" in str(raised.value)) != ("gh auth" in str(raised.value))
