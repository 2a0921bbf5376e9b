"""A short output of each tool, and the failures that are read from it."""

import pytest

from stackviz.formats.logs import explain
from tests.formats.logs.jobs import job, step

TESTS = {
    "pytest": (
        "___ T.test_b[x - 1] ___\n>   f()\nE   ValueError: too long a story\n"
        "=== short test summary info ===\n"
        "\x1b[31mFAILED\x1b[0m t/a.py::T::test_b[x - 1] - ValueError: too...\nERROR t/a.py::test_c",
        ["t/a.py::T::test_b[x - 1] - ValueError: too long a story", "t/a.py::test_c"],
        "python -m pytest 't/a.py::T::test_b[x - 1]'",
    ),
    "pytest, cut short": (
        "a.py::test_a PASSED\na.py::test_b FAILED [ 50%]\n[gw1] [ 60%] FAILED a.py::test_c",
        ["a.py::test_b", "a.py::test_c"],
        "python -m pytest a.py::test_b",
    ),
    "pytest, collecting on two workers": (
        "___ ERROR collecting t/a.py ___\nE   ImportError: no x\n=== short test summary info ===\n"
        "ERROR t/a.py\nERROR t/a.py",
        ["t/a.py - ImportError: no x"],
        "python -m pytest t/a.py",
    ),
    "unittest": (
        "FAIL: test_b (a.T.test_b)\nTraceback (most recent call last):\nAssertionError: 1 != 2",
        ["FAIL: test_b (a.T.test_b) - AssertionError: 1 != 2"],
        "python -m unittest a.T.test_b",
    ),
    "jest": (
        "FAIL src/a.test.js\n  ● Console\n  ● Cart › adds (two)\n\n    expect(a).toBe(b)",
        ["src/a.test.js › Cart › adds (two) - expect(a).toBe(b)"],
        r"npx jest src/a.test.js -t 'Cart adds \(two\)'",
    ),
    "vitest": (
        " FAIL  a.spec.ts > adds\nAssertionError: expected 1 to be 2",
        ["FAIL a.spec.ts > adds - AssertionError: expected 1 to be 2"],
        "npx vitest run a.spec.ts",
    ),
    "mocha": (
        "    1) adds\n  1 failing\n\n  1) Cart\n       adds:\n\n      AssertionError: 1 == 2",
        ["Cart adds - AssertionError: 1 == 2"],
        "make test",
    ),
    "playwright, with a flaky test": (
        "  1) [webkit] › a.spec.ts:3:5 › pays ───\n    Error: no button\n"
        "  2) [webkit] › a.spec.ts:9:5 › waits ───\n    Error: late\n"
        "  1 failed\n  1 flaky\n    [webkit] › a.spec.ts:9:5 › waits ───",
        ["[webkit] › a.spec.ts:3:5 › pays - Error: no button"],
        "npx playwright test a.spec.ts:3",
    ),
    "TAP": (
        "not ok 1 - adds\n  error: '1 == 2'\nnot ok 2 - later # TODO",
        ["not ok 1 - adds - error: '1 == 2'"],
        "make test",
    ),
    "go": (
        "=== RUN   TestSum/neg\n    a_test.go:3: got 1, want 2\n--- FAIL: TestSum (0.00s)\n"
        "    --- FAIL: TestSum/neg (0.00s)\nFAIL\texample.com/a\t0.1s",
        ["--- FAIL: TestSum/neg - a_test.go:3: got 1, want 2"],
        "go test example.com/a -run '^TestSum$/^neg$'",
    ),
    "testify": (
        "--- FAIL: TestA (0.1s)\n    a_test.go:12: \n    \tError:  \tNot equal:",
        ["--- FAIL: TestA - Error: Not equal:"],
        "go test ./... -run '^TestA$'",
    ),
    "cargo": (
        "test a::adds ... FAILED\n---- a::adds stdout ----\n"
        "thread 'a::adds' panicked at src/a.rs:2:1:\nsum is off\nfailures:",
        ["test a::adds ... FAILED - sum is off"],
        "cargo test a::adds",
    ),
    "nextest": (
        "  FAIL [ 0.1s] cart adds\n  test adds ... FAILED\n Summary [ 1.0s] 1 failed\n"
        "  FAIL [ 0.1s] cart adds",
        ["FAIL [ 0.1s] cart adds"],
        "cargo nextest run adds",
    ),
    "googletest under ctest": (
        "[ RUN      ] Cart.Adds\na.cc:3: Failure\n[  FAILED  ] Cart.Adds (0 ms)\n"
        "The following tests FAILED:\n\t  1 - cart (Failed)",
        ["[ FAILED ] Cart.Adds"],
        "make test",
    ),
    "ctest": (
        "The following tests FAILED:\n\t  1 - cart (Timeout)",
        ["1 - cart (Timeout)"],
        "ctest --output-on-failure -R '^cart$'",
    ),
    "bazel": ("//a:cart    FAILED in 0.3s", ["//a:cart FAILED in 0.3s"], "bazel test //a:cart"),
    "gradle": (
        "CartTest > adds() FAILED\n    java.lang.AssertionError at CartTest.java:9\n\n"
        "* What went wrong:\nExecution failed for task ':test'.\n"
        "> There were failing tests. See the report",
        ["CartTest > adds() FAILED - java.lang.AssertionError at CartTest.java:9"],
        "./gradlew test --tests CartTest",
    ),
    "maven": (
        "[ERROR] Tests run: 1, Failures: 1 <<< FAILURE! -- in a.CartTest\n"
        "[ERROR] a.CartTest.adds -- Time elapsed: 0.1 s <<< FAILURE!\njava.lang.AssertionError: 1",
        ["a.CartTest.adds - java.lang.AssertionError: 1"],
        "mvn test -Dtest='a.CartTest#adds'",
    ),
    "rspec": (
        "rspec ./spec/a.rb:4 # Cart adds",
        ["rspec ./spec/a.rb:4 # Cart adds"],
        "bundle exec rspec ./spec/a.rb:4",
    ),
    "dotnet": (
        "  Failed A.Cart.Adds [3 ms]\n  Error Message:\n   1 is not 2",
        ["Failed A.Cart.Adds [3 ms] - 1 is not 2"],
        "dotnet test --filter A.Cart.Adds",
    ),
    "a benchmark": (
        "lumen_net    PASS\nlumen_big    FAIL:   accuracy=fail, expected=pass",
        ["lumen_big FAIL: accuracy=fail, expected=pass"],
        "make test",
    ),
}


@pytest.mark.parametrize(("output", "headlines", "command"), TESTS.values(), ids=TESTS)
def test_each_failed_test_is_a_cause(output, headlines, command):
    found = explain(job(step(output)))
    assert [failure.headline for failure in found.failures] == headlines
    assert all(failure.test and not failure.generic for failure in found.failures)
    assert found.reproduce == command


@pytest.mark.parametrize(
    "line",
    [
        "a.c:3:5: error: no ';'",
        r"C:\Program Files (x86)\a.cpp(3): error C2065: 'x': undeclared identifier",
        "a.cu(3): error: identifier is undefined",
        "a.ts(3,5): error TS2322: no",
        "a.py:3: error: Bad [arg-type]",
        "/w/a.py:3:1 - error: Bad (reportArgumentType)",
        "./a.py:3:80: E501 line too long",
        "./a.go:1:34: undefined: x",
        "[ERROR] /w/A.java:[3,5] cannot find symbol",
        "e: file:///w/A.kt:3:5 Unresolved reference",
        "would reformat a.py",
        "nvcc fatal : Unsupported gpu architecture 'compute_1'",
        "[warn] src/a.js",
        "a.md:3: teh ==> the",
        "a.c:(.text+0xa): undefined reference to `f'",
        "a.obj : error LNK2019: unresolved external symbol f",
        "SUMMARY: AddressSanitizer: heap-use-after-free a.c:2 in main",
        "ERROR: Could not find a version that satisfies the requirement nope",
        "CONFLICT (content): Merge conflict in a.py",
        "./ci.sh: line 3: ninja: command not found",
        "torch.OutOfMemoryError: CUDA out of memory.",
    ],
)
@pytest.mark.parametrize("relay", ["", "##[error]", "#12 3.45 ", "[rank0]: ", "@a/web:build: "])
def test_an_error_on_one_line(line, relay):
    found = explain(job(step(f"a.c:1:2: warning: x\n{relay}{line}\nmake: *** [all] Error 2")))
    assert (found.headline, found.generic) == (line, False)
    assert found.lines[found.telling] == relay + line


@pytest.mark.parametrize(
    ("output", "headline"),
    [
        (
            "error[E0308]: mismatched types\n --> a.rs:1:8",
            "error[E0308]: mismatched types --> a.rs:1:8",
        ),
        ("F401 `os` unused\n --> a.py:1:8", "F401 `os` unused --> a.py:1:8"),
        ("/w/a.js\n  1:1  warning  Hm\n  3:1  error  No var", "/w/a.js 3:1 error No var"),
        (
            ">>> Lint for a.py:\n\n  Error (RUFF) F401\n    Unused",
            ">>> Lint for a.py: Error (RUFF) F401 Unused",
        ),
        ("CMake Error at a.txt:6 (message):\n  No GPU", "CMake Error at a.txt:6 (message): No GPU"),
        ("./a.go:1:3: undefined: x\nFAIL\ta [build failed]", "./a.go:1:3: undefined: x"),
        ("error: no index\n  Caused by: bad\n  Caused by: worse", "error: no index - worse"),
        (
            "OSError: retrying\nTraceback (most recent call last):\n"
            '  File "a.py"\n    f()\na.Refused: no',
            "a.Refused: no",
        ),
    ],
)
def test_an_error_over_several_lines(output, headline):
    found = explain(job(step(output)))
    assert (found.headline, found.generic) == (headline, False)


@pytest.mark.parametrize(
    ("output", "headline"),
    [
        ("frob: error: bad widget\nfrobbed 3 of 4\n0 errors", "frob: error: bad widget"),
        ("cannot open the kiln\nfailed to fire\ndone", "cannot open the kiln"),
        (
            "warning: missing glaze\nThese must be sorted:\n\nkiln.txt",
            "These must be sorted: kiln.txt",
        ),
        ("12:00 a.py:3] KeyError: 1\nbye", "12:00 a.py:3] KeyError: 1"),
        ("##[error]Missing input: token", "Missing input: token"),
        ("Segmentation fault (core dumped)", "Segmentation fault (core dumped)"),
        ("", "Process completed with exit code 1. (make test)"),
    ],
)
def test_what_no_reader_can_explain_is_generic(output, headline):
    found = explain(job(step(output)))
    assert (found.headline, found.generic) == (headline, True)
