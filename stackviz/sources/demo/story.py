"""What the invented team is working on. Times are hours before now."""

from stackviz.sources.demo import VIEWER, jobs
from stackviz.sources.demo.builder import World
from stackviz.sources.demo.jobs import BROKEN_ROCM, FLAKY_TIMER, failing

_OPERATORS = """abs addmm argmax avg_pool bmm cat clamp conv1d conv2d cumsum dropout embedding erf
expand flip gather gelu group_norm index_put layer_norm linspace log_softmax masked_fill max_pool
mean nonzero pad permute repeat roll scatter_add sigmoid silu slice softmax sort split topk tril
upsample where"""


def tell(world: World) -> None:
    for chapter in (_viewer, _failures, _full_disk, _merges, _reverts, _reviews, _shapes):
        chapter(world)


def _viewer(world: World) -> None:
    # One mistake in the middle of a stack, over a bottom that can land.
    epilogues = world.stack(
        VIEWER,
        140,
        "[codegen] Move pointwise lowering into its own module",
        "[codegen] Describe epilogues as expression trees",
        "[codegen] Fuse bias and activation into convolutions",
        "[codegen] Add cost heuristics for epilogue fusion",
        "[codegen] Fuse epilogues by default",
    ).submit(140)
    epilogues.part(0, 3).review(110, "tomas")
    epilogues.part(0, 1).land(90)
    epilogues.part(3).set(asked=["tomas"])
    epilogues.part(1).submit(30, [], jobs.STRIDES)
    epilogues.part(1).submit(0.9, FLAKY_TIMER, jobs.CONV + BROKEN_ROCM)

    # Reverted yesterday, together with the PRs that had landed above it.
    keys = world.stack(
        VIEWER,
        125,
        "[cache] Hash graphs without their debug names",
        "[cache] Put the compiler's flags in the cache key",
        "[cache] Share compiled kernels between processes",
        "[cache] Evict by size as well as by age",
        "[cache] Report hits and misses in the compile log",
    ).submit(125, [], [], jobs.PICKLE)
    keys.submit(68).part(0, 4).review(52, "yuki").land(33)
    keys.part(4).set(asked=["yuki"])
    keys.pulls[1].body = "Differential Revision: D70412233"
    keys.part(1, 4).revert(
        25,
        "amara",
        "nosignal",
        "Broke the macOS wheel build",
        "test_flags_round_trip and test_key_is_stable fail on arm64 since this landed. "
        "Please add ciflow/binaries before you reland.",
    )

    world.stack(
        VIEWER,
        46,
        "[shapes] Simplify floor division of known multiples",
        "[shapes] Drop guards that an earlier guard implies",
        "[shapes] Print symbolic sizes in error messages",
    ).submit(46, FLAKY_TIMER, []).review(0.4, "priya")

    world.stack(
        VIEWER,
        19,
        "[autotune] Time candidates in a subprocess",
        "[autotune] Remember the winners on disk",
    ).set(asked=["oskar", "tomas"]).submit(19, BROKEN_ROCM)

    schema = world.stack(
        VIEWER,
        5,
        "[export] Give the schema a version",
        "[export] Serialise dynamic dimensions",
        "[wip] [export] Load graphs saved by older releases",
    ).set(draft=True)
    schema.submit(5, [], [], jobs.STYLE + jobs.NO_LABEL + jobs.UNSTABLE_KERNELS[:1])
    schema.part(2).set(labels=[])


def _failures(world: World) -> None:
    # Since the previous push, one cause is new, one still fails and one is fixed.
    guards = world.stack(
        "tomas",
        100,
        "[trace] Guard on the key order of dictionaries",
        "[trace] Inline functools.partial",
        "[trace] Follow generators across graph breaks",
        "[trace] Remove the legacy frame evaluator",
    ).submit(100, jobs.GUARDS + jobs.PICKLE + jobs.WARP)
    guards.submit(60, jobs.GUARDS + jobs.PICKLE).submit(9, jobs.GUARDS + jobs.ALIASES)
    guards.part(0, 2).review(80, VIEWER)

    world.stack(
        "felix",
        55,
        "[alloc] Let pools give memory back to the driver",
        "[alloc] Pass a size limit to trim()",
        "[alloc] Trim idle pools after each step",
    ).submit(55, jobs.OVERLOAD, []).review(40, "lena")

    world.stack("noor", 28, "[dist] Overlap all-gather with the first matmul").submit(
        28, failing(jobs.MODELS + jobs.WINDOWS[1:], "ConnectionError: model hub is down", "flaky")
    ).review(22, "diego")

    errors = [
        "ImportError: cannot import name 'DType' from 'lumen._core'",
        "test/core/test_promotion.py::PromotionTest::test_int_with_bf16",
        "AttributeError: 'ScalarType' object has no attribute 'itemsize'",
    ]
    everything = [
        *failing(jobs.MATRIX[:110], errors[0]),
        *failing(jobs.MATRIX[110:135], errors[1]),
        *failing(jobs.MATRIX[135:144], errors[2]),
        *failing(jobs.MATRIX[144:147], "", "cancelled"),
        *failing(jobs.MATRIX[147:], jobs.EXIT_1),
    ]
    world.stack("oskar", 14, "[core] Replace the dtype enum with a class").submit(14, everything)

    world.stack("diego", 0.05, "[io] Map checkpoints into memory").submit(0.05, running=20)


def _full_disk(world: World) -> None:
    def full(names: list[str]) -> list[jobs.Fail]:
        return failing(names, jobs.FULL_DISK)

    world.stack(
        "lena", 7, "[kernels] Add a paged attention kernel", "[kernels] Use it when decoding"
    ).submit(7, full(jobs.ROCM[2:5]) + BROKEN_ROCM, full(jobs.ROCM[3:4])).review(6.5, "felix")
    world.stack("yuki", 4, "[sched] Order reductions by their memory traffic").submit(
        4, full(jobs.ROCM[4:]) + FLAKY_TIMER
    ).review(3, "oskar")
    world.stack(
        "amara", 3, "[quant] Pack int4 weights at load time", "[quant] Add an int4 matmul"
    ).set(asked=["noor"]).submit(
        3, BROKEN_ROCM, full(jobs.ROCM[2:4]) + failing(jobs.CPU[:1], jobs.EXIT_1)
    )


def _merges(world: World) -> None:
    world.stack(
        "yuki",
        64,
        "[sched] Track buffer lifetimes across fused groups",
        "[sched] Reuse dead buffers in place",
    ).submit(64, jobs.ALIASES).submit(2.5, running=4).review(2, "tomas").merge(0.6)

    # Many unrelated failures with few causes, and a merge that failed on other jobs.
    noise = [
        *jobs.UNSTABLE_KERNELS,
        *failing(jobs.MODELS[:7], "ConnectionError: model hub is down", "flaky"),
        *BROKEN_ROCM,
        *FLAKY_TIMER,
    ]
    norms = world.stack(
        "priya",
        96,
        "[decomp] Decompose batch norm in inference",
        "[decomp] Compute variance in one pass",
        "[decomp] Decompose layer norm",
        "[decomp] Keep the statistics of norms in float32",
        "[decomp] Delete the hand-written norm lowerings",
    ).submit(96, [], [], noise, BROKEN_ROCM)
    norms.part(0, 3).review(70, VIEWER).merge(13).merge_fails(11, jobs.MACOS)
    norms.pulls[2].pushes[-1].running = len(jobs.MACOS)  # they are being run again
    norms.part(3).set(asked=["oskar"])

    world.stack("amara", 27, "[runtime] Name the threads of the launch queue").submit(
        27, BROKEN_ROCM
    ).review(8, "lena")


def _reverts(world: World) -> None:
    # Reverted, mended, and about to land again as the same PR.
    scan = world.stack("diego", 190, "[kernels] Scan with warp shuffles").submit(190)
    scan.review(170, "felix").land(130)
    scan.revert(118, "lena", "ignoredsignal", "cumsum is wrong when the last warp is partial")
    scan.submit(100, jobs.WARP).submit(1.5, running=9)

    # Reverted, closed, and back as a new PR.
    first = world.stack("noor", 260, "[dist] Reshard checkpoints while loading").submit(260)
    first.review(230, "amara").land(200)
    first.revert(180, "felix", "ghfirst", "Breaks an internal training job").close(50)
    again = world.stack("noor", 47, "[Reland] [dist] Reshard checkpoints while loading")
    again.set(body=f"Reland of #{first.pulls[0].number}, now with uneven meshes.")
    again.submit(47, jobs.RESHARD).submit(12, BROKEN_ROCM).review(5, "amara")
    again.merge(0.3, ignoring=[failure.job for failure in BROKEN_ROCM])


def _reviews(world: World) -> None:
    world.stack(
        "oskar",
        75,
        "[ir] Make nodes immutable",
        "[ir] Intern constants",
        "[ir] Compare graphs by structure",
        "[ir] Remove common subexpressions",
    ).set(asked=[VIEWER]).submit(75, FLAKY_TIMER, [])

    world.stack("lena", 21, "[profile] Export traces for Perfetto").set(asked=[VIEWER]).submit(21)

    streams = world.stack(
        "felix",
        230,
        "[runtime] Give each graph its own stream",
        "[runtime] Capture graphs lazily",
        "[runtime] Replay captured graphs from C++",
    ).submit(230)
    streams.part(0, 1).review(205, "amara", "CHANGES_REQUESTED", "This races with the allocator.")
    streams.part(1).set(asked=["amara"])


def _shapes(world: World) -> None:
    titles = [f"[ops] Port {name}() to the new lowering API" for name in _OPERATORS.split()]
    ports = world.stack("priya", 210, *titles).submit(210)
    ports.part(0, 14).review(160, "oskar")
    ports.part(14).set(asked=["oskar"])
    ports.part(0, 6).land(100)
    ports.part(6).submit(17, *[[]] * 11, jobs.STRIDES)

    fork = world.stack(
        "yuki",
        44,
        "[vector] Add a portable SIMD wrapper",
        "[vector] Vectorise pointwise loops",
        "[vector] Use AVX-512 masks for loop tails",
        "[vector] Unroll by the register count",
    ).submit(44)
    fork.part(0, 2).review(29, "priya")
    fork.part(2).set(asked=["priya"])
    world.stack(
        "oskar", 10, "[vector] Add a NEON backend", "[vector] Test NEON on macOS", on=fork.pulls[1]
    ).set(asked=["yuki"]).submit(10, [], failing(jobs.MACOS, jobs.METAL))

    world.stack(
        "diego",
        85,
        "[io] Read shards in parallel",
        "[io] Verify checksums while reading",
        "[io] Resume an interrupted download",
        mode="direct",
    ).set(asked=["noor"]).submit(85).part(0, 1).review(58, "noor")

    docs = world.stack(
        "lena",
        160,
        "[docs] Rewrite the profiling guide",
        "[docs] Add a page on memory snapshots",
        mode="branches",
    ).submit(160)
    docs.review(135, "diego").part(0, 1).set(conflicts=True)

    # The bottom was amended and pushed alone, so the PR above holds its old revision.
    loops = world.stack(
        "tomas", 50, "[loops] Tile by cache size", "[loops] Interchange loops for locality"
    ).submit(50)
    loops.review(31, "yuki").part(0, 1).submit(8)

    # The bottom PR is only named in the lists.
    sparse = world.stack(
        "amara",
        36,
        "[sparse] Add a block-sparse layout",
        "[sparse] Convert from dense tensors",
        "[sparse] Multiply block-sparse matrices",
    ).set(ancestry_known=False, asked=["felix"])
    sparse.submit(36).part(0, 1).set(fetched=False)

    world.stack("tomas", 300, "[rfc] Trace through context managers").set(draft=True).submit(300)
