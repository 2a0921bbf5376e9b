"""Through any run of events, the worker ends where a first sync of the outcome does."""

import itertools
import math
import random
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from stackviz.stacks.models import FailureSighting, PullRequest, Repository
from stackviz.stacks.rebuild import rebuild
from stackviz.sync.ci import logs
from stackviz.sync.ci.listing import FEW
from stackviz.sync.running import worker
from tests.fake_github import check
from tests.sync.helpers import sweep_after, sync


@pytest.fixture(autouse=True)
def steady_clock(monkeypatch):
    """A seed takes the same course on a fast machine and on a busy one."""
    began, looks = timezone.now(), itertools.count()
    monkeypatch.setattr(timezone, "now", lambda: began + timedelta(milliseconds=next(looks)))
    monkeypatch.setattr(worker, "TASK_SECONDS", math.inf)
    monkeypatch.setattr(logs, "_STEP_TIME", timedelta.max)


class Team:
    """Does random things to a repository."""

    def __init__(self, repo, seed):
        self.repo, self.random, self.lands = repo, random.Random(seed), {}

    def act(self):
        opened = [number for number, pull in self.repo.pulls.items() if pull["state"] == "OPEN"]
        actions = [self.run_ci, self.run_ci, self.push, self.review, self.land, self.repo.close]
        if not opened or self.random.random() < 0.15:
            self.submit()
        elif self.lands and self.random.random() < 0.15:
            self.repo.revert(*self.lands.popitem())
        else:
            self.random.choice(actions)(self.random.choice(opened))

    def submit(self):
        first = len(self.repo.pulls) + 1
        numbers = list(range(first, first + self.random.randint(1, 4)))
        self.repo.open_stack(numbers)
        for number in numbers:
            self.run_ci(number)

    def run_ci(self, number):
        runs = [check(f"pull / build {n}") for n in range(FEW)]  # too many to be listed unasked
        for name in "ab":
            runs.append(
                check(f"pull / {name}", self.random.choice(["FAILURE", None, "SUCCESS", "SUCCESS"]))
            )
            self.repo.annotations[runs[-1]["databaseId"]] = [f"FAILED t.py::test_{name}"]
        self.repo.set_checks(number, runs)

    def push(self, number):
        self.repo.push(number)
        self.run_ci(number)

    def review(self, number):
        self.repo.review(number, "bob", self.random.choice(["APPROVED", "CHANGES_REQUESTED"]))

    def land(self, number):
        self.lands[number] = self.repo.land(number)


def standing(row):
    """What does not depend on having watched: a first sync cannot know earlier pushes."""
    pull, stack = row.answer, row.stack.answer
    outcomes = [event.kind for event in pull.events if event.kind in ("landed", "reverted")]
    if pull.state != "open":
        return pull.state, outcomes
    causes = [(cause.text, cause.origin, cause.origin_certain) for cause in pull.ci.causes]
    blockers = [blocker.kind for blocker in pull.blockers]
    return outcomes, pull.parent, pull.ci.state, causes, blockers, stack.verdict, stack.landable


@pytest.mark.parametrize("seed", range(4))
def test_polling_ends_where_a_first_sync_does(repo, seed):
    repo.clock = datetime.now(UTC) - timedelta(hours=3)
    team = Team(repo, seed)
    sync()
    for _ in range(25):
        team.act()
        sweep_after(team.random.choice([0, 60, 60]))
    sweep_after(3600)
    # Nor can it know which failures passed on a re-run.
    FailureSighting.objects.all().delete()
    rebuild(Repository.objects.get(), repo.pulls)
    watched = {row.number: standing(row) for row in PullRequest.objects.all()}

    Repository.objects.all().delete()
    sync()

    assert watched.keys() == repo.pulls.keys()
    assert watched == {row.number: standing(row) for row in PullRequest.objects.all()}
