"""A failure stands until its job runs again, though GitHub may list only the newest run."""

import pytest

from tests.situations.builders import ago, job, pull, step

SKIPPED = [job("test", "SKIPPED")]


@pytest.mark.parametrize("via", ["sync", "import"])
@pytest.mark.parametrize(
    ("name", "later", "push", "state"),
    [
        ("test", [SKIPPED, SKIPPED], 0, "failing"),
        ("test (3.11)", [[job("choose", None)], SKIPPED], 0, "failing"),
        ("test", [SKIPPED, [job("test")], SKIPPED], 0, "passing"),
        ("test", [[job("test", "NEUTRAL")]], 0, "passing"),
        ("test", [SKIPPED], 1, "passing"),
    ],
)
def test_a_skip_does_not_clear_a_failure_of_the_same_commit(play, via, name, later, push, state):
    steps = [step(pull(1, job("build"), job(name, "FAILURE")))]
    for run, jobs in enumerate(later, 2):
        checks = [each | {"runId": run} for each in [job("build"), *jobs]]
        steps.append(step(pull(1, *checks, push=push, updatedAt=ago(len(later) + 1 - run))))
    row = play(*steps, via=via)[1]
    assert (row.answer.ci.state, bool(row.stack.answer.landable)) == (state, state == "passing")
