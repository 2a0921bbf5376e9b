"""The open stacks of the viewer's colleagues."""

from stackviz.sources.demo import VIEWER, failures, jobs, team_name
from stackviz.sources.demo.builder import World
from stackviz.sources.demo.failures import FLAKY_TIMER, called, full_disk, hub_is_down

_OPERATORS = """abs addmm argmax avg_pool bmm cat clamp conv1d conv2d cumsum dropout embedding erf
expand flip gather gelu group_norm index_put layer_norm linspace log_softmax masked_fill max_pool
mean nonzero pad permute repeat roll scatter_add sigmoid silu slice softmax sort split topk tril
upsample where"""


def _failures(world: World) -> None:
    # Since the previous push, one cause is new, one still fails and one is fixed.
    guards = world.stack(
        "tomas",
        100,
        "[trace] Guard on the key order of dictionaries",
        "[trace] Inline functools.partial",
        "[trace] Follow generators across graph breaks",
        "[trace] Remove the legacy frame evaluator",
    ).submit(100, failures.GUARDS + failures.PICKLE)
    guards.part(0, 1).amend()
    guards.submit(60, failures.GUARDS + failures.PICKLE).part(0, 1).amend()
    guards.submit(9, failures.GUARDS + failures.ALIASES)
    guards.part(0, 2).review(80, VIEWER)

    world.stack(
        "felix",
        55,
        "[alloc] Let pools give memory back to the driver",
        "[alloc] Pass a size limit to trim()",
        "[alloc] Trim idle pools after each step",
    ).submit(55, failures.OVERLOAD, []).review(40, "lena")

    world.stack("noor", 28, "[dist] Overlap all-gather with the first matmul").submit(
        28, hub_is_down(jobs.MODELS + jobs.WINDOWS[1:])
    ).review(22, "diego")

    world.stack("oskar", 14, "[core] Replace the dtype enum with a class").set(
        asked=["tomas"]
    ).submit(14, failures.EVERYTHING)

    world.stack("diego", 0.05, "[io] Map checkpoints into memory").set(
        asked=[team_name("Runtime")]
    ).submit(0.05, running=20)

    # Its author has put CI off.
    world.stack("felix", 11, "[no-ci] [alloc] Try a slab allocator for small tensors").set(
        asked=["lena"]
    ).submit(11, failures.DEFERRED)


def _full_disk(world: World) -> None:
    world.stack(
        "lena", 7, "[kernels] Add a paged attention kernel", "[kernels] Use it when decoding"
    ).submit(7, full_disk(jobs.ROCM[2:5]), full_disk(jobs.ROCM[3:4])).review(6.5, "felix")
    world.stack("yuki", 4, "[sched] Order reductions by their memory traffic").submit(
        4, full_disk(jobs.ROCM[4:]) + FLAKY_TIMER
    ).review(3, "oskar")
    world.stack(
        "amara", 3, "[quant] Pack int4 weights at load time", "[quant] Add an int4 matmul"
    ).set(asked=["noor"]).submit(
        3,
        [],
        full_disk(jobs.ROCM[2:4])
        + jobs.failing(jobs.CPU[:1], "Process completed with exit code 1."),
    )


def _merges(world: World) -> None:
    world.stack(
        "yuki",
        64,
        "[sched] Track buffer lifetimes across fused groups",
        "[sched] Reuse dead buffers in place",
    ).submit(64, failures.REUSE).amend().submit(2.5, running=4).review(2, "tomas").merge(0.6)

    # Many unrelated failures with few causes, and a merge that failed on other jobs.
    noise = failures.NO_BASELINE + hub_is_down(jobs.MODELS[:7]) + FLAKY_TIMER
    norms = (
        world.stack(
            "priya",
            96,
            "[decomp] Decompose batch norm in inference",
            "[decomp] Compute variance in one pass",
            "[decomp] Decompose layer norm",
            "[decomp] Keep the statistics of norms in float32",
            "[decomp] Delete the hand-written norm lowerings",
        )
        .submit(96)
        .submit(16, [], [], noise, [], rebase=True)
    )
    norms.set(on_tip=True).part(0, 3).review(70, VIEWER).merge(13).merge_fails(11, jobs.MACOS)
    norms.pulls[2].pushes[-1].running = len(jobs.MACOS)  # they are being run again
    norms.part(3).set(asked=["oskar"])

    world.stack("amara", 27, "[runtime] Name the threads of the launch queue").submit(27).review(
        8, "lena"
    )

    world.stack("diego", 16.5, "[io] Accept a path object wherever a file name goes").set(
        labels=["module: io"]
    ).submit(16.5, failures.NO_LABEL).review(12, "noor")


def _reverts(world: World) -> None:
    # Reverted, fixed, and about to land again as the same PR.
    scan = world.stack("diego", 190, "[kernels] Scan with warp shuffles")
    scan.submit(190, called("flaky", failures.WARP)).review(170, "felix").land(130)
    scan.revert(
        118,
        "lena",
        "ignoredsignal",
        "cumsum is wrong when the last warp is partial",
        broke=failures.WARP,
    )
    scan.submit(100, failures.WARP, rebase=True).amend().submit(1.5, running=9, rebase=True)

    # Reverted, closed, and back as a new PR.
    first = world.stack("noor", 260, "[dist] Reshard checkpoints while loading").submit(260)
    first.review(230, "amara").land(200)
    first.revert(180, "felix", "ghfirst", "Breaks an internal training job").close(50)
    again = world.stack("noor", 47, "[Reland] [dist] Reshard checkpoints while loading")
    again.set(body=f"Reland of #{first.pulls[0].number}, now with uneven meshes.", on_tip=True)
    again.submit(47, failures.RESHARD).amend().submit(12, rebase=True).review(5, "amara")
    again.merge(0.3, ignoring=[failure.job for failure in failures.SPLIT_K])


def _reviews(world: World) -> None:
    streams = world.stack(
        "felix",
        230,
        "[runtime] Give each graph its own stream",
        "[runtime] Capture graphs lazily",
        "[runtime] Replay captured graphs from C++",
    ).submit(230)
    streams.part(0, 1).review(205, "amara", "CHANGES_REQUESTED", "This races with the allocator.")
    streams.part(0, 1).discuss(
        112, (205, "amara", "A block freed here may be in use on another stream.")
    )
    streams.part(1).set(asked=["amara"])

    # Nobody has been asked.
    world.stack("noor", 31, "[dist] Time out a collective that one rank never joins").submit(31)


def _shapes(world: World) -> None:
    titles = [f"[ops] Port {name}() to the new lowering API" for name in _OPERATORS.split()]
    ports = world.stack("priya", 210, *titles).submit(210)
    ports.part(0, 14).review(160, "oskar")
    ports.part(14).set(asked=["oskar"])
    ports.part(0, 6).land(100)
    ports.part(17, 18).amend()
    ports.part(6).submit(17, *[[]] * 11, failures.GROUP_NORM, rebase=True)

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
    ).set(asked=["yuki"]).submit(10, [], failures.NEON)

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
    loops.review(31, "yuki").part(0, 1).amend().submit(8)

    # The bottom PR is only named in the lists.
    sparse = world.stack(
        "amara",
        36,
        "[sparse] Add a block-sparse layout",
        "[sparse] Convert from dense tensors",
        "[sparse] Multiply block-sparse matrices",
    ).set(ancestry_known=False, asked=["felix"])
    sparse.submit(36).part(0, 1).set(fetched=False)

    world.stack("tomas", 300, "[rfc] [trace] Trace through context managers").set(
        draft=True
    ).submit(300)


CHAPTERS = [_failures, _full_disk, _merges, _reverts, _reviews, _shapes]
