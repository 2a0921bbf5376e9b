"""The demo as a sync would have met it: a few polls over the last days."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from stackviz.snapshot import Incident, PullSnapshot
from stackviz.sources.demo import NAME, TEAMS, observe, stories, team_name, trunk
from stackviz.sources.demo.builder import World

INCIDENTS = [
    Incident(
        title="ROCm runners are running out of disk space",
        url=f"https://github.com/{NAME}/issues/47950",
    )
]
CI_LABELS = ["ciflow/binaries", "ciflow/periodic", "ciflow/trunk"]
APPROVER_TEAMS = {team_name(name): logins for name, logins in TEAMS.items()}
MERGE_RULES = f"""
- name: Maintainers
  patterns: ['*']
  approved_by: [{", ".join(APPROVER_TEAMS)}]
  mandatory_checks_name: [EasyCLA, Lint, pull]
"""

# Hours before now. A push is remembered only if a poll sees it before the next push.
_POLLS = [98, 57, 26, 15, 0]


class Round(NamedTuple):
    at: datetime
    pulls: list[PullSnapshot]  # those that changed since the round before
    trunk: list[trunk.TestedCommit]  # all of it so far, newest first


def rounds(now: datetime) -> Iterator[Round]:
    """The last is at `now`."""
    world = World(now)
    stories.tell(world)
    commits = trunk.tested_commits(world)
    trunk.put_pushes_on(commits, world)
    by_oid = {each.commit.oid: each for each in commits}
    seen: dict[int, datetime | None] = {}
    for hours in _POLLS:
        at = world.ago(hours)
        changes = {n: observe.last_change(p, at) for n, p in world.pulls.items() if p.fetched}
        pulls = [
            observe.snapshot(world.pulls[number], at, INCIDENTS if at == now else [])
            for number, changed in changes.items()
            if changed != seen.get(number)
        ]
        for pull in pulls:
            base = by_oid.get(world.pulls[pull.number].head(at).base or "")
            if base and pull.checks and pull.checks.failed:
                pull.trunk_checks = base.checks
        seen = changes
        yield Round(at, pulls, trunk.until(commits, at))
