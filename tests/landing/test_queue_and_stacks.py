"""GitHub's merge queue, auto-merge and its own stacks."""

import pytest

from tests.fake_github.merge_rules import Protection
from tests.fake_github.repository import check
from tests.landing.stories import kinds, plain, stack_of, synced
from tests.sync.helpers import pull, sweep_after

AUTO_MERGE = {"enabledAt": "2023-01-01T00:00:00Z", "enabledBy": {"login": "ann"}}


def entry(repo, position):
    return {"position": position, "state": "AWAITING_CHECKS", "enqueuedAt": repo.tick()}


def remove(repo, reason, checks=()):
    oid = repo.commit("Merge", branch="gh-readonly-queue/main/pr-1")
    repo.commit_checks[oid] = list(checks)
    event = {"__typename": "RemovedFromMergeQueueEvent", "reason": reason}
    repo.pulls[1]["timeline"].append(
        event | {"createdAt": repo.tick(), "beforeCommit": {"oid": oid}}
    )
    repo.pulls[1]["mergeQueueEntry"] = None


def test_a_queued_pull_is_landing_and_its_position_follows(repo):
    repo.rulesets = [Protection(queue=True)]
    plain(repo)
    assert "adds it to the merge queue" in synced().caveats[0]
    for position in (3, 1):
        repo.pulls[1]["mergeQueueEntry"] = entry(repo, position)
        sweep_after(70)
        stack = stack_of()
        assert (stack.verdict, stack.landable, stack.command) == ("landing", [], None)
        assert stack.summary == f"#1 is in the merge queue at position {position}."


def test_a_removal_is_a_failed_merge_with_the_failures_of_the_queues_commit(repo):
    plain(repo)
    remove(repo, "failed_checks", [check("CI / unit", "FAILURE"), check("CI / e2e", "CANCELLED")])
    stack = synced()
    assert stack.summary == "#1 was removed from the merge queue because CI / unit failed."
    assert "/job/" in stack.actions[0].url
    assert pull(1).answer.events[-1].checks == ["CI / unit"]
    repo.pulls[1]["mergeQueueEntry"] = entry(repo, 1)
    assert (synced().verdict, kinds()) == ("landing", [])


def test_a_push_answers_a_removal_and_a_second_removal_stands_again(repo):
    plain(repo)
    remove(repo, "checks_timed_out")
    assert synced().verdict == "blocked"
    repo.push(1, [check("CI / unit")])
    assert synced().verdict == "ready"
    remove(repo, "merge_conflict")
    assert synced().actions[0].kind == "rebase"


@pytest.mark.parametrize("reason", ["merged", "manual"])
def test_other_removals_are_no_failure(repo, reason):
    plain(repo)
    remove(repo, reason)
    assert synced().verdict == "ready"


@pytest.mark.parametrize(
    ("fields", "verdict", "action"),
    [
        ({"checks": [check("CI / unit", None)]}, "landing", "wait"),
        ({"mergeStateStatus": "BLOCKED"}, "landing", "wait"),
        ({"reviews": [], "reviewRequests": [{"login": "bo"}]}, "landing", "review"),
        ({"mergeable": "CONFLICTING"}, "blocked", "rebase"),
    ],
)
def test_auto_merge_is_landing_until_someone_must_act(repo, fields, verdict, action):
    plain(repo, autoMergeRequest=AUTO_MERGE, **fields)
    stack = synced()
    assert (stack.verdict, stack.actions[0].kind, stack.command) == (verdict, action, None)


@pytest.fixture
def native(repo):
    repo.native_stacks = [[3, 1, 2]]
    for number, base in ((3, "main"), (1, "change-3"), (2, "change-1")):
        plain(repo, number, baseRefName=base)
    return repo


def test_a_native_stack_lands_by_its_own_command(native):
    stack = synced()
    assert (stack.landable, stack.command) == ([3, 1, 2], "gh stack merge 2")


def test_each_pull_of_a_native_stack_is_held_to_the_trunks_rules(native):
    native.rulesets = [Protection(checks=("unit",))]
    native.set_checks(1, [check("CI / other")])
    assert synced().command == "gh stack merge 3"


def test_a_native_stack_has_its_order_before_the_bases_are_changed(native):
    native.edit(2, baseRefName="main")
    assert [member.number for member in synced().pulls] == [3, 1, 2]


def test_a_server_without_stacks_still_syncs(native, github):
    github.refused["StackPosition"] = "scope"
    assert synced().command.startswith("gh pr merge ")
