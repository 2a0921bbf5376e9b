"""The invented trunk's CI, and what a PR inherits from the commit that it sits on."""

from datetime import datetime
from typing import NamedTuple

from stackviz.snapshot import Checks, CommitSnapshot, CommitState
from stackviz.sources.demo import jobs, observe
from stackviz.sources.demo.builder import World
from stackviz.sources.demo.failures import called
from stackviz.sources.demo.pulls import Push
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
    """Newest first, as GitHub lists them."""
    return [each for each in reversed(commits) if each.commit.committed_at <= at]


def put_pushes_on(commits: list[TestedCommit], world: World) -> None:
    """Give every push its base, and the failures of that base."""
    for pull in world.pulls.values():
        for push in pull.pushes:
            earlier = until(commits, push.based_at or push.at)
            if base := next((each for each in earlier if pull.on_tip or not each.failures), None):
                exposed = set(jobs.EVERY_PUSH) - {each.job for each in push.failures}
                inherited = [failure for failure in base.failures if failure.job in exposed]
                push.base = base.commit.oid
                push.failures = [*push.failures, *called("broken_trunk", inherited)]
