"""The invented repository's CI jobs."""

from collections.abc import Iterable

from stackviz.sources.demo.text import Fail


def shards(job: str, config: str, count: int, runner: str) -> list[str]:
    return [f"{job} / test ({config}, {n}, {count}, {runner})" for n in range(1, count + 1)]


def failing(jobs: Iterable[str], error: str, category: str = "new", log: str = "") -> list[Fail]:
    return [Fail(job, error, category, log) for job in jobs]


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

WHEEL = "binaries / macos-py3.12-arm64 / test-wheel"
SLOW = "periodic / linux-py3.12-debug / test (slow, 1, 1, linux.4xlarge)"
EVERY_COMMIT = [*(job for job in EVERY_PUSH if job not in ("EasyCLA", LABELS)), WHEEL, SLOW]

MODELS = shards("perf / linux-cuda12.8-a100", "models", 10, "linux.a100")
KERNELS = shards("perf / linux-cuda12.8-a100", "kernels, unstable", 9, "linux.a100")
MATRIX = [
    job
    for python in ("3.10", "3.11", "3.12", "3.13", "3.14")
    for compiler in ("gcc13", "clang18", "cuda12.8")
    for job in shards(f"periodic / linux-py{python}-{compiler}", "default", 10, "linux.4xlarge")
]
