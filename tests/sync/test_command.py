"""`stackviz sync`: after one pass the database equals GitHub."""

from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import CommandError

from stackviz.sources.demo.text import Fail, drci_comment
from stackviz.stacks.models import Repository, TrunkCommit
from stackviz.stacks.signals import stacks_changed
from stackviz.sync import requests
from stackviz.sync.repository import preflight
from stackviz.sync.running import foreground
from tests.fake_github import check, status
from tests.sync.helpers import NAME, pull, stored, sync


@pytest.fixture
def news():
    """The numbers of the PRs in each rebuild that was not silent."""
    heard = []

    def listen(rebuild, **kwargs):
        if not rebuild.quiet:
            heard.extend(number for change in rebuild.changes for number in change.pulls)

    stacks_changed.connect(listen)
    yield heard
    stacks_changed.disconnect(listen)


def test_first_pass_is_silent_and_a_second_changes_nothing(repo, news):
    repo.open_stack([1, 2, 3])
    repo.land(1)
    repo.set_checks(3, [])
    repo.set_checks(2, [check("pull / test", "FAILURE"), status("ci/external")])
    assert sync(f"https://github.com/{NAME.upper()}") == f"{NAME}: 2 open PRs in 1 stack.\n"
    assert [(pull(n).state, pull(n).parent) for n in (1, 2, 3)] == [
        ("landed", None),
        ("open", None),
        ("open", 2),
    ]
    assert pull(2).stack.verdict == "blocked"
    first = stored()
    assert (first.private, first.sync_error, first.sync_progress) == (False, "", "")
    assert first.synced_at
    assert requests.token_owner() == "ann"
    sync()
    assert stored().version == first.version
    assert news == []


def test_changes_that_leave_updated_at_alone(repo, news):
    repo.clock = datetime(2026, 1, 1, tzinfo=UTC)
    repo.open_stack([1, 2])
    repo.set_checks(1, [check("pull / a", "FAILURE"), check("pull / b")])
    comments = [repo.comment(1, "bob", "first") for _ in range(12)]
    sync()
    repo.set_checks(1, [check("pull / a"), check("pull / b", "FAILURE")])
    repo.edit_comment(comments[-1], "edited")
    message = repo.commits[repo.refs["gh/ann/2/orig"]]["message"]
    repo.commit(message, branch="gh/ann/2/orig", parent=repo.refs["main"])
    sync()
    assert [failure.job for failure in pull(1).answer.ci.failures] == ["pull / b"]
    assert pull(1).snapshot.comments[-1].body == "edited"
    assert pull(2).parent is None
    assert 1 in news


def test_a_pass_over_many_pulls_reads_in_full_only_some_and_still_sees_checks(
    github, repo, monkeypatch
):
    monkeypatch.setattr(foreground, "READ_AGAIN", 5)
    repo.clock = datetime(2026, 1, 1, tzinfo=UTC)
    for number in range(1, 171):
        repo.open_stack([number])
    sync()
    first = len(github.requests)
    repo.set_checks(90, [check("pull / test", "FAILURE")])
    sync()
    assert pull(90).answer.ci.state == "failing"
    assert len(github.requests) - first < first / 2


def test_everything_is_paged_to_its_end(repo):
    for number in range(1, 121):
        repo.open(number)
    for index in range(205):
        repo.comment(1, "bob", f"comment {index}")
        repo.review(1, f"reviewer{index}", "COMMENTED")
    repo.edit(1, labels=[{"name": f"label {index}"} for index in range(101)])
    repo.set_checks(1, [*(check(f"pull / {n}") for n in range(230)), check("pull / z", "FAILURE")])
    sync()
    snapshot = pull(1).snapshot
    assert (len(snapshot.comments), len(snapshot.reviews), len(snapshot.labels)) == (205, 205, 101)
    assert (snapshot.checks.passed_count, snapshot.checks.failed[0].name) == (230, "pull / z")
    assert stored().pulls.filter(state="open").count() == 120


def test_deep_stack_and_release_branch(repo):
    repo.open_stack(list(range(1, 106)))
    repo.refs["release/2.0"] = repo.commit("Bump the version", "release/2.0", repo.refs["main"])
    picked = repo.commit(f"Pick\n\nPull Request resolved: {repo.pull_url(1)}", "release/2.0")
    repo.open_stack([200])
    repo.commits[repo.refs["gh/ann/200/orig"]]["parents"] = [picked]
    sync()
    assert len(pull(105).snapshot.ancestry.commits) == 105
    assert pull(105).snapshot.ancestry.base_sha == repo.refs["main"]
    assert (pull(200).parent, pull(200).snapshot.ancestry.trunk) == (None, "release/2.0")


def test_superseded_workflow_runs_are_dropped(repo):
    old = [
        check("pull / ${{ matrix.job }}", "CANCELLED", run=1),
        check("pull / gate", "FAILURE", run=1),
    ]
    skipping = [check("pull / test", "SKIPPED", run=3)]
    repo.open(1, statusCheckRollup=[*old, check("pull / test", run=2), *skipping])
    sync()
    assert (pull(1).answer.ci.state, pull(1).snapshot.checks.passed) == ("passing", ["pull / test"])


@pytest.mark.parametrize(
    ("on_pull_request", "state"),
    [("FAILURE", "failing"), (None, "pending"), ("CANCELLED", "passing")],
)
def test_a_pass_on_push_does_not_hide_the_pull_requests_run(repo, on_pull_request, state):
    runs = [check("CI / test", on_pull_request), check("CI / test", run=2, event="push")]
    repo.open(1, statusCheckRollup=runs)
    sync()
    assert pull(1).answer.ci.state == state


@pytest.mark.parametrize(
    ("conclusion", "later", "categories"),
    [
        ("STARTUP_FAILURE", [], ["new"]),
        ("ACTION_REQUIRED", [], ["awaiting_approval"]),
        ("STARTUP_FAILURE", [check("CI / test", run=3)], []),
    ],
)
def test_a_workflow_that_never_started_is_a_failure(repo, conclusion, later, categories):
    held = check("CI / test", conclusion, run=2, unstarted=True)
    repo.open(1, statusCheckRollup=[check("Lint / ruff"), held, *later])
    sync()
    assert [failure.category for failure in pull(1).answer.ci.failures] == categories


def test_what_a_first_sync_missed_is_no_news_later(github, repo, news):
    repo.clock = datetime(2026, 1, 1, tzinfo=UTC)
    repo.open(1, statusCheckRollup=[check("CI / test", "FAILURE")])
    github.broken_fields = {"statusCheckRollup"}
    sync()
    github.broken_fields = set()
    sync()
    assert (pull(1).stack.verdict, news) == ("blocked", [])


def test_checks_are_listed_only_where_names_matter(repo):
    repo.open_stack([1, 2, 3, 4], checks=lambda: [check(f"pull / test {n}") for n in range(30)])
    for number in (2, 4):
        repo.pulls[number]["statusCheckRollup"].append(check("pull / slow", None))
    repo.pulls[2]["statusCheckRollup"][0]["conclusion"] = "FAILURE"
    failures = [Fail("pull / test 0", "test_a.py::test_b")]
    repo.comment(2, "pytorch-bot", drci_comment(NAME, 2, repo.pulls[2]["headRefOid"], failures))
    sync()
    listed = [n for n in (1, 2, 3, 4) if pull(n).snapshot.checks.passed is not None]
    assert listed == [1, 3]
    assert pull(2).answer.ci.causes[0].origin_certain
    assert pull(4).answer.ci.state == "pending"


def test_token_that_may_not_read_checks(github, repo):
    github.may_read_checks = False
    repo.open_stack([1])
    sync()
    assert pull(1).answer.ci.state == "unknown"
    assert "may not read checks" in pull(1).answer.ci.note


def test_rules_teams_incidents_and_files(github, repo):
    repo.files[".github/pytorch-probot.yml"] = "mergebot: True\n"
    repo.files[".github/merge_rules.yaml"] = (
        "- name: core\n  patterns: ['*']\n  approved_by: [example/core, example/secret]\n"
    )
    github.teams["example/core"] = [f"member{n:03}" for n in range(120)]
    repo.issues = [
        {
            "title": "Runners down",
            "url": "https://x.example/9",
            "labels": ["ci: sev", "Merge Blocking"],
        },
        {"title": "A bug", "url": "https://x.example/8", "labels": ["bug"]},
    ]
    repo.open_stack([1, 2, 3])
    for number in (1, 2, 3):
        repo.edit(number, files=[{"path": f"{n}.py"} for n in range(150)])
    repo.review(2, "member119")
    sync()
    repository = stored()
    assert repository.merge_bot is True
    assert repository.approver_teams == {"example/core": github.teams["example/core"]}
    assert [(i.title, i.blocking) for i in repository.incidents] == [("Runners down", True)]
    assert [len(pull(n).snapshot.files or []) for n in (1, 2, 3)] == [150, 150, 150]


def test_optional_fields_never_fail_a_sync(github, repo):
    github.broken_fields = {
        "issues",
        "object",
        "viewer",
        "search",
        "refs",
        "baseRefOid",
        "checkSuites",
    }
    repo.open_stack([1, 2])
    repo.open(3, statusCheckRollup=[check("pull / test", "FAILURE")])
    sync()
    assert (pull(2).parent, pull(3).answer.ci.state) == (1, "failing")
    assert stored().incidents is None


def test_uncounted_checks_are_listed(github, repo):
    github.broken_fields = {"checkRunCountsByState"}
    repo.open(1, statusCheckRollup=[check(f"pull / {n}", "FAILURE") for n in range(25)])
    sync()
    assert len(pull(1).answer.ci.failures) == 25


def test_history_window_named_pulls_and_old_lands(repo, settings, news):
    now = datetime.now(UTC)
    repo.clock = now - timedelta(days=90)
    repo.open_stack([1, 2])
    repo.edit(2, body=repo.pulls[2]["body"].replace("* #1", "* #1\n* #99"))
    repo.land(1)
    repo.pulls[1]["timeline"] = []
    repo.open(3)
    repo.close(3)
    for days in (40, 10):
        repo.clock = now - timedelta(days=days)
        repo.open(days)
        repo.land(days)
        for _ in range(110):
            repo.commit("Filler")
    repo.clock = now
    repo.edit(2)
    sync()
    states = dict(stored().pulls.filter(stack__isnull=False).values_list("number", "state"))
    assert states == {1: "landed", 2: "open", 10: "landed"}
    assert pull(99).snapshot.missing
    assert TrunkCommit.objects.count() == 112
    settings.HISTORY_DAYS = 100
    sync()
    assert (pull(40).state, pull(3).state) == ("landed", "closed")
    assert news == []


def test_trunk_is_read_back_to_the_last_known_commit(repo):
    repo.open_stack([1])
    sync()
    repo.revert(1, repo.land(1))
    for _ in range(150):
        repo.commit("Filler")
    sync()
    kinds = [event.kind for event in pull(1).answer.events]
    assert [kind for kind in kinds if kind in ("landed", "reverted")] == ["landed", "reverted"]


def test_former_name_in_a_trailer_resolves_and_a_foreign_one_does_not(github, repo):
    other = github.repo("example/other")
    repo.open(1)
    repo.open(2)
    repo.land(1)
    repo.commit(f"Mirror\n\nPull Request resolved: {other.pull_url(2)}")
    repo.close(2)
    repo.pulls[1]["timeline"] = []
    github.rename(repo, "example/gadgets")
    sync("example/gadgets")
    assert [pull(n, "example/gadgets").state for n in (1, 2)] == ["landed", "closed"]


@pytest.mark.parametrize("old_name_taken", [False, True])
def test_rename(github, repo, old_name_taken):
    repo.open(1)
    sync()
    github.rename(repo, "example/gadgets")
    if old_name_taken:
        del github.former_names[NAME]
        github.repo(NAME).open(7)
    sync()
    sync("example/gadgets")
    assert [repository.name for repository in Repository.objects.all()] == ["example/gadgets"]
    assert [row.number for row in stored(NAME).pulls.all()] == [1]


@pytest.mark.parametrize(
    ("token", "name", "cure"),
    [
        ("", NAME, "Set GH_TOKEN, or run `gh auth login`"),
        ("stale-secret", NAME, "rejected the token"),
        ("two\nlines", NAME, "stray characters"),
        ("test-token", "example/rate_limit", "no repository example/rate_limit"),
        ("test-token", "nonsense", "Write owner/name"),
    ],
)
def test_mistakes_get_one_line_and_follow_nothing(repo, settings, token, name, cure):
    settings.GITHUB_TOKEN = token
    with pytest.raises(CommandError, match=cure) as raised:
        sync(name)
    assert "\n" not in str(raised.value)
    assert "secret" not in str(raised.value)
    with pytest.raises(Exception, match=cure):
        preflight.follow_checked([NAME, name])
    assert not Repository.objects.exists()


def test_one_failing_repository_does_not_stop_the_others(repo):
    repo.open(1)
    with pytest.raises(CommandError, match="example/typo"):
        sync("example/typo", NAME)
    assert pull(1).state == "open"


def test_serve_starts_while_github_is_down(github, repo):
    github.faults.extend(["502"] * 5)
    assert [repository.followed for repository in preflight.follow_checked([NAME])] == [True]


def test_a_repository_that_cannot_be_read_any_more_becomes_private(github, repo):
    sync()
    github.repos.clear()
    with pytest.raises(CommandError):
        sync()
    assert (stored().private, stored().followed) == (True, True)
    assert "Check the name" in stored().sync_error


def test_a_pending_review_is_not_stored(repo):
    repo.open(1)
    repo.review(1, "ann", "PENDING")
    sync()
    assert pull(1).snapshot.reviews == []
