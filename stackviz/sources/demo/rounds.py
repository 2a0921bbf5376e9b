"""The demo as a sync would have met it: a few polls over the last days."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from stackviz.snapshot import CommitSnapshot, Incident, PullSnapshot
from stackviz.sources.demo import NAME, TEAMS, observe, past, story
from stackviz.sources.demo.builder import World

INCIDENTS = [
    Incident(
        title="ROCm runners are running out of disk space",
        url=f"https://github.com/{NAME}/issues/47950",
    )
]
MERGE_RULES = f"""
- name: Maintainers
  patterns: ['*']
  approved_by: [{", ".join(login for team in TEAMS.values() for login in team)}]
  mandatory_checks_name: [EasyCLA, Lint, pull]
"""

# Hours before now. A push is remembered only if a poll sees it before the next push.
_POLLS = [98, 57, 26, 0]


class Round(NamedTuple):
    at: datetime
    pulls: list[PullSnapshot]
    commits: list[CommitSnapshot]


def rounds(now: datetime) -> Iterator[Round]:
    """Each round holds what changed since the one before. The last is at `now`."""
    world = World(now)
    story.tell(world)
    past.tell(world)
    commits = sorted(world.commits, key=lambda commit: commit.committed_at)
    seen: dict[int, datetime | None] = {}
    for hours in _POLLS:
        at = world.ago(hours)
        changes = {n: observe.last_change(p, at) for n, p in world.pulls.items() if p.fetched}
        pulls = [
            observe.snapshot(world.pulls[number], at, INCIDENTS if at == now else [])
            for number, changed in changes.items()
            if changed != seen.get(number)
        ]
        due = [commit for commit in commits if commit.committed_at <= at]
        seen, commits = changes, commits[len(due) :]
        yield Round(at, pulls, due)
