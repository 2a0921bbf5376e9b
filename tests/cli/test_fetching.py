"""The reading commands on an empty home, and `wait`, against the fake GitHub."""

from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from stackviz.cli import waiting
from stackviz.stacks.models import Repository
from stackviz.sync.models import Focus
from stackviz.sync.running import one_stack
from tests.cli.running import finish, run, run_json
from tests.factories import REPO
from tests.fake_github import Reply, check

URL = f"https://github.com/{REPO}/pull/2"


@pytest.fixture
def repo(github, db, clone):
    """The approved and passing stack 1, 2, which is checked out, and others."""
    repo = github.repo(REPO)
    for numbers in ([1, 2], [11, 12], [21]):
        repo.open_stack(numbers)
    for number in (1, 2):
        repo.review(number, "rev")
        clone.submitted(number)
    return repo


@pytest.fixture
def meanwhile(monkeypatch):
    """What happens on GitHub during each of `wait`'s pauses."""
    events = []
    monkeypatch.setattr(waiting, "sleep", lambda seconds: events.pop(0)())
    yield events
    assert not events, "`wait` returned early"


def set_ci(repo, conclusion, *numbers):
    for number in numbers:
        repo.set_checks(number, [check("pull / test", conclusion)])


def test_here_fetches_its_stack_alone_and_then_uses_what_is_fresh(repo, github, time_machine):
    assert [member["number"] for member in run_json("here")["stack"]["pulls"]] == [1, 2]
    assert len(github.requests) <= 15
    stored = Repository.objects.get()
    assert not stored.followed and stored.pulls.count() == 2

    github.requests.clear()
    set_ci(repo, "FAILURE", 2)
    assert "READY" in run("here") and not github.requests
    time_machine.move_to(timezone.now() + timedelta(seconds=61))
    assert "BLOCKED" in run("here")
    assert "not followed, so stacks may be missing" in run("status")


def test_show_fetches_a_url_and_gives_old_data_with_its_age_when_github_is_down(
    repo, github, time_machine
):
    assert run("show", URL).startswith("#2 Change 2\n")
    time_machine.move_to(timezone.now() + timedelta(seconds=7300))
    github.faults.extend([Reply({}, 503)] * 20)
    status, text, remarks = finish("show", URL)
    assert status == 0 and "updated 2 h ago" in text and "This is the stored data" in remarks


def test_a_branch_is_looked_up_on_github(repo, clone):
    clone.git("switch", "--create", "idea", "origin/main")
    repo.open(30, headRefName="idea", headRefOid=clone.commit("Idea"))
    clone.pushed("idea")
    assert [commit["pull"] for commit in run_json("here")["commits"]] == [30]


def test_a_missing_token_or_pr_is_named(repo, clone, settings):
    with pytest.raises(CommandError, match="#999 of acme/widgets is not stored"):
        run("wait", "999")
    settings.GITHUB_TOKEN = ""
    with pytest.raises(CommandError, match="token"):
        run("here")
    clone.git("switch", "--create", "unpushed", "origin/main")
    clone.commit("Idea")
    assert run("here").startswith("Nothing is submitted")


def test_wait_follows_running_jobs_to_a_failure(repo, meanwhile):
    set_ci(repo, None, 1, 2)
    meanwhile += [lambda: None, lambda: set_ci(repo, "FAILURE", 1, 2)]
    status, text, remarks = finish("wait")
    assert status == 3 and text.startswith("BLOCKED")
    assert remarks.count("still running") == 1


def test_wait_does_not_trust_what_was_stored_before_it_began(repo, meanwhile):
    assert run_json("here")["stack"]["verdict"] == "ready"
    repo.push(1, [check("pull / test", "FAILURE")])
    assert finish("wait")[0] == finish("wait", URL)[0] == 3


@pytest.mark.parametrize("target", [[], [URL]])
def test_wait_sits_out_githubs_delay_after_a_push(repo, clone, meanwhile, target):
    old = clone.git("rev-parse", "HEAD")
    repo.edit(2, headRefOid=old)
    set_ci(repo, "FAILURE", 2)
    clone.pushed("gh/ann/2/head")
    new = clone.amend()
    clone.pushed("gh/ann/2/head")

    meanwhile.append(lambda: repo.edit(2, headRefOid=new, statusCheckRollup=[check("pull / test")]))
    status, _, remarks = finish("wait", *target)
    assert status == 0 and "show the push to #2" in remarks


def test_wait_leaves_the_reading_to_a_worker_that_keeps_up(repo, github, meanwhile):
    def the_worker_reads():
        assert Focus.objects.exists()
        set_ci(repo, "SUCCESS", 1)
        one_stack.fetch(REPO, [1])
        github.requests.clear()

    set_ci(repo, None, 1)
    meanwhile.append(the_worker_reads)
    assert finish("wait")[0] == 0 and not github.requests


def test_until_ci_goes_on_while_the_bottom_could_land(repo, meanwhile):
    set_ci(repo, None, 2)
    assert finish("wait")[0] == 0
    meanwhile.append(lambda: set_ci(repo, "FAILURE", 2))
    assert finish("wait", "--until", "ci")[0] == 3


def test_until_landed_outlasts_an_outage(repo, github, meanwhile):
    def land():
        github.faults.clear()
        repo.land(1)
        repo.land(2)

    meanwhile += [lambda: github.faults.extend([Reply({}, 503)] * 50), land]
    status, text, _ = finish("wait", "--until", "landed", "--json")
    assert status == 0 and '"verdict": "landed"' in text


def test_a_timeout_and_a_closed_stack_have_their_own_statuses(repo):
    set_ci(repo, None, 1, 2)
    status, text, remarks = finish("wait", "--timeout", "0", "--json")
    assert status == 4 and '"verdict": "waiting"' in text and "Timed out" in remarks
    repo.close(21)
    assert finish("wait", "21")[0] == 3


@pytest.mark.parametrize("seconds", ["-1", "nan", "soon"])
def test_a_bad_timeout_is_refused(seconds):
    with pytest.raises(CommandError, match="invalid seconds") as refusal:
        run("wait", f"--timeout={seconds}")
    assert refusal.value.returncode == 2
