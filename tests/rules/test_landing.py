"""Each row of the merge bot's requirements, for the PR that is merged and for one under it."""

import pytest

from stackviz.formats.merge_rules import MergeRule
from stackviz.snapshot import Incident
from stackviz.sources.demo.text import Fail, drci_comment, merge_failed
from tests.factories import PASSING, REPO, ancestry, at, checks, comment, pull, review, sha
from tests.rules.judging import judge

MANDATORY = ["EasyCLA", "Lint", "pull"]
RULES = [
    MergeRule(name="core", patterns=["*"], approved_by=["rev"], mandatory_checks=MANDATORY),
    MergeRule(
        name="docs", patterns=["docs/**"], approved_by=["acme/writers"], mandatory_checks=["Lint"]
    ),
]
BOT = {"merge_bot": True, "merge_rules": RULES, "teams": {"acme/writers": ["Wren"]}}


def flaky(count, workflow):
    def fields(number):
        failures = [Fail(f"{workflow} / test {n}", f"test_{n}", "flaky") for n in range(count)]
        report = comment("pytorch-bot", drci_comment(REPO, number, sha(number), failures))
        return {"checks": checks({failure.job: None for failure in failures}), "comments": [report]}

    return fields


def two(changed, change, **repository):
    """#1 and #2, both fit to land but for a change to one of them."""
    fields = change(changed) if callable(change) else change
    pulls = [
        pull(n, [1, 2], **{"files": ["src/a.py"], **(fields if n == changed else {})})
        for n in (1, 2)
    ]
    return judge(*pulls, **repository)


# The change, whether the top PR can land with it, and whether a lower one can be taken along.
REQUIREMENTS = {
    "nothing wrong": ({}, True, True),
    "no approval": ({"reviews": []}, False, False),
    "approval dismissed": ({"reviews": [review(), review(state="DISMISSED")]}, False, False),
    "changes requested": ({"reviews": [review(), review("bo", "CHANGES_REQUESTED")]}, False, True),
    "approver in no rule": ({"reviews": [review("bo")]}, False, False),
    "approver's rule misses a file": (
        {"reviews": [review("wren")], "files": ["docs/a", "b"]},
        False,
        False,
    ),
    "approver by team": ({"reviews": [review("wren")], "files": ["docs/a"]}, True, True),
    "mandatory check failed": ({"checks": checks({"Lint / ruff": "E501"})}, False, False),
    "mandatory check running": ({"checks": checks(running=["pull / linux / test"])}, False, False),
    "mandatory check missing": ({"checks": checks(passed=PASSING[:2])}, False, False),
    "other check running": ({"checks": checks(running=["trunk / mac"])}, False, True),
    "unstable check running": (
        {"checks": checks(running=["pull / t (a, 1, 1, b, unstable)"])},
        True,
        True,
    ),
    "other check failed": ({"checks": checks({"trunk / mac": "boom"})}, False, False),
    "no release notes label": ({"labels": []}, False, True),
    "10 flaky": (flaky(10, "pull"), True, True),
    "11 flaky, mandatory": (flaky(11, "pull"), False, False),
    "11 flaky, not mandatory": (flaky(11, "trunk"), False, True),
    "GitHub's conflict with the base branch": ({"mergeable": "CONFLICTING"}, True, True),
    "draft": ({"draft": True}, False, True),
}


@pytest.mark.parametrize("case", REQUIREMENTS)
def test_requirements_of_the_top_pr(case):
    change, lands, _ = REQUIREMENTS[case]
    assert two(2, change, **BOT).stack.landable == ([1, 2] if lands else [1])


@pytest.mark.parametrize("case", REQUIREMENTS)
def test_requirements_of_a_lower_pr(case):
    change, _, carried = REQUIREMENTS[case]
    assert two(1, change, **BOT).stack.landable == ([1, 2] if carried else [])


@pytest.mark.parametrize(("stale", "landable"), [(2, [1]), (3, [1, 2])])
def test_a_pr_out_of_sync_neither_lands_nor_is_carried(stale, landable):
    pulls = [
        pull(n, ancestry=ancestry(*range(1, n + 1), trees={n - 1: "old"} if n == stale else {}))
        for n in (1, 2, 3)
    ]
    assert judge(*pulls, **BOT).stack.landable == landable


@pytest.mark.parametrize(("blocking", "verdict"), [(True, "blocked"), (False, "ready")])
def test_only_a_merge_blocking_incident_blocks_and_it_is_nobodys_turn(blocking, verdict):
    found = two(1, {}, incidents=[Incident(title="Queues", blocking=blocking)], **BOT).stack
    assert (found.verdict, found.landable) == (verdict, [] if blocking else [1, 2])
    assert [blocker.actor for blocker in found.blockers] == [None] * blocking


def test_a_rule_can_forbid_ignoring_flaky_failures():
    strict = MergeRule(
        name="a",
        patterns=["*"],
        approved_by=[],
        mandatory_checks=["pull"],
        ignore_flaky_failures=False,
    )
    assert two(2, flaky(1, "pull"), merge_rules=[strict]).kinds(2) == ["too_many_unrelated"]


def test_what_the_bot_would_let_through_is_said():
    found = two(1, {"checks": checks({"trunk / mac": "boom"})}, **BOT).stack
    assert "would land #1 despite its failures" in found.caveats[0]


def test_trunk_jobs_and_what_cannot_be_checked_are_said():
    found = two(1, {"reviews": [review("bo")], "files": ["docs/a"]}, merge_rules=RULES).stack
    assert found.command.endswith("/pull/2 --body '@pytorchbot merge'")
    assert "Trunk jobs have not run on #2" in found.caveats[0]
    assert "whether the approver is in a team" in found.caveats[1]


@pytest.mark.parametrize(("reviews", "verdict"), [([], "waiting"), ([review()], "blocked")])
def test_a_missing_label_needs_action_only_once_approved(reviews, verdict):
    failing = checks({"Check Labels / Check labels": "no labels"})
    outcome = judge(pull(1, labels=[], reviews=reviews, checks=failing), **BOT)
    assert outcome.stack.verdict == verdict
    assert "ci_failure" not in outcome.kinds(1)


def test_a_lower_prs_label_needs_no_action_when_the_merge_above_lands_it():
    assert two(1, {"labels": []}, **BOT).stack.verdict == "ready"


@pytest.mark.parametrize(
    ("fields", "stands"),
    [
        ({"checks": checks(passed=PASSING)}, True),
        ({"checks": checks(passed=[*PASSING, "trunk / mac"])}, False),
        ({"pushed_at": at(6)}, False),
        ({"pushed_at": at(4)}, True),
    ],
)
def test_a_failed_merge_stands_until_a_push_or_its_job_passes(fields, stands):
    failure = comment("pytorchmergebot", merge_failed(["[trunk / mac](https://ci.example/1)"]), 5)
    assert ("merge_failed" in judge(pull(1, comments=[failure], **fields)).kinds(1)) == stands


def test_elsewhere_each_pr_must_be_approved_and_passing():
    assert two(1, {"checks": checks(running=["docs"])}).stack.landable == []
    found = two(2, {"labels": []}).stack
    assert (found.landable, found.command) == (
        [1, 2],
        f"ghstack land https://github.com/{REPO}/pull/2",
    )


def test_the_merge_button_lands_only_the_bottom_of_a_branch_chain():
    lower = pull(1, body="", head_ref="a", base_ref="main")
    upper = pull(2, body="", head_ref="b", base_ref="a", mergeable="CONFLICTING")
    outcome = judge(lower, upper)
    assert (outcome.stack.verdict, outcome.stack.landable) == ("blocked", [1])
    assert outcome.kinds(2) == ["conflict"]


def test_on_a_fork_the_longest_branch_is_offered():
    chains = [(1,), (1, 2), (1, 3), (1, 3, 4)]
    pulls = [pull(chain[-1], ancestry=ancestry(*chain)) for chain in chains]
    assert judge(*pulls).stack.landable == [1, 3, 4]


@pytest.mark.parametrize(
    ("fields", "verdict", "turn"),
    [
        ({"title": "[WIP] x", "checks": checks({"a": "boom"})}, "draft", "ann"),
        ({"reviews": [], "review_requests": ["bo"]}, "waiting", "bo"),
        ({"checks": checks(running=["a"])}, "waiting", None),
        ({"state": "CLOSED"}, "closed", None),
        ({"state": "MERGED", "base_ref": "main"}, "landed", None),
    ],
)
def test_verdict_and_turn(fields, verdict, turn):
    found = judge(pull(1, **fields)).stack
    assert (found.verdict, found.turn) == (verdict, turn)


@pytest.mark.parametrize(
    "untested",
    [
        checks({"Check Labels / Check labels": "no labels"}, passed=["EasyCLA"]),
        checks(passed=["EasyCLA"], running=["pull / test (a, 1, 1, b, unstable)"]),
        checks(passed=["CLAssistant", "PR / label", "require-label"]),
    ],
)
def test_a_pr_that_ran_no_test_never_lands(untested):
    assert two(1, {"checks": untested}, merge_bot=True).stack.landable == []


@pytest.mark.parametrize(("head", "base"), [("b", "feature"), ("gh/ann/2/head", "gh/ann/1/head")])
def test_a_merge_that_would_not_reach_a_trunk_is_not_offered(head, base):
    found = judge(pull(2, body="", head_ref=head, base_ref=base)).stack
    assert found.summary == f"#2 would merge into “{base}”, which is not a trunk."


def test_a_blocker_that_the_merge_would_carry_holds_up_nothing():
    objected = {"reviews": [review(), review("bo", "CHANGES_REQUESTED")]}
    summary = two(1, objected, **BOT).stack.summary
    assert summary == "#1 and #2 can land; #1 has changes requested by bo."


@pytest.mark.parametrize(
    ("approver", "objector", "decision", "verdict"),
    [
        ("MEMBER", "NONE", "", "ready"),
        ("CONTRIBUTOR", "FIRST_TIME_CONTRIBUTOR", "", "ready"),
        ("MEMBER", "CONTRIBUTOR", "", "blocked"),
        ("MEMBER", None, "", "blocked"),
        ("MEMBER", "NONE", "CHANGES_REQUESTED", "blocked"),
        ("NONE", "NONE", "", "blocked"),
    ],
)
def test_a_passer_by_cannot_block_an_approved_pull(approver, objector, decision, verdict):
    reviews = [review(association=approver), review("bo", "CHANGES_REQUESTED", 1, objector)]
    assert judge(pull(1, reviews=reviews, review_decision=decision)).stack.verdict == verdict


@pytest.mark.parametrize(
    ("login", "association", "doubted"),
    [("bo", "NONE", True), ("bo", "MEMBER", False), ("pytorchgreenlight", "NONE", False)],
)
def test_an_approval_by_a_passer_by_is_pointed_out(login, association, doubted):
    stack = judge(pull(1, reviews=[review(login, association=association)])).stack
    assert stack.landable == [1]
    assert ("seems to be an outsider" in stack.caveats[0]) == doubted


def test_a_failed_merge_counts_the_jobs_that_the_bot_leaves_unnamed():
    told = merge_failed([f"trunk / job {n}" for n in range(5)]).replace("5 jobs", "12 jobs")
    outcome = judge(pull(1, comments=[comment("pytorchmergebot", told, 5)]))
    assert (
        outcome.stack.summary
        == "#1 failed to merge because 12 jobs failed (among them trunk / job 0)."
    )
