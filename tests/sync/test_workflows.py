"""Green needs evidence: what only a list of a commit's workflows shows."""

import pytest

from tests.fake_github import check
from tests.sync.helpers import pull, sync

MANY = 30


def jobless(conclusion, run=2, **fields):
    return check("Core / none", conclusion, run=run, unstarted=True, **fields)


@pytest.mark.parametrize("beside", [0, 1, MANY])
@pytest.mark.parametrize(
    ("conclusion", "state"),
    [
        ("STARTUP_FAILURE", "failing"),
        ("FAILURE", "failing"),
        ("ACTION_REQUIRED", "failing"),
        (None, "pending"),
    ],
)
def test_a_workflow_without_jobs_is_not_green(repo, beside, conclusion, state):
    passing = [check(f"Docs / build {n}") for n in range(beside)]
    repo.open(1, statusCheckRollup=[*passing, jobless(conclusion)])
    sync()
    ci = pull(1).answer.ci
    assert ci.state == state
    assert [failure.job for failure in ci.failures] == (["Core"] if conclusion else [])


def test_a_newer_run_replaces_one_that_could_not_start(repo):
    repo.open(1, statusCheckRollup=[jobless("STARTUP_FAILURE"), check("Core / unit", run=3)])
    sync()
    assert pull(1).answer.ci.state == "passing"


def test_a_run_that_was_started_by_hand_is_not_taken_for_one_without_jobs(repo):
    by_hand = jobless("FAILURE", event="workflow_dispatch")
    repo.open(1, statusCheckRollup=[check("Docs / build"), by_hand])
    sync()
    assert pull(1).answer.ci.state == "passing"
