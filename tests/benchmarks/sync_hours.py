"""A busy hour and a quiet one, for the real worker code on a simulated clock."""

import random
import sys
import time
from collections import defaultdict
from datetime import timedelta
from unittest import mock

import time_machine
from django.utils import timezone

from stackviz.sources.demo.text import Fail, drci_comment
from stackviz.stacks.models import PullRequest, Repository
from tests.benchmarks.generate import JOBS
from tests.benchmarks.sync_live import add_quiet_repositories
from tests.fake_github import check
from tests.sync.helpers import sweep, sync

TICK, HOUR = 10, 3600
IN_CI, CHANGED = 300, 150
DRCI_SECONDS = 900


def rows(github, repo):
    with (
        time_machine.travel(timezone.now() + timedelta(minutes=10), tick=False) as clock,
        mock.patch("time.sleep"),  # the client paces itself by the clock, which stands still here
    ):
        hour = BusyHour(repo, github.viewer)
        _run(github, clock, 120)
        yield "Busy hour: points", _run(github, clock, HOUR, hour.tick), 1500
        yield "Busy hour: REST requests", github.rest_requests, 1500
        yield (
            "Busy hour: a change to an own stack to the database, worst",
            max(hour.lags["focus"]),
            15,
            " s",
        )
        yield "Busy hour: a change to the database, worst", max(hour.lags["change"]), 90, " s"
        yield "Busy hour: a failed check to the database, worst", max(hour.lags["check"]), 180, " s"
        _run(github, clock, 300)
        clock.shift(timedelta(hours=7))  # until nothing is hot
        _run(github, clock, 300)
        yield (
            "Quiet hour, with its scan and the own stacks: points",
            _run(github, clock, HOUR),
            None,
        )
        Repository.objects.update(followed=False)
        sync(*add_quiet_repositories(github, 50))
        yield "50 quiet repositories: points an hour", _run(github, clock, 3 * HOUR) / 3, 300


def _run(github, clock, seconds, tick=lambda second: None):
    github.requests.clear()
    github.points_left, github.reset_at = 5000, int(time.time()) + HOUR
    for second in range(0, seconds, TICK):
        tick(second)
        clock.shift(TICK)
        sweep(focus=True)
    print(github.spending, file=sys.stderr)
    return github.points


class BusyHour:
    """300 PRs run CI and a quarter fail a job. Dr. CI edits 1,200 times. 150 PRs change.

    A re-run fails on 12 of the viewer's PRs, which are otherwise idle.
    """

    def __init__(self, repo, viewer):
        self.repo, rng = repo, random.Random(1)
        numbers = [number for number, pull in repo.pulls.items() if pull["state"] == "OPEN"]
        own = [n for n in numbers if repo.pulls[n]["author"]["login"] == viewer][:12]
        numbers = [number for number in numbers if number not in own]
        self.numbers = rng.sample(numbers, min(IN_CI, len(numbers)))
        times = range(0, HOUR - 200, TICK)
        self.fails_at = {n: rng.choice(times) for n in self.numbers[::4]}
        self.changes_at = {n: rng.choice(times) for n in self.numbers[:CHANGED]}
        self.reruns_at = {n: rng.choice(times) for n in own}
        self.reports_at = {n: rng.randrange(0, DRCI_SECONDS, TICK) for n in self.numbers}
        self.passed = [check(job) for job in JOBS]
        self.running = [check(job, None) for job in JOBS]
        self.failure = check(JOBS[-1], "FAILURE")
        repo.annotations[self.failure["databaseId"]] = ["AssertionError: 1 != 2"]
        self.lags, self.unseen = defaultdict(list), {}
        for number in self.numbers:
            repo.pulls[number].update(headRefOid=f"{number:040x}", statusCheckRollup=self.running)
            self._touch(number)

    def tick(self, second):
        self._look(second)
        done = len(JOBS) * second // (HOUR - TICK)
        checks = self.passed[:done] + self.running[done:]
        for number in self.numbers:
            failed = second >= self.fails_at.get(number, HOUR)
            self.repo.set_checks(number, [*checks[:-1], self.failure] if failed else checks)
            if second == self.fails_at.get(number):
                self.unseen["check", number] = second
            if second == self.changes_at.get(number):
                self._touch(number, title="Retitled")
                self.unseen["change", number] = second
            if second % DRCI_SECONDS == self.reports_at[number]:
                self._report(number, failed, len(JOBS) - done)
        for number in [n for n, at in self.reruns_at.items() if at == second]:
            self.repo.set_checks(number, [*self.passed[:-1], self.failure])
            self.unseen["focus", number] = second

    def _touch(self, number, **fields):
        self.repo.pulls[number].update(updatedAt=f"{timezone.now():%Y-%m-%dT%H:%M:%SZ}", **fields)

    def _report(self, number, failed, pending):
        self._touch(number)
        pull = self.repo.pulls[number]
        failures = [Fail(JOBS[-1], "AssertionError: 1 != 2")] if failed else []
        body = drci_comment(self.repo.name, number, pull["headRefOid"], failures, pending)
        pull["comments"][0].update(body=body, updatedAt=pull["updatedAt"])

    def _look(self, second):
        for (kind, number), since in list(self.unseen.items()):
            answer = PullRequest.objects.get(number=number).answer
            failed = any(failure.job == JOBS[-1] for failure in answer.ci.failures)
            if answer.title == "Retitled" if kind == "change" else failed:
                self.lags[kind].append(second - since)
                del self.unseen[kind, number]
            assert second - since < 600, f"The {kind} on #{number} was never noticed"
