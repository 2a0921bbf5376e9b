"""Twelve weeks of finished work, for the feed and the charts."""

import random
from itertools import product

from stackviz.sources.demo import TEAMS
from stackviz.sources.demo.builder import World

_STACKS = 60
_HOURS = 12 * 7 * 24
_SUBJECTS = {
    "codegen": ["the kernel emitter", "index arithmetic", "reduction splitting"],
    "trace": ["the bytecode walker", "guard evaluation", "closure capture"],
    "runtime": ["the launch queue", "event recording", "host callbacks"],
    "dist": ["ring all-reduce", "the device mesh", "gradient bucketing"],
    "quant": ["range calibration", "weight packing", "scale folding"],
    "alloc": ["the block cache", "pinned memory", "arena growth"],
    "export": ["the graph serialiser", "constant lifting"],
}
_CHANGES = [
    ["Add tests for {}", "Simplify {}", "Speed up {}"],
    ["Add type annotations to {}", "Log slow paths in {}", "Remove a copy from {}"],
    ["Handle empty tensors in {}", "Support bfloat16 in {}", "Document {}"],
]
_REVERTS = [
    ("nosignal", "Broke the Windows debug build"),
    ("ghfirst", "Fails an internal model test"),
    ("landrace", "Collides with a rename that landed an hour earlier"),
    ("nosignal", "Slow tests time out on trunk"),
    ("autorevert", "Reverted automatically: the same job failed on three commits"),
    ("ignoredsignal", "The ROCm failure was real"),
    ("nosignal", "Leaks memory in the nightly run"),
    ("weird", "Import time doubled"),
    ("ghfirst", "Diff reverted internally"),
]


def tell(world: World) -> None:
    rng = random.Random(7)
    subjects = [(area, subject) for area, names in _SUBJECTS.items() for subject in names]
    for index, ((area, subject), changes) in enumerate(
        rng.sample(list(product(subjects, _CHANGES)), _STACKS)
    ):
        author, reviewer, sheriff = rng.sample(rng.choice(list(TEAMS.values())), 3)
        titles = [f"[{area}] {change.format(subject)}" for change in changes]
        landed = 3 + _HOURS * ((index + rng.random()) / _STACKS) ** 1.3
        opened = landed + 4 + rng.lognormvariate(3.5, 1.1)
        chain = world.stack(author, opened, *titles[: rng.choice([1, 1, 2, 2, 3])])
        chain.submit(opened).review(landed + 2, reviewer).land(landed)
        if index % 6 == 5 and index // 6 < len(_REVERTS):
            chain = chain if index % 4 == 1 else chain.part(-1)
            chain.revert(landed - 5, sheriff, *_REVERTS[index // 6])
            chain.submit(landed - 24).land(landed - 30)
