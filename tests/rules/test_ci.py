import json

import pytest
from msgspec.structs import replace

from stackviz.formats.merge_rules import MergeRule
from stackviz.snapshot import Checks
from stackviz.sources.demo.text import Fail, drci_comment
from tests.factories import PASSING, REPO, at, checks, comment, pull, sha
from tests.rules.judging import judge

TEST = "pull / linux / test"
ERROR = "test_ops.py::Ops::test_add"


def drci(*failures, head=None, pending=0):
    return [comment("pytorch-bot", drci_comment(REPO, 1, head or sha(1), failures, pending))]


def ci(now=None, **fields):
    return judge(pull(1, **fields), now=now)[1].ci


def categories(found):
    return [failure.category for failure in found.failures]


@pytest.mark.parametrize(
    "fields",
    [
        {"checks": None},
        {"checks": checks(passed=[])},
        {"checks": checks(passed=[]), "comments": drci()},
        {"checks": checks(passed=["EasyCLA", "Check Labels / Check labels"])},
        {"checks": replace(checks(), sha=sha(1, revision=7))},
        {"checks": None, "comments": drci(head=sha(1, revision=7))},
        {"checks": None, "comments": [comment("pytorch-bot", drci_comment(REPO, 1, None))]},
        {"checks": Checks(sha=None, unavailable=True)},
        {"checks": Checks(sha=None, passed_count=90, failed_count=1)},
    ],
)
def test_unknown_is_never_green(fields):
    found = ci(**fields)
    assert found.state == "unknown"
    assert found.note


def test_a_report_for_an_older_commit_is_marked_and_not_used():
    found = ci(comments=drci(Fail(TEST, ERROR), head=sha(1, revision=7)))
    assert (found.state, found.failures, found.report_outdated) == ("passing", [], True)


def test_a_job_that_passed_on_a_rerun_is_no_failure():
    assert ci(comments=drci(Fail(TEST, ERROR))).state == "passing"


def test_checks_say_what_fails_and_drci_says_which_kind():
    found = ci(checks=checks({TEST: None}), comments=drci(Fail(TEST, ERROR, "flaky"), pending=9))
    assert (found.state, found.pending, categories(found)) == ("passing", 0, ["flaky"])
    assert found.failures[0].excerpt == ERROR


def test_a_held_workflow_blocks_though_no_count_includes_it():
    summary = json.dumps({"AWAITING_APPROVAL": [{"name": "pull"}]})
    found = ci(checks=Checks(sha=None, passed_count=34, drci_summary=summary))
    assert (found.state, categories(found)) == ("failing", ["awaiting_approval"])


def test_the_check_runs_json_is_preferred_to_the_comment():
    summary = json.dumps({"FAILED": [], "FLAKY": [{"name": TEST, "conclusion": "failure"}]})
    found = ci(
        checks=replace(checks({TEST: None}), drci_summary=summary), comments=drci(Fail(TEST, ERROR))
    )
    assert categories(found) == ["flaky"]


@pytest.mark.parametrize(
    ("job", "minutes", "category", "state"),
    [
        (TEST, 19, "unjudged", "pending"),
        (TEST, 20, "unclassified", "failing"),
        ("pull / linux / build-and-test (default, 1, 1, big)", 1, "unjudged", "pending"),
        ("pull / linux / build", 1, "new", "failing"),
        ("Lint / ruff", 1, "new", "failing"),
    ],
)
def test_a_failure_that_drci_has_not_seen(job, minutes, category, state):
    outcome = judge(pull(1, checks=checks({job: None}), comments=drci()), now=at(minutes))
    assert (categories(outcome[1].ci), outcome[1].ci.state) == ([category], state)
    assert outcome.stack.look_again_at == (at(20) if category == "unjudged" else None)


@pytest.mark.parametrize(
    ("here", "trunk", "category"),
    [
        (ERROR, ERROR, "broken_trunk"),
        (ERROR, "test_ops.py::Ops::test_mul", "new"),
        ("Process completed with exit code 1.", "Process completed with exit code 1.", "new"),
        (None, None, "new"),
    ],
)
def test_without_drci_only_the_same_real_error_is_broken_trunk(here, trunk, category):
    found = ci(checks=checks({TEST: here}), trunk_checks=checks({TEST: trunk}))
    assert categories(found) == [category]


def test_a_lone_check_that_the_trunk_fails_too_does_not_hold_a_pr_back():
    lone = checks({TEST: ERROR}, passed=[])
    assert ci(checks=lone, trunk_checks=lone).state == "passing"


def test_passing_needs_every_mandatory_check():
    rule = MergeRule(name="all", patterns=["*"], approved_by=[], mandatory_checks=["Lint", "pull"])
    found = judge(pull(1, checks=checks(passed=PASSING[:2])), merge_rules=[rule])[1].ci
    assert (found.state, found.note) == ("unknown", "Mandatory checks have not run: pull.")
