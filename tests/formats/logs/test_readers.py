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
    "googletest": (
        "[ RUN      ] Cart.Adds\na.cc:3: Failure\nValue of: ok\n[  FAILED  ] Cart.Adds (0 ms)",
        ["[ FAILED ] Cart.Adds - Value of: ok"],
        "make test",
    ),
    "go, in parallel": (
        "=== CONT  TestA\n    a_test.go:9: got 1, want 2\n=== NAME  TestB\n    b_test.go:3: fine\n"
        "=== NAME  TestA\n    a_test.go:30: closing\n--- FAIL: TestA (0.1s)",
        ["--- FAIL: TestA - a_test.go:9: got 1, want 2"],
        "go test ./... -run '^TestA$'",
    ),
    "gotestsum": (
        "--- FAIL: TestA (0.1s)\nFAIL\texample.com/kiln\t0.1s\n=== FAIL: kiln TestA (0.1s)",
        ["--- FAIL: TestA"],
        "go test example.com/kiln -run '^TestA$'",
    ),
    "ginkgo": ("  [FAIL] Kiln [It] cools", ["[FAIL] Kiln [It] cools"], "make test"),
    "pytest, in a worker process": (
        "___ T.test_b ___\nRuntimeError: Process 1 exited with error code 10 and exception:\n"
        "ValueError: no mesh\n=== short test summary info ===\nFAILED a.py::T::test_b - "
        "RuntimeError: Process 1 exited with error code 10 and exception:",
        ["a.py::T::test_b - ValueError: no mesh"],
        "python -m pytest a.py::T::test_b",
    ),
    "gradle, with display names": ("A cart > adds FAILED", ["A cart > adds FAILED"], "make test"),
    "maven, with a root cause and a flaky test": (
        "[ERROR] a.T.loads -- Time elapsed: 1 s <<< ERROR!\na.Wrapped: x\nCaused by: a.Root: y\n"
        "[ERROR] a.T.waits -- Time elapsed: 1 s <<< FAILURE!\n"
        "[WARNING] Flakes:\n[WARNING] a.T.waits",
        ["a.T.loads - a.Wrapped: x - Caused by: a.Root: y"],
        "mvn test -Dtest='a.T#loads'",
    ),
    "rspec, with its report": (
        "  1) Cart adds\n     Failure/Error: expect(1).to eq(2)\nFinished in 1 second\n"
        "rspec ./spec/a.rb:4 # Cart adds",
        ["rspec ./spec/a.rb:4 # Cart adds - Failure/Error: expect(1).to eq(2)"],
        "bundle exec rspec ./spec/a.rb:4",
    ),
    "minitest": (
        "Failure:\nCartTest#test_adds [a.rb:3]:\nExpected: 2",
        ["CartTest#test_adds [a.rb:3]: - Expected: 2"],
        "make test",
    ),
    "phpunit, with a risky test": (
        "There was 1 failure:\n\n1) A\\CartTest::adds\n1 is not 2.\n--\n"
        "There was 1 risky test:\n\n1) A\\CartTest::idles",
        ["1) A\\CartTest::adds - 1 is not 2."],
        "make test",
    ),
    "pest": (
        "  FAILED  Tests\\Cart > adds\n  1 is not 2.",
        ["FAILED Tests\\Cart > adds - 1 is not 2."],
        "make test",
    ),
    "dart": (
        "00:04 +7 -1: adds [E]\n  Expected: <2>",
        ["00:04 +7 -1: adds [E] - Expected: <2>"],
        "make test",
    ),
    "node": ("✖ adds (1.2ms)\n  TypeError: x", ["✖ adds (1.2ms) - TypeError: x"], "make test"),
    "bun": ("(fail) Cart > adds [1.20ms]", ["(fail) Cart > adds [1.20ms]"], "make test"),
    "exunit": ("  1) test adds (CartTest)", ["1) test adds (CartTest)"], "make test"),
    "xctest": ("Test Case 'Cart.adds' failed", ["Test Case 'Cart.adds' failed"], "make test"),
    "scalatest": ("- adds *** FAILED ***", ["- adds *** FAILED ***"], "make test"),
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
        "/bin/sh: 1: set: Illegal option -o pipefail",
        "./kiln: error while loading shared libraries: libglaze.so.1",
        "a.rb:3:in 'fire': undefined method 'glaze' (NoMethodError)",
        "PHP Fatal error: Class Kiln not found in /w/a.php on line 3",
        "error TS5023: Unknown compiler option 'kiln'.",
        "error: The lockfile at `uv.lock` needs to be updated",
        "Coverage failure: total of 71 is less than fail-under=80",
        "ERROR: Coverage for lines (71%) does not meet global threshold (80%)",
        "[ant:checkstyle] [ERROR] /w/A.java:3:5: Name is too short.",
        "a.go:3: File is not formatted (gofumpt)",
        "Function fire: heat was removed",
        "Error from server (NotFound): pods kiln not found",
    ],
)
@pytest.mark.parametrize(
    "relay", ["", "##[error]", "#12 3.45 ", "[rank0]: ", "@a/web:build: ", "Jan 02 03:04:05 "]
)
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
        ("fatal: no login\nfatal: cannot fetch", "fatal: no login"),
        ("│ Error: Bad key\n│\n│   on a.tf line 3:\n╵", "│ Error: Bad key - │ on a.tf line 3:"),
        (" Line   src/A.php\n ---- ---\n  12     No method x().", "src/A.php:12 No method x()."),
        ("a.cc:3: FAILED:\n  REQUIRE( a == 2 )", "a.cc:3: FAILED: REQUIRE( a == 2 )"),
        ("a.rst:3: WARNING: no title\nbuild finished with problems", "a.rst:3: WARNING: no title"),
        ("Error: 1 models have regressed:\n  lumen", "Error: 1 models have regressed: - lumen"),
        (
            "* What went wrong:\nExecution failed for task ':a'.\n> Worker died\n   > No key",
            "Execution failed for task ':a'. > No key",
        ),
        (
            "test_a ... terminate called after throwing 'E'\n  what():  no heat",
            "terminate called after throwing 'E' - what(): no heat",
        ),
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
        ("pot.tf\nkiln.tf", "kiln.tf (make test)"),
        ("hello\n+ grep -q x y\n+ exit 1", "Process completed with exit code 1. (grep -q x y)"),
        ("diff --git a/x b/x\n@@ -1 +1 @@\n-error: old\n+error: new", "diff --git a/x b/x"),
        ("diff --git a/x b/x\n+new\nx is stale", "x is stale (diff --git a/x b/x)"),
        ("fmt....Failed\nAll changes made by hooks:\ndiff --git a/x b/x", "fmt....Failed"),
        (
            'Fatal Python error: Aborted\nCurrent thread 0x1:\n  File "/w/a.py", line 3 in test_b',
            "Fatal Python error: Aborted in test_b (a.py:3)",
        ),
        (
            "a.py::test_b\n##[error]The operation was canceled.",
            "The operation was canceled. (after: a.py::test_b)",
        ),
        ("", "Process completed with exit code 1. (make test)"),
    ],
)
def test_what_no_reader_can_explain_is_generic(output, headline):
    found = explain(job(step(output)))
    assert (found.headline, found.generic) == (headline, True)
