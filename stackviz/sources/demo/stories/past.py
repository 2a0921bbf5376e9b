"""Twelve weeks of finished work, for the trunk, the feed and the charts."""

import random
from itertools import cycle, product

from stackviz.sources.demo import TEAMS, failures, jobs
from stackviz.sources.demo.builder import Chain, World
from stackviz.sources.demo.failures import called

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
_COMPILER_AREAS = {"codegen", "trace", "export"}
_CHANGES = [
    ["Add tests for {}", "Simplify {}", "Speed up {}"],
    ["Add type annotations to {}", "Log slow paths in {}", "Remove a copy from {}"],
    ["Handle empty tensors in {}", "Support bfloat16 in {}", "Document {}"],
]
_PINNED = ["LLVM commit", "benchmark results", "CUDA image", "model list", "ROCm image"]
_REVERTS = [  # its class, its reason, and the job that it broke
    ("nosignal", "Broke the debug build", jobs.SLOW),
    ("ghfirst", "Fails an internal model test", None),
    ("landrace", "Collides with a rename that landed an hour earlier", jobs.BUILD),
    ("nosignal", "Slow tests time out on trunk", jobs.SLOW),
    ("autorevert", "Reverted automatically: the same job failed on three commits", jobs.CPU[0]),
    ("ignoredsignal", "The ROCm failure was real", jobs.ROCM[0]),
    ("nosignal", "Leaks memory in the nightly run", jobs.SLOW),
    ("weird", "Import time doubled", None),
    ("ghfirst", "Diff reverted internally", None),
]


def _breaks(world: World) -> None:
    """Twice in the last day the trunk was broken, and then fixed by another PR."""

    def approved(author: str, hours: float, reviewer: str, title: str) -> Chain:
        return world.stack(author, hours, title).submit(hours).review(hours - 0.2, reviewer)

    rename = approved("felix", 38, "amara", "[runtime] Rename Stream.query to is_done")
    rename.land(23.5, breaks=failures.RENAMED)
    fix = approved("felix", 23.3, "diego", "[runtime] Fix the last caller of Stream.query")
    fix.land(21.5, fixes=failures.RENAMED)

    approved("lena", 42, "noor", "[kernels] Use wider tiles for fp8").land(
        20, breaks=failures.SPLIT_K
    )
    fix = approved("lena", 4.5, "noor", "[kernels] Keep the narrow fp8 tiles on ROCm")
    fix.land(2.7, fixes=failures.SPLIT_K)


def _updates(world: World) -> None:
    for hours, pinned in zip(range(1, 14 * 24, 5), cycle(_PINNED)):
        world.commit(hours + 0.25, f"Update the pinned {pinned}")


def _finished_stacks(world: World) -> None:
    rng = random.Random(7)
    subjects = [(area, subject) for area, names in _SUBJECTS.items() for subject in names]
    for index, ((area, subject), changes) in enumerate(
        rng.sample(list(product(subjects, _CHANGES)), _STACKS)
    ):
        team = TEAMS["Compiler" if area in _COMPILER_AREAS else "Runtime"]
        author, reviewer, sheriff = rng.sample(team, 3)
        titles = [f"[{area}] {change.format(subject)}" for change in changes]
        landed = 3 + _HOURS * ((index + rng.random()) / _STACKS) ** 1.5
        opened = landed + 4 + rng.lognormvariate(3.5, 1.1)
        flake = rng.choice([failures.FLAKY_TIMER, failures.RENDEZVOUS])
        chain = world.stack(author, opened, *titles[: rng.choice([1, 1, 2, 2, 3])])
        chain.submit(opened, called("retried", flake) if index % 4 == 3 else []).review(
            landed + 2, reviewer
        ).land(landed)
        if index % 6 == 5 and index // 6 < len(_REVERTS):
            chain = chain if index % 4 == 1 else chain.part(-1)
            kind, why, job = _REVERTS[index // 6]
            broke = jobs.failing([job] if job else [], why)
            chain.revert(landed - 5, sheriff, kind, why, broke=broke)
            chain.amend().submit(landed - 24, rebase=True).land(landed - 30)


CHAPTERS = [_breaks, _updates, _finished_stacks]
