"""Rulesets and branch protection, whether the token sees them or only GitHub's word on a PR."""

import pytest

from tests.fake_github.merge_rules import Protection
from tests.fake_github.repository import check, status
from tests.landing.stories import (
    approval,
    ghstack,
    kinds,
    land_by_ghstack,
    plain,
    stack_of,
    synced,
    thread,
)
from tests.sync.helpers import pull, sweep_after

UNIT = Protection(checks=("unit",))


@pytest.fixture(params=["ruleset", "classic", "hidden"])
def protect(request, repo):
    def apply(rules):
        repo.rulesets, repo.protection = (
            ([], rules) if request.param == "classic" else ([rules], None)
        )
        repo.rules_visible = request.param != "hidden"

    return apply


def test_a_red_optional_check_is_named_and_does_not_block(repo, protect):
    protect(UNIT)
    plain(repo, checks=[check("CI / unit"), status("codecov/patch", "FAILURE")])
    stack = synced()
    assert (stack.verdict, stack.landable) == ("ready", [1])
    assert "Not required, so not blocking #1: codecov/patch fails." in stack.caveats


def test_a_running_optional_check_is_not_waited_for(repo):
    repo.rulesets = [UNIT]
    plain(repo, checks=[check("CI / unit"), check("CI / benchmarks", None)])
    assert synced().landable == [1]


@pytest.mark.parametrize("required", ["license/cla", "lint", "skipped"])
def test_a_red_check_blocks_where_no_required_one_tests_the_code(repo, required):
    repo.rulesets = [Protection(checks=(required,))]
    passing = [status("license/cla"), check("CI / lint"), check("CI / skipped", "SKIPPED")]
    plain(repo, checks=[*passing, check("CI / unit", "FAILURE")])
    assert (synced().landable, kinds()) == ([], ["ci_failure"])


def test_a_required_check_that_never_reported_stops_it(repo, protect):
    protect(Protection(checks=("unit", "integration")))
    plain(repo)
    assert synced().landable == []
    assert ("integration" in (pull(1).answer.ci.note or "")) == repo.rules_visible


@pytest.mark.parametrize(
    ("rules", "fields", "kind", "says"),
    [
        (Protection(approvals=2), {}, "review", "another approval (main requires 2)"),
        (Protection(resolved=True), {"threads": [thread(False)]}, "unresolved_conversations", "1 "),
        (Protection(signed=True), {"unsigned": True}, "branch_rule", "signed commits"),
        (Protection(code_owners=True), {"reviewDecision": "REVIEW_REQUIRED"}, "review", "owner"),
    ],
)
def test_each_rule_is_named(repo, rules, fields, kind, says):
    repo.rulesets = [rules]
    plain(repo, **fields)
    stack = synced()
    assert (stack.landable, kinds()) == ([], [kind])
    assert says in stack.summary


def test_a_branch_that_falls_behind_is_noticed_without_a_change_to_its_pull(repo, protect):
    protect(Protection(checks=("unit",), strict=True))
    plain(repo)
    assert synced().landable == [1]
    repo.commit("Something else")
    repo.pulls[1]["behind"] = True
    sweep_after(70)
    assert kinds() == ["out_of_date"]
    assert stack_of().actions[0].command.startswith("gh pr update-branch http")


def test_a_status_that_github_has_yet_to_work_out_is_asked_for_again(repo):
    plain(repo, mergeStateStatus=["UNKNOWN", "UNKNOWN", "BLOCKED"])
    assert (synced().landable, kinds()) == ([], ["branch_rule"])


def test_a_stale_refusal_clears_by_itself(repo):
    plain(repo, mergeStateStatus="BLOCKED")
    synced()
    repo.comment(1, "rev", "Thanks")
    sweep_after(70)
    sweep_after(70)
    repo.pulls[1]["mergeStateStatus"] = "CLEAN"
    sweep_after(130)
    assert stack_of().landable == [1]


def test_rules_that_only_github_can_judge_wait_for_its_word(repo):
    repo.rulesets = [Protection(checks=("unit",), strict=True)]
    plain(repo, mergeStateStatus="UNKNOWN")
    assert (synced().verdict, kinds()) == ("waiting", ["branch_rule"])


def test_ghstack_land_is_not_offered_on_a_branch_that_refuses_pushes(repo):
    repo.protection = Protection(approvals=1)
    ghstack(repo, 1, 2)
    stack = synced()
    assert (stack.command, [blocker.pull for blocker in stack.blockers]) == (None, [1])
    assert "main is protected" in stack.summary


def test_a_team_that_lands_past_the_protection_still_needs_what_the_trunk_asks(repo):
    repo.protection = Protection(approvals=2)
    land_by_ghstack(repo, 9)
    ghstack(repo, 1, 2)
    repo.edit(1, reviews=[approval(), approval("bo")])
    assert synced().command.endswith("/pull/1")
    assert kinds(2) == ["review"]


def test_a_direct_mode_pull_takes_the_button_where_pushes_are_refused(repo):
    repo.rulesets = [UNIT]
    plain(repo, headRefName="gh/ann/1/head")
    assert synced().command.startswith("gh pr merge ")


def test_a_plain_pull_for_a_release_branch_takes_the_button(repo):
    repo.rulesets = [Protection(checks=("only on main",))]
    plain(repo, baseRefName="release/2.9")
    assert synced().command.startswith("gh pr merge ")


@pytest.mark.parametrize(
    "field",
    ["rules", "refUpdateRule", "mergeStateStatus", "isRequired", "stack", "mergeQueueEntry"],
)
def test_any_one_source_may_fail(repo, github, field):
    github.broken_fields = {field}
    repo.rulesets = [Protection(checks=("unit", "e2e"))]
    plain(repo, 1)
    plain(repo, 2, [check("CI / unit"), check("CI / e2e"), status("codecov/patch", "FAILURE")])
    assert (synced(1).landable, stack_of(2).landable) == ([], [2])
