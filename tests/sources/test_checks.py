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
        ("pull / slow", "timed_out", 50_000_000_001, url(1, 50_000_000_001)),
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


def timed(conclusion, name, workflow_run, start, end):
    times = {"started_at": at(start), "finished_at": end and at(end)}
    return run(conclusion, name, url=url(workflow_run, workflow_run * 1000 + start), **times)


def failed(*runs):
    """The same in every order."""
    found = {tuple(c.name for c in summarize_checks("a", r).failed) for r in permutations(runs)}
    (names,) = found
    return [name.removeprefix("pull / ") for name in names]


@pytest.mark.parametrize(
    ("older", "skipped"),
    [
        ("test", "test"),
        ("test (3.12)", "test"),
        ("test / unit", "test"),
        ("Python 3.12", "Python ${{ matrix.version }}"),
    ],
)
def test_a_job_that_a_newer_run_skips_keeps_its_failure(older, skipped):
    assert failed(
        timed("FAILURE", older, 1, 0, 9),
        timed("FAILURE", "gate", 1, 9, 10),
        timed("SKIPPED", skipped, 2, 20, 20),
        timed("SUCCESS", "gate", 2, 20, 21),
    ) == [older]


def test_a_newer_run_replaces_the_jobs_that_it_no_longer_has():
    older = [timed("FAILURE", "test (3.9)", 1, 0, 9), timed("SUCCESS", "lint", 1, 0, 1)]
    assert failed(*older, timed("SUCCESS", "lint", 2, 20, 21)) == []


def test_a_failure_stays_replaced_when_a_third_run_skips_the_job():
    third = [timed("SKIPPED", "test", 3, 40, 40), timed("SUCCESS", "gate", 3, 40, 41)]
    assert (
        failed(timed("FAILURE", "test", 1, 0, 9), timed("SUCCESS", "test", 2, 20, 29), *third) == []
    )


@pytest.mark.parametrize("other_run", [1, 2])
def test_jobs_that_overlap_are_not_a_job_and_its_rerun(other_run):
    runs = [timed("FAILURE", "test", 1, 0, 9), timed("SUCCESS", "test", other_run, 1, 12)]
    assert failed(*runs) == ["test"]
    assert summarize_checks("abc", runs).earlier == []


def test_a_run_that_failed_fast_beside_another_is_not_superseded():
    older = [timed("FAILURE", "test (a)", 1, 0, 30), timed("CANCELLED", "test (b)", 1, 0, 31)]
    newer = [timed("SUCCESS", "test (a)", 2, 1, 40), timed("SUCCESS", "test (b)", 2, 1, 40)]
    assert failed(*older, *newer) == ["test (a)"]


def test_a_failed_attempt_is_remembered_beside_its_rerun():
    runs = [timed("FAILURE", "test", 1, 0, 9), timed("SUCCESS", "test", 1, 10, 19)]
    checks = summarize_checks("abc", runs)
    assert (checks.passed, [check.id for check in checks.earlier]) == (["pull / test"], [1000])
