"""How often blame is right. `BLAME_SEEDS=40 scripts/test -s -k planted` prints the figures."""

import os
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta

from stackviz.stacks.models import Repository
from tests.sync.helpers import stored, sync
from tests.sync.planted import Planted

SEEDS = int(os.environ.get("BLAME_SEEDS", "2"))
ROUNDS = 4


def test_a_planted_bug_is_never_landable_and_blame_is_seldom_wrong(github, db):
    results = defaultdict(Counter)
    for seed in range(SEEDS):
        Repository.objects.all().delete()
        repo = github.repo(f"example/planted-{seed}")
        repo.clock = datetime.now(UTC) - timedelta(hours=3)
        world = Planted(repo, seed)
        for _ in range(ROUNDS):
            known = set(world.heads)
            world.live_a_while()
            sync(repo.name)
            for row in stored(repo.name).pulls.select_related("stack"):
                landable = row.number in row.stack.answer.landable
                assert not (landable and world.heads[row.number].has_bug), (seed, row.number)
                # Each cause counts once, as its author first sees it.
                for cause in row.answer.ci.causes if row.number not in known else []:
                    results[world.truth(row.number, cause)][cause.blame] += 1
    for truth, blames in sorted(results.items()):
        right, unknown = blames[truth], blames["unknown"]
        print(truth, right, unknown, blames.total() - right - unknown, dict(blames))
    right = sum(blames[truth] for truth, blames in results.items())
    answered = sum(blames.total() - blames["unknown"] for blames in results.values())
    assert right > 0.8 * answered > 0
