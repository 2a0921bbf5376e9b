"""The ways in which the invented repository's jobs fail, each with its log."""

from collections.abc import Iterable

from stackviz.sources.demo import jobs, logs
from stackviz.sources.demo.jobs import failing
from stackviz.sources.demo.text import Fail


def _test(
    names: Iterable[str], test_id: str, error: str, *code: str, category: str = "new"
) -> list[Fail]:
    return failing(names, test_id, category, logs.pytest_log(test_id, error, *code))


def _raised(names: Iterable[str], error: str, *frame: str, category: str = "new") -> list[Fail]:
    return failing(names, error, category, logs.traceback(error, *frame))


def _printed(names: Iterable[str], *lines: str, category: str = "new") -> list[Fail]:
    return failing(names, lines[0], category, "\n".join(lines))


def called(category: str, failures: list[Fail]) -> list[Fail]:
    """The same failures, as Dr. CI classifies them on another PR."""
    return [failure._replace(category=category) for failure in failures]


def full_disk(names: Iterable[str]) -> list[Fail]:
    error = "OSError: [Errno 28] No space left on device"
    return _raised(names, error, "tools/install_wheel.py", "unpack", "archive.extractall(target)")


def hub_is_down(names: Iterable[str]) -> list[Fail]:
    frame = "benchmarks/models.py", "download", "weights = hub.fetch(name)"
    return _raised(names, "ConnectionError: model hub is down", *frame, category="flaky")


CONV = _test(
    jobs.CUDA,
    "test/codegen/test_epilogue.py::EpilogueTest::test_conv_bias_relu_bf16",
    "AssertionError: Tensors are not close!\nMismatched elements: 1893 / 16384 (11.6%)\n"
    "Greatest difference: 0.0625 (up to 0.01 allowed)",
    "model = ConvBiasReLU(16, 32).to(bfloat16)",
    "x = randn(2, 16, 18, 18, dtype=bfloat16)",
    "self.assertClose(lumen.compile(model)(x), model(x))",
)
STRIDES = _test(
    jobs.CPU[:2],
    "test/codegen/test_layout.py::LayoutTest::test_channels_last_strides",
    "AssertionError: (512, 64, 8, 1) != (512, 1, 64, 8)",
    "self.assertEqual(compiled(x).stride(), eager(x).stride())",
)
GUARDS = _test(
    jobs.CPU[1:3],
    "test/trace/test_guards.py::GuardTest::test_dict_order_recompiles",
    "AssertionError: 1 != 2",
    'compiled({"a": x, "b": y}), compiled({"b": y, "a": x})',
    "self.assertEqual(counter.compiles, 2)",
)
ALIASES = _test(
    jobs.CPU[3:],
    "test/trace/test_mutation.py::MutationTest::test_aliased_inputs",
    "AssertionError: the change to an input was lost",
    "compiled(x, x.view(-1))",
)
REUSE = _test(
    jobs.CPU[3:],
    "test/sched/test_reuse.py::ReuseTest::test_view_keeps_its_buffer",
    "RuntimeError: buffer buf3 was reused while a view of it was alive",
    "compiled(x).view(-1).sum()",
)
GROUP_NORM = _test(
    jobs.CPU[:2],
    "test/ops/test_lowering.py::LoweringTest::test_group_norm_without_weight",
    "TypeError: lower_group_norm() missing 1 required argument: 'weight'",
    "lumen.compile(group_norm)(x, 4)",
)
PICKLE = _test(
    jobs.CUDA[:1],
    "test/cache/test_keys.py::KeyTest::test_closure_survives_pickle",
    "TypeError: cannot pickle 'cell' object",
    "pickle.dumps(key_of(closure))",
)
RESHARD = _test(
    jobs.CLUSTER,
    "test/dist/test_reshard.py::ReshardTest::test_uneven_mesh_2x3",
    "ValueError: 7 rows do not divide into 3 shards",
    "load(checkpoint, mesh=Mesh(2, 3))",
)
WARP = _test(
    jobs.CUDA[1:],
    "test/kernels/test_scan.py::ScanTest::test_cumsum_partial_warp",
    "AssertionError: 32.0 != 33.0",
    "self.assertEqual(cumsum(ones(33))[-1], 33.0)",
)
NEON = _test(
    jobs.MACOS,
    "test/vector/test_neon.py::NeonTest::test_layer_norm_half",
    "NotImplementedError: rsqrt has no NEON form for float16",
    "compiled(randn(8, 64, dtype=float16))",
)
WHEEL = _test(
    [jobs.WHEEL],
    "test/cache/test_keys.py::KeyTest::test_flags_round_trip",
    "KeyError: '-mcpu=apple-m1'",
    "self.assertEqual(Flags.parse(str(flags)), flags)",
)
FLAKY_TIMER = _test(
    jobs.WINDOWS[:1],
    "test/profile/test_timer.py::TimerTest::test_nested_spans_add_up",
    "AssertionError: 15 not greater than or equal to 16",
    "self.assertGreaterEqual(outer.ms, sum(span.ms for span in inner))",
    category="flaky",
)
RENDEZVOUS = _test(
    jobs.CLUSTER[:1],
    "test/dist/test_store.py::StoreTest::test_late_worker_joins",
    "AssertionError: 3 != 4",
    "time.sleep(0.5)",
    "self.assertEqual(len(store.workers), 4)",
)
SPLIT_K = _test(
    jobs.ROCM[:2],
    "test/kernels/test_gemm.py::GemmTest::test_split_k_fp8",
    "RuntimeError: no fp8 instruction for a 16x16x64 tile",
    "gemm(a, b, split_k=4)",
)
PROMOTION = _test(
    jobs.MATRIX[110:135],
    "test/core/test_promotion.py::PromotionTest::test_int_with_bf16",
    "AssertionError: float32 != bfloat16",
    "self.assertEqual(promote(int32, bfloat16), bfloat16)",
)
EVERYTHING = [
    *_raised(
        jobs.MATRIX[:110],
        "ImportError: cannot import name 'DType' from 'lumen._core'",
        *("lumen/testing/dtypes.py", "<module>", "from lumen._core import DType"),
    ),
    *PROMOTION,
    *_raised(
        jobs.MATRIX[135:144],
        "AttributeError: 'ScalarType' object has no attribute 'itemsize'",
        *("lumen/alloc/plan.py", "size_of", "return count * dtype.itemsize"),
    ),
    *failing(jobs.MATRIX[144:147], "", "cancelled"),
    *failing(jobs.MATRIX[147:], "Process completed with exit code 1."),
]
OVERLOAD = _printed(
    [jobs.BUILD],
    "lumen/csrc/alloc/pool.cpp:212:9: error: no matching function for call to 'trim'",
    "  212 |         trim(pool, limit);",
    "      |         ^~~~",
    "lumen/csrc/alloc/pool.h:48:6: note: candidate function not viable: requires 1 argument",
    "1 error generated.",
)
STYLE = _printed(
    [jobs.LINT],
    ">>> Lint for lumen/export/schema.py:",
    "",
    "  Warning (RUFF) F401",
    "    `typing.Optional` imported but unused",
)
RENAMED = _test(
    jobs.CUDA[2:],
    "test/runtime/test_events.py::EventTest::test_wait_on_stream",
    "AttributeError: 'Stream' object has no attribute 'query'",
    "event.wait(stream)",
)
NO_LABEL = _printed([jobs.LABELS], "RuntimeError: This PR needs a release notes label")
DEFERRED = _printed([jobs.LINT, jobs.BUILD], "Error: CI is disabled by the [no-ci] title prefix")
NO_BASELINE = _printed(jobs.KERNELS, "RuntimeError: no baseline for this GPU", category="unstable")
