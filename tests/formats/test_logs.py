import pytest

from stackviz.formats.logs import excerpt_from_annotations, excerpt_from_log, is_generic

EXIT = "Process completed with exit code 1."


def log(output):
    lines = [
        "##[group]Run make test",
        "\x1b[36;1merror: only the script's text\x1b[0m",
        "##[endgroup]",
        *output.split("\n"),
        f"##[error]{EXIT}",
        "Post job cleanup.",
        "fatal: not a git repository",
    ]
    return "".join(f"2026-01-02T03:04:05.1234567Z {line}\r\n" for line in lines)


OUTPUTS = {
    "pytest": (
        "E   ValueError: no\n\x1b[31mFAILED\x1b[0m t/test_a.py::T::test_b[x y-1] - ValueError: no\n"
        "FAILED t/test_a.py::test_c\n=== 2 failed ===",
        "t/test_a.py::T::test_b[x y-1]",
    ),
    "pytest, cut short": ("a.py::test_a PASSED\na.py::test_b FAILED [ 50%]", "a.py::test_b"),
    "pytest, collecting": ("E   ImportError: no x\nERROR t/test_a.py", "ImportError: no x"),
    "unittest": (
        "FAIL: test_b (a.T)\nAssertionError: 1 != 2\nFAILED (failures=1)",
        "FAIL: test_b (a.T)",
    ),
    "jest": ("FAIL src/a.test.js\n  ● Console\n  ● Cart › adds\n  Error: no", "Cart › adds"),
    "go": ("--- FAIL: TestSum (0.00s)\nFAIL", "--- FAIL: TestSum"),
    "gcc": (
        "a.c:1:2: warning: x\na.c:3:5: error: no ';'\na.c:9:1: error: y\nmake: *** [all] Error 2",
        "a.c:3:5: error: no ';'",
    ),
    "tsc": ("##[error]a.ts(3,5): error TS2322: no", "a.ts(3,5): error TS2322: no"),
    "mypy": ("a.py:3: error: Bad  [arg-type]\nFound 1 error", "a.py:3: error: Bad [arg-type]"),
    "flake8": ("./a.py:3:80: E501 line too long", "./a.py:3:80: E501 line too long"),
    "ruff": ("F401 [*] `os` unused\n --> a.py:1:8\n  |", "F401 [*] `os` unused --> a.py:1:8"),
    "eslint": ("/w/a.js\n  3:1  error  No var  no-var", "/w/a.js 3:1 error No var no-var"),
    "traceback": (
        "OSError: retrying\nTraceback (most recent call last):\nKeyError: 'x'",
        "KeyError: 'x'",
    ),
    "full disk": ("cp: No space left on device\nError: copy failed", "cp: No space left on device"),
    "an error command": ("##[error]Missing input: token", "Missing input: token"),
    "nothing better": ("0 errors\nFAILED", EXIT),
}


@pytest.mark.parametrize(("output", "excerpt"), OUTPUTS.values(), ids=OUTPUTS)
def test_the_most_telling_line(output, excerpt):
    assert excerpt_from_log(log(output)) == excerpt


def test_a_log_without_an_error():
    assert excerpt_from_log("all is well\n") is None


def test_annotations():
    assert excerpt_from_annotations([EXIT, "Bad licence\nheader"]) == "Bad licence"
    assert excerpt_from_annotations(["see below", "FAILED a.py::test_b - no"]) == "a.py::test_b"
    assert excerpt_from_annotations([EXIT, "The operation was canceled."]) is None


@pytest.mark.parametrize(
    "line",
    [
        None,
        " ",
        EXIT,
        "exit code 137",
        "##[error]The operation was canceled.",
        "Error: The process '/usr/bin/git' failed with exit code 128",
        "Final attempt failed. Child_process exited with error code 1",
        "The action 'Test' has timed out after 270 minutes.",
        "make[2]: *** [all] Error 2",
        "ninja: build stopped: subcommand failed.",
        "FAILED (errors=1)",
        "Error",
        "AssertionError:",
        "KeyboardInterrupt",
        "Segmentation fault (core dumped)",
    ],
)
def test_generic_lines(line):
    assert is_generic(line)


@pytest.mark.parametrize(
    "line",
    [
        "hf_BigBird",
        "a.py::test_exit_code_1",
        "AssertionError: 1 != 2",
        "No space left on device",
        "失败",
    ],
)
def test_specific_lines(line):
    assert not is_generic(line)
