"""The invented trunk's CI, and what a PR inherits from the commit that it sits on."""

from bisect import bisect_right
from datetime import datetime
from typing import NamedTuple

from stackviz.snapshot import Checks, CommitSnapshot, CommitState
from stackviz.sources.demo import jobs, observe
from stackviz.sources.demo.builder import Push, World
from stackviz.sources.demo.failures import called
from stackviz.sources.demo.text import Fail


class TestedCommit(NamedTuple):
    commit: CommitSnapshot
    failures: list[Fail]

    @property
    def state(self) -> CommitState:
        oid, at = self.commit.oid, self.commit.committed_at
        return CommitState(sha=oid, at=at, state="failing" if self.failures else "passing")

    @property
    def checks(self) -> Checks:
        push = Push(self.commit.committed_at, self.commit.oid, [], self.failures)
        return observe.checks(push, jobs.EVERY_COMMIT)


def tested_commits(world: World) -> list[TestedCommit]:
    """Oldest first."""
    tested, failures = [], list[Fail]()
    for commit in sorted(world.commits, key=lambda commit: commit.committed_at):
        failures = [*failures, *world.broken_by.get(commit.oid, [])]
        failures = [each for each in failures if each not in world.fixed_by.get(commit.oid, [])]
        tested.append(TestedCommit(commit, failures))
    return tested


def until(commits: list[TestedCommit], at: datetime) -> list[TestedCommit]:
    return commits[: bisect_right(commits, at, key=lambda each: each.commit.committed_at)]


def put_pushes_on(commits: list[TestedCommit], world: World) -> None:
    """Give every push its base, and the failures of that base that the PR does not fix."""
    for pull in world.pulls.values():
        fixes = [f for change in pull.changes for f in world.fixed_by.get(change.commit or "", [])]
        for push in pull.pushes:
            if earlier := until(commits, push.based_at or push.at):
                base = earlier[-1]
                exposed = set(jobs.EVERY_PUSH) - {each.job for each in [*push.failures, *fixes]}
                inherited = [failure for failure in base.failures if failure.job in exposed]
                push.base = base.commit.oid
                push.failures = [*push.failures, *called("broken_trunk", inherited)]
