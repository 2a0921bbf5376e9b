import random
from datetime import timedelta

import pytest

from stackviz.rules.ci.history import CommitFailures, Sighting
from stackviz.stacks import failure_history
from stackviz.stacks.models import FailureSighting
from tests.factories import NOON, at, sha


def seen(key, number, **fields):
    return Sighting(key, sha(number), number, "ann", at(number), "CI / unit", **fields)


def record(repository, *sightings):
    commits = [CommitFailures(each.sha, each.pull, [each], []) for each in sightings]
    failure_history.record(repository, commits, NOON)


@pytest.mark.parametrize("seed", range(3))
def test_a_common_cause_hides_no_other(repository, seed):
    rng, numbers = random.Random(seed), iter(range(1, 10_000))
    causes = {
        f"{n:02x}": [next(numbers) for _ in range(rng.choice([0, 1, 39, 210]))] for n in range(9)
    }
    record(repository, *(seen(key, n) for key, pulls in causes.items() for n in pulls))
    found = failure_history.StoredHistory(repository).sightings(causes)
    latest = {key: pulls[::-1][:40] for key, pulls in causes.items()}
    assert {key: [each.pull for each in found[key]] for key in causes} == latest


def test_a_failure_that_vanishes_as_its_job_passes_was_rerun(repository):
    record(repository, seen("a", 1))
    failure_history.record(repository, [CommitFailures(sha(1), 1, [], ["CI / unit"])], NOON)
    assert FailureSighting.objects.get().passed_on_rerun


def test_sightings_are_pruned_by_age(repository):
    record(repository, seen("a", 1), seen("a", 9))
    failure_history.prune(NOON + failure_history.KEEP + timedelta(minutes=5))
    assert FailureSighting.objects.get().pull == 9
