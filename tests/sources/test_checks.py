from itertools import permutations

import pytest

from stackviz.sources.checks import Run, summarize_checks
from tests.factories import at


def run(conclusion, name="test", **fields):
    return Run(name=name, conclusion=conclusion, **{"workflow": "pull", **fields})


def url(workflow_run, job):
    return f"https://github.com/a/b/actions/runs/{workflow_run}/job/{job}"


def test_runs_and_statuses_are_sorted_by_result():
    checks = summarize_checks(
        "abc",
        [
            run("success", "ok"),
            run("SKIPPED", "skipped"),
            run(None, "queued", status="QUEUED"),
            run("NOVEL", "novel"),
            run("TIMED_OUT", "slow", url=url(1, 50_000_000_001)),
            run("CANCELLED", "stopped", url="javascript:alert(1)"),
            run("ACTION_REQUIRED", "held"),
            Run(name="EasyCLA", conclusion="PENDING"),
            Run(name="Dr.CI", conclusion="NEUTRAL", summary="{}"),
        ],
    )
    assert (checks.passed, checks.skipped) == (["pull / ok"], ["pull / skipped"])
    assert checks.running == ["EasyCLA", "pull / novel", "pull / queued"]
    assert [(check.name, check.outcome, check.id, check.url) for check in checks.failed] == [
        ("pull / held", "awaiting_approval", None, None),
        ("pull / slow", "failed", 50_000_000_001, url(1, 50_000_000_001)),
        ("pull / stopped", "cancelled", None, None),
    ]
    assert (checks.passed_count, checks.failed_count, checks.running_count) == (1, 3, 3)
    assert checks.drci_summary == "{}"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"started_at": at(0), "id": 9}, {"started_at": at(1), "id": 8}),
        ({"started_at": at(0), "id": 8}, {"id": 9}),
        ({"url": url(1, 8)}, {"url": url(1, 10)}),
    ],
)
def test_the_latest_attempt_wins_in_any_order(first, second):
    for runs in permutations([run("FAILURE", **first), run("SUCCESS", **second)]):
        checks = summarize_checks("abc", runs)
        assert (checks.passed, checks.failed) == (["pull / test"], [])


def test_without_times_or_ids_the_last_in_the_list_wins():
    assert summarize_checks("abc", [run("SUCCESS"), run("FAILURE")]).failed_count == 1


def test_a_skipped_attempt_does_not_hide_a_failure():
    for runs in permutations([run("FAILURE", id=1), run("SKIPPED", id=2)]):
        assert summarize_checks("abc", runs).failed_count == 1


def test_a_superseded_workflow_run_goes_with_all_its_jobs():
    runs = [
        run("CANCELLED", "test (${{ matrix.os }})", url=url(1, 1)),
        run("FAILURE", "gate", url=url(1, 2)),
        run("SUCCESS", "test (linux)", url=url(2, 3)),
        run("CANCELLED", "other", workflow="trunk", url=url(1, 4)),
    ]
    assert [check.name for check in summarize_checks("abc", runs).failed] == ["trunk / other"]
