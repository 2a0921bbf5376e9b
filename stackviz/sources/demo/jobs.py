"""The invented repository's CI jobs, and the ways in which they fail."""

from collections.abc import Iterable

from stackviz.sources.demo.text import Fail


def shards(job: str, config: str, count: int, runner: str) -> list[str]:
    return [f"{job} / test ({config}, {n}, {count}, {runner})" for n in range(1, count + 1)]


def failing(jobs: Iterable[str], error: str, category: str = "new") -> list[Fail]:
    return [Fail(job, error, category) for job in jobs]


LINT = "Lint / lintrunner / linux-job"
LABELS = "Check Labels / Check labels"
BUILD = "pull / linux-py3.12-clang18 / build"
CPU = shards("pull / linux-py3.12-gcc13", "default", 4, "linux.4xlarge")
CUDA = shards("pull / linux-cuda12.8-py3.12", "default", 3, "linux.g6.4xlarge")
CLUSTER = shards("pull / linux-cuda12.8-py3.12", "distributed", 2, "linux.g6.12xlarge")
MACOS = shards("trunk / macos-py3.12-arm64", "metal", 2, "macos-m2-15")
WINDOWS = shards("trunk / win-msvc17-py3.12", "default", 3, "windows.4xlarge")
ROCM = shards("trunk / linux-rocm6.4-py3.12", "default", 6, "linux.rocm.gpu")
EVERY_PUSH = ["EasyCLA", LINT, LABELS, BUILD, *CPU, *CUDA, *CLUSTER, *WINDOWS, *ROCM, *MACOS]

MODELS = shards("perf / linux-cuda12.8-a100", "models", 10, "linux.a100")
KERNELS = shards("perf / linux-cuda12.8-a100", "kernels, unstable", 9, "linux.a100")
MATRIX = [
    job
    for python in ("3.10", "3.11", "3.12", "3.13", "3.14")
    for compiler in ("gcc13", "clang18", "cuda12.8")
    for job in shards(f"periodic / linux-py{python}-{compiler}", "default", 10, "linux.4xlarge")
]

CONV = failing(CUDA, "test/codegen/test_epilogue.py::EpilogueTest::test_conv_bias_relu_bf16")
STRIDES = failing(CPU[:2], "test/codegen/test_layout.py::LayoutTest::test_channels_last_strides")
GUARDS = failing(CPU[1:3], "test/trace/test_guards.py::GuardTest::test_dict_order_recompiles")
ALIASES = failing(CPU[3:], "test/trace/test_mutation.py::MutationTest::test_aliased_inputs")
PICKLE = failing(CUDA[:1], "test/cache/test_keys.py::KeyTest::test_closure_survives_pickle")
RESHARD = failing(CLUSTER, "test/dist/test_reshard.py::ReshardTest::test_uneven_mesh_2x3")
WARP = failing(CUDA[1:], "test/kernels/test_scan.py::ScanTest::test_cumsum_partial_warp")
OVERLOAD = failing([BUILD], "lumen/csrc/alloc/pool.cpp:212:9: error: no matching function 'trim'")
STYLE = failing([LINT], ">>> Lint for lumen/export/schema.py:")
NO_LABEL = failing([LABELS], "RuntimeError: This PR needs a release notes label")
EXIT_1 = "Process completed with exit code 1."
FULL_DISK = "OSError: [Errno 28] No space left on device"
METAL = "test/metal/test_ops.py::MetalTest::test_layer_norm_half"

FLAKY_TIMER = failing(
    WINDOWS[:1], "test/profile/test_timer.py::TimerTest::test_nested_spans_add_up", "flaky"
)
BROKEN_ROCM = failing(
    ROCM[:2], "test/kernels/test_gemm.py::GemmTest::test_split_k_fp8", "broken_trunk"
)
UNSTABLE_KERNELS = failing(KERNELS, "RuntimeError: no baseline for this GPU", "unstable")
