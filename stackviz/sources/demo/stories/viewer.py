"""The viewer's own stacks, and the reviews that she owes: one for each step that she can take."""

from stackviz.sources.demo import VIEWER, failures, team_name
from stackviz.sources.demo.builder import World
from stackviz.sources.demo.failures import CONV, FLAKY_TIMER, RENDEZVOUS, called

_FUSION = """\
A convolution followed by a bias and an activation takes three kernels today. With this PR it takes
one, as the last two become the convolution's **epilogue**.

| Model | Before | After |
|---|---|---|
| ResNet-50 | 4.1 ms | 3.3 ms |
| U-Net | 11.8 ms | 9.9 ms |

It stays behind `config.fuse_epilogues` until the last PR of the stack."""


def _to_fix(world: World) -> None:
    """One mistake in the middle of a stack, over a bottom that can land."""
    epilogues = world.stack(
        VIEWER,
        140,
        "[codegen] Move pointwise lowering into its own module",
        "[codegen] Describe epilogues as expression trees",
        "[codegen] Fuse bias and activation into convolutions",
        "[codegen] Add cost heuristics for epilogue fusion",
        "[codegen] Fuse epilogues by default",
    ).set(module="epilogue", on_tip=True)
    epilogues.describe(
        "Only moves code, to make room for the epilogues above.",
        "An `Epilogue` is a tree of pointwise operations on one accumulator. Nothing uses it yet.",
        _FUSION,
        "Fusing loses when the epilogue spills registers, so count them first.",
        "Turns on `config.fuse_epilogues`. No model in the nightly run gets slower.",
    )
    epilogues.submit(140).part(0, 3).review(110, "tomas")
    epilogues.part(0, 1).land(90)
    epilogues.part(3).set(asked=["tomas"])
    fusion = epilogues.part(2, 3)
    fusion.discuss(
        88,
        (110, "tomas", "The sum is rounded to `bfloat16` before the bias. Is that on purpose?"),
        (1, VIEWER, "It saves a register. Let's see what CI makes of it."),
    )
    fusion.amend()
    epilogues.part(1).submit(18, [], failures.STRIDES, rebase=True)
    fusion.amend().say(0.95, VIEWER, "Fixed the strides of channels-last outputs.")
    epilogues.part(2).submit(0.9, CONV)


def _reverted(world: World) -> None:
    """Yesterday, together with the PRs that had landed above it."""
    keys = world.stack(
        VIEWER,
        125,
        "[cache] Hash graphs without their debug names",
        "[cache] Put the compiler's flags in the cache key",
        "[cache] Share compiled kernels between processes",
        "[cache] Evict by size as well as by age",
        "[cache] Report hits and misses in the compile log",
    ).set(module="keys")
    keys.submit(125, [], [], failures.PICKLE).part(2, 3).amend()
    keys.submit(68, rebase=True).part(0, 4).review(52, "yuki").land(33)
    keys.part(4).set(asked=["yuki"])
    keys.part(1, 2).describe(
        "An `-O0` kernel was served to an `-O3` build.\n\nDifferential Revision: D70412233"
    )
    keys.part(1, 4).revert(
        25,
        "amara",
        "nosignal",
        "Broke the macOS wheel build",
        "test_flags_round_trip fails on arm64 since this landed. "
        "Please add ciflow/binaries before you reland.",
        broke=failures.WHEEL,
    )


def _to_land(world: World) -> None:
    world.stack(
        VIEWER,
        46,
        "[shapes] Simplify floor division of known multiples",
        "[shapes] Drop guards that an earlier guard implies",
        "[shapes] Print symbolic sizes in error messages",
    ).describe(
        "`(4 * n) // 4` becomes `n`.",
        "`n > 8` makes `n > 1` needless. This removes a third of the guards of a transformer.",
        "An error now says `batch * 64`, where it said `s0*64`.",
    ).submit(46, FLAKY_TIMER, []).review(0.4, "priya", body="Much easier to read. Thanks!")


def _not_her_fault(world: World) -> None:
    """The trunk was broken at her base and is fixed now, and a test is known to be flaky."""
    world.stack(
        VIEWER, 23, "[layout] Propagate strides through views", "[layout] Pick layouts per subgraph"
    ).describe(
        "A view no longer forces its input to be contiguous.",
        "One layout for a whole graph is wrong for models that mix convolutions and attention.",
    ).set(on_tip=True).submit(23, failures.RENAMED).review(20, "oskar")

    world.stack(VIEWER, 6, "[debug] Dump the graph after each pass").describe(
        "Set `LUMEN_DUMP=folder` to get one file for each pass."
    ).submit(6, RENDEZVOUS).review(4, "yuki")


def _to_answer(world: World) -> None:
    folding = world.stack(VIEWER, 34, "[passes] Fold constants before fusion").set(module="folding")
    folding.describe("Folding first lets fusion see through masks that never change.").submit(34)
    folding.review(7, "priya", "CHANGES_REQUESTED", "Good idea, but it needs a limit on memory.")
    folding.discuss(41, (7, "priya", "This folds `zeros(2**30)` into a 4 GB constant. Cap it?"))


def _not_her_turn(world: World) -> None:
    world.stack(
        VIEWER,
        19,
        "[autotune] Time candidates in a subprocess",
        "[autotune] Remember the winners on disk",
    ).describe(
        "A candidate that crashes no longer takes the compiler with it.",
        "A second compile of the same model takes 4 s, down from 90 s.",
    ).set(asked=["oskar", "tomas"]).submit(19)

    schema = world.stack(
        VIEWER,
        5,
        "[export] Give the schema a version",
        "[export] Serialise dynamic dimensions",
        "[wip] [export] Load graphs saved by older releases",
    ).set(draft=True, module="schema")
    schema.submit(5, [], [], failures.STYLE + failures.NO_LABEL + failures.NO_BASELINE[:1])
    schema.part(2).set(labels=[])


def _to_review(world: World) -> None:
    """Since her first look, two of the four PRs were changed, and two were only rebased."""
    nodes = world.stack(
        "oskar",
        75,
        "[ir] Make nodes immutable",
        "[ir] Intern constants",
        "[ir] Compare graphs by structure",
        "[ir] Remove common subexpressions",
    ).set(asked=[VIEWER], module="nodes")
    nodes.describe(
        "A pass now calls `node.replace(...)`, so nodes can be hashed.",
        "Equal constants become one node.",
        "Two graphs are equal if they differ only in:\n\n- names\n- the order of independent nodes",
        "With the PRs below, this is a dictionary look-up. It removes 6% of all nodes.",
    )
    nodes.submit(75, FLAKY_TIMER, called("retried", RENDEZVOUS), [])
    nodes.review(54, VIEWER, "COMMENTED")
    nodes.part(1, 2).discuss(
        27,
        (54, VIEWER, "`0.0 == -0.0`, so this would merge the two. Key on the bits?"),
        (27.5, "oskar", "Good catch. It keys on the bits now, and there is a test for NaN too."),
    )
    nodes.part(2, 3).discuss(
        63, (54, VIEWER, "Recursion will overflow on deep graphs."), resolved=True
    )
    nodes.part(1, 3).amend()
    nodes.submit(27.6, rebase=True).ask_again(27.4, VIEWER)

    # Asked of her team, as the owner of the code.
    world.stack("lena", 21, "[profile] Export traces for Perfetto").describe(
        "`profile.export(path)` writes one track for each stream, and one for the compiler."
    ).set(asked=[team_name("Compiler")]).submit(21, called("retried", RENDEZVOUS))


CHAPTERS = [_to_fix, _reverted, _to_land, _not_her_fault, _to_answer, _not_her_turn, _to_review]
