"""A seeded, invented repository of any size, as snapshots.

`python -m tests.benchmarks.generate large` stores one in STACKVIZ_HOME.
"""

import random
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from stackviz.snapshot import Checks, CommitSnapshot, PullSnapshot
from stackviz.sources.demo import NAME, jobs, observe
from stackviz.sources.demo.builder import Chain, World
from stackviz.sources.demo.pulls import Pull


class Size(NamedTuple):
    open: int
    finished: int


SIZES = {"small": Size(100, 400), "large": Size(3_000, 20_000)}
CHECKS = 200
DEEPEST = 40
AUTHORS = [f"dev{n}" for n in range(300)]
VIEWER = AUTHORS[0]
TEAM = AUTHORS[:12]
MERGE_RULES = f"""
- name: Everyone
  patterns: ['*']
  approved_by: [{", ".join(AUTHORS)}]
  mandatory_checks_name: [EasyCLA, Lint, pull]
"""

JOBS = [*jobs.EVERY_PUSH, *jobs.MODELS, *jobs.MATRIX, *jobs.shards("slow / gcc", "slow", 50, "xl")]
JOBS = JOBS[:CHECKS]
_TEST_JOBS = [job for job in JOBS if "/ test" in job]
_AREAS = ["codegen", "trace", "runtime", "dist", "quant", "alloc", "export", "metal"]
_VERBS = ["Fix", "Add", "Remove", "Speed up", "Simplify", "Support", "Cache", "Fuse"]
_NOUNS = "kernel guard stride buffer graph tensor stream shard layout epilogue dtype hook".split()  # noqa: SIM905
# A median of 2 and a long tail, as in pytorch/pytorch.
_DEPTHS = {1: 45, 2: 22, 3: 12, 4: 8, 6: 6, 9: 4, 15: 2, 25: 0.7, DEEPEST: 0.3}


class Generated(NamedTuple):
    """One stack. `pulls` runs from the bottom up; `commits` are its lands and reverts."""

    pulls: list[PullSnapshot]
    commits: list[CommitSnapshot]


def stacks(size: Size, seed: int = 1, now: datetime | None = None) -> Iterator[Generated]:
    """Finished stacks, then open ones, numbered from 1. The first open one is the deepest."""
    rng, now = random.Random(seed), now or datetime.now(UTC)
    number = 1
    while number <= size.finished + size.open:
        finished = number <= size.finished
        left = size.finished + (0 if finished else size.open) - number + 1
        depth = rng.choices(list(_DEPTHS), list(_DEPTHS.values()))[0]
        depth = min(left, DEEPEST if number == size.finished + 1 else depth)
        chain = _chain(rng, World(now), number, depth)
        (_finish if finished else _work_on)(rng, chain)
        yield Generated([_snapshot(pull, now) for pull in chain.pulls], chain.world.commits)
        number += depth


def _chain(rng: random.Random, world: World, first: int, depth: int) -> Chain:
    author = AUTHORS[int(len(AUTHORS) * rng.random() ** 1.6)]  # a few people write many stacks
    mode = "classic" if depth > 1 or rng.random() < 0.3 else "branches"
    pulls: list[Pull] = []
    for number in range(first, first + depth):
        title = f"[{rng.choice(_AREAS)}] {rng.choice(_VERBS)} {_words(rng, 4)} {number}"
        pull = _Pull(number, title, author, mode, pulls[-1] if pulls else None)
        pull.body = "\n\n".join(_words(rng, 40) for _ in range(rng.randint(1, 6)))
        pull.labels = [f"module: {rng.choice(_AREAS)}", "topic: not user facing"]
        pull.asked = rng.sample(AUTHORS, 2)
        pulls.append(pull)
    return Chain(world, pulls)


class _Pull(Pull):
    @property
    def head_ref(self) -> str:
        if self.mode == "branches":
            return f"{self.author}/change-{self.number}"
        return f"gh/{self.author}/{self.number}/head"


def _words(rng: random.Random, count: int) -> str:
    return " ".join(rng.choices(_NOUNS, k=count))


def _finish(rng: random.Random, chain: Chain) -> None:
    ended = rng.uniform(48, 365 * 24)
    chain.submit(ended + 4 + rng.expovariate(1 / 72))
    fate = rng.random()
    if fate < 0.15:
        chain.close(ended)
        return
    chain.review(ended + 2, rng.choice(AUTHORS)).land(ended)
    if fate > 0.94:
        kind = rng.choice(["nosignal", "ghfirst", "landrace", "weird"])
        chain.revert(ended - 5, rng.choice(AUTHORS), kind, f"Broke the {_words(rng, 3)} test")
        chain.submit(ended - 20).land(ended - 30)


def _work_on(rng: random.Random, chain: Chain) -> None:
    pushed = 3 + rng.expovariate(1 / 300)
    depth = len(chain.pulls)
    culprit = rng.randrange(depth) if rng.random() < 0.35 or depth == DEEPEST else depth
    broken = _failure(rng, 2000, "new")
    failures = [
        list({f.job: f for f in [*_noise(rng), *(broken if index >= culprit else [])]}.values())
        for index in range(depth)
    ]
    chain.set(draft=rng.random() < 0.15 and depth < DEEPEST)
    chain.submit(pushed, *failures, running=rng.choice([0] * 19 + [30]))
    for pull in chain.pulls:
        for _ in range(rng.randint(0, 4)):
            chain.say(pushed - 0.5, rng.choice(AUTHORS), _words(rng, 30), pull)
    approved = rng.randint(0, depth)
    chain.part(0, approved).review(pushed - 1, rng.choice(AUTHORS))
    if approved == depth > culprit and rng.random() < 0.3:
        chain.merge(pushed - 1.5).merge_fails(pushed - 2, [failure.job for failure in broken])


def _noise(rng: random.Random) -> list[jobs.Fail]:
    kinds = rng.choices(["flaky", "broken_trunk", "unstable"], k=rng.choice([0, 0, 1, 1, 2, 4]))
    return [failure for kind in kinds for failure in _failure(rng, 40, kind)]


def _failure(rng: random.Random, distinct: int, category: str) -> list[jobs.Fail]:
    test = rng.randrange(distinct)
    area, noun = _AREAS[test % len(_AREAS)], _NOUNS[test % len(_NOUNS)]
    error = f"test/{area}/test_{noun}.py::{noun.title()}Test::test_{category}_case_{test}"
    return jobs.failing(rng.sample(_TEST_JOBS, rng.randint(1, 4)), error, category)


def _snapshot(pull: Pull, now: datetime) -> PullSnapshot:
    snapshot = observe.snapshot(pull, now, [])
    if snapshot.state != "OPEN":
        snapshot.checks = snapshot.ancestry = snapshot.files = None
        return snapshot
    failed = snapshot.checks.failed
    names = {check.name for check in failed}
    rest = [job for job in JOBS if job not in names]
    done = len(rest) - snapshot.checks.running_count
    snapshot.checks = Checks(
        sha=snapshot.head_sha,
        passed_count=done,
        failed_count=len(failed),
        running_count=len(rest) - done,
        passed=rest[:done],
        failed=failed,
        running=rest[done:],
    )
    return snapshot


def load(size: Size):
    """Put the repository through the real store, and return its row."""
    from django.utils import timezone

    from stackviz.stacks import repositories, store, trunk

    repository = repositories.ensure(NAME, private=False)
    repositories.update(repository, default_branch="main", merge_bot=True, merge_rules=MERGE_RULES)
    repositories.update(repository, incidents_json="[]")
    print(f"Storing {sum(size):,} PRs…", file=sys.stderr)
    pulls, commits = [], []
    for stack in stacks(size):
        pulls += stack.pulls
        commits += stack.commits
        if len(pulls) >= 200 or pulls[-1].number == sum(size):
            trunk.save_commits(repository, commits, quiet=True)
            store.save_pulls(repository, pulls, quiet=True)
            pulls, commits = [], []
    repositories.update(repository, synced_at=timezone.now())
    return repository


if __name__ == "__main__":
    import os

    import django

    from stackviz.server import database

    os.environ["DJANGO_SETTINGS_MODULE"] = "stackviz.settings"
    django.setup()
    database.prepare()
    load(SIZES[sys.argv[1]])
