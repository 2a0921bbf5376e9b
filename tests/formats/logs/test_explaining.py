import gzip
import json
import random
from datetime import UTC, datetime
from statistics import mean

import pytest

from stackviz.formats.logs import Explanation, Kind, explain, is_boilerplate, read_headline
from tests.formats.logs.jobs import EXIT, action, job, step
from tests.formats.logs.test_readers import TESTS

FAILED = "FAILED a.py::test_b - assert 1 == 2"
CANCELLED = "##[error]The operation was canceled."
CHATTER = "\n".join(f"fired pot {n}" for n in range(200))


def identities(log, **options):
    return [failure.identity for failure in explain(log, **options).failures]


def test_the_lines_hold_the_command_the_evidence_and_the_ending():
    report = "___ test_b ___\n>   assert f() == 2\nE   assert 1 == 2\na.py:7: AssertionError"
    ending = f"=== short test summary info ===\n{FAILED}\n=== 1 failed, 9 passed in 0.1s ==="
    failure = explain(job(step(f"{CHATTER}\n{report}\n{ending}"))).failures[0]
    assert failure.lines == ("make test", *report.split("\n"), *ending.split("\n")[1:], EXIT)
    assert failure.lines[failure.telling] == "E   assert 1 == 2"


def test_a_message_of_several_lines_stays_with_its_test():
    first = f"{FAILED}\nMismatched elements: 1 / 4"
    assert explain(f"{first}\nFAILED a.py::test_c").failures[0].lines == tuple(first.split("\n"))


def test_only_the_step_that_failed_is_read():
    log = job(
        step("FAILED old.py::test_a\n##[error]a.py:1: error: noted", ending=""),
        step("ValueError: real", command="echo 'KeyError: only the script'"),
        action("actions/upload-artifact@v4", "##[error]Error: nothing to upload"),
    )
    assert identities(log) == ["ValueError: real"]


def test_a_group_that_a_step_prints_is_no_new_step():
    assert identities(job(step(f"##[group]Run the tests\n{FAILED}\n##[endgroup]"))) == [
        "a.py::test_b"
    ]


def test_the_times_choose_among_steps_that_failed():
    log = job(step(FAILED), step("ValueError: real"))
    times = tuple(datetime(2026, 1, 2, 3, 0, second, tzinfo=UTC) for second in (9, 14))
    assert identities(log) == ["a.py::test_b", "ValueError: real"]
    assert identities(log, step_times=times) == ["ValueError: real"]


def test_a_job_that_passed_has_no_failure():
    assert explain(job(step("ValueError: caught", ending=""))) == explain("") == Explanation()


@pytest.mark.parametrize("error", ["OSError: retrying", "cp: No space left on device"])
def test_an_error_long_before_the_end_proves_nothing(error):
    failure = explain(job(step(f"{error}\n{CHATTER}"))).failures[0]
    assert (failure.generic, failure.kind) == (True, Kind.ERROR)


def test_a_test_that_passed_when_tried_again_is_no_cause():
    output = (
        "FAILED [0.1s] a.py::T::test_flaky - OSError\nTest succeeded in new process, continuing\n"
        "FAILED [0.1s] a.py::T::test_b - KeyError: 1\nFAILED CONSISTENTLY: test/a.py::T::test_b"
    )
    assert identities(job(step(output))) == ["test/a.py::T::test_b"]


def test_the_cause_comes_before_its_wrapper():
    found = explain(job(step("KeyError: 'x'\nRuntimeError: test_nn 1/4 failed!")))
    assert found.headline == "KeyError: 'x' (RuntimeError: test_nn 1/4 failed!)"
    assert [failure.identity for failure in found.failures] == ["KeyError: 'x'"]


@pytest.mark.parametrize(
    "rest",
    [
        "a.py::test_c Fatal Python error: Segmentation fault",
        "##[error]The action 'Test' has timed out after 30 minutes.",
        "PRINTING LOG FILE of test_nn 1/1\nImportError: x\nFINISHED PRINTING\ntest_nn 1/1 failed!",
    ],
)
def test_a_failed_test_does_not_hide_that_others_never_ran(rest):
    assert len(identities(job(step(f"{FAILED}\n{rest}")))) == 2


def test_a_file_is_the_same_failure_only_with_the_same_errors():
    old = identities("a.c:1:1: error: old")
    assert identities("a.c:9:1: error: old") == old
    assert identities("a.c:1:1: error: old\na.c:5:1: error: new") != old
    assert identities("ERROR a.py - ImportError: x") != identities("ERROR a.py - ImportError: y")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("--- FAIL: TestNew (0s)\nFAIL\tx/a\t1s", "--- FAIL: TestNew (0s)\nFAIL\tx/b\t1s"),
        ("In a.sh line 3:\n^-- SC2086: Quote", "In a.sh line 3:\n^-- SC2034: Unused"),
        tuple(f"npm error code ERESOLVE\nnpm error no tree\nnpm error Found: {x}" for x in "ab"),
        ("ERROR in ./a.js\nNo module x", "ERROR in ./a.js\nNo module y"),
        ("undefined reference to `f'", "undefined reference to `f'\nundefined reference to `g'"),
        tuple(f"The PR is introducing backward incompatible\na::f()\na::{op}()" for op in "gh"),
        tuple(f"Build left local git repository checkout dirty\n M {file}" for file in "ab"),
    ],
)
def test_different_failures_differ(one, other):
    assert identities(one) != identities(other)
    assert not explain(one).generic


@pytest.mark.parametrize(
    "form",
    [
        "a.c:(.text+0x{}): undefined reference to `f'",
        "thread 'main' ({}) panicked at a.rs:1:1:\nno heat",
        "a.cu:9: f: block: [0,0,0], thread: [{},0,0] Assertion `i < n` failed.",
        "not ok {0} adds in {0}ms",
    ],
)
def test_one_failure_is_the_same_in_every_run(form):
    assert identities(form.format(1)) == identities(form.format(2))


@pytest.mark.parametrize(
    "line",
    [
        "torch.distributed.elastic.multiprocessing.errors.ChildFailedError:",
        "RuntimeError: Error compiling objects for extension",
        "RuntimeError: CUDA error: device-side assert triggered",
        "panic: runtime error: invalid memory address or nil pointer dereference",
        "CppCompileError: C++ compile error",
        "Error: Command failed with exit code 1: git push",
        "terminate called without an active exception",
        "c++: fatal error: Killed signal terminated program cc1plus",
        "clang: error: linker command failed with exit code 1 (use -v to see invocation)",
        'a.targets(3,5): error MSB3073: The command "x" exited with code 1.',
        "CMake Error at a.cmake:3 (message):\n  Error generating file",
        "error: failed to run custom build command for `kiln v1.0.0`",
        "ERROR: /w/BUILD:3:1: Compiling a.cc failed: (Exit 1): gcc failed",
        "[ERROR] Failed to execute goal a:b (c) on project d: There are test failures.",
    ],
)
def test_an_error_that_many_faults_share_is_generic(line):
    assert explain(job(step(line))).generic


@pytest.mark.parametrize(
    "output",
    [
        "FAIL a.test.js\n  ● Cart › adds\n    no match\n{0}\n    - SEEN\n{0}\n    at SEEN.js:3:1",
        "---- adds stdout ----\n{0}\n{0}\nthread 'adds' panicked at a.rs:2:1:\nSEEN\n  left: SEEN\n"
        "failures:\n{0}\ntest result: FAILED",
        "=== Test output for //a:b:\n{0}\nSEEN\n"
        + "=" * 80
        + "\n{0}\n//a:b FAILED in 1s\nSEEN too",
    ],
)
def test_the_evidence_is_found_in_a_long_report(output):
    lines = explain(job(step(output.format(CHATTER[:1200])))).lines
    assert sum("SEEN" in line for line in lines) == 2


def test_an_action_that_says_little_is_shown_with_its_inputs():
    assert "  path: out" in explain(job(action("a/b@v1", "##[error]Not found"))).lines


def test_failures_past_the_limit_are_counted():
    found = explain("\n".join(f"FAILED a.py::test_{n}" for n in range(80)))
    assert (len(found.failures), found.omitted, len(found.lines)) == (50, 30, 60)


@pytest.mark.parametrize(
    ("output", "annotation", "kind"),
    [
        ("cp: No space left on device", "", Kind.INFRASTRUCTURE),
        ("curl: (22) The requested URL returned error: 503", "", Kind.INFRASTRUCTURE),
        ("curl: (22) The requested URL returned error: 404", "", Kind.ERROR),
        ("a.py::test_b Command took >30min, returning 124", "", Kind.TIMEOUT),
        ("panic: test timed out after 10m0s", "", Kind.TIMEOUT),
        ("FAILED a.py::test_b - 502 Bad Gateway", "", Kind.ERROR),
        ("##[error]CI is disabled by the [no-ci] PR title prefix.", "", Kind.DEFERRED),
        ("PR #9 sits on top of >=10 ghstack entries; refusing to run CI", "", Kind.DEFERRED),
        (f"OSError: retrying\n{CANCELLED}", "", Kind.CANCELLED),
        (CANCELLED, 'The job was canceled because "linux" failed.', Kind.FAIL_FAST),
        (CANCELLED, "Canceling since a higher priority waiting request exists", Kind.SUPERSEDED),
        (CANCELLED, "The job has exceeded the maximum execution time of 6h0m0s", Kind.TIMEOUT),
        (CANCELLED, "The hosted runner lost communication with the server.", Kind.INFRASTRUCTURE),
    ],
)
def test_kinds(output, annotation, kind):
    found = explain(job(step(output)), annotations=[annotation])
    assert [failure.kind for failure in found.failures] == [kind]
    assert "make test" in found.lines


@pytest.mark.parametrize(
    ("name", "script", "kind"),
    [
        ("ci", 'if [[ "failure" != "success" ]]; then exit 1; fi', Kind.COLLECTOR),
        ("all green", "exit 1", Kind.COLLECTOR),
        ("do not merge", "exit 1", Kind.ERROR),
        ("ci", '[ "$(./probe)" = "success" ]', Kind.ERROR),
    ],
)
def test_collectors(name, script, kind):
    assert explain(job(step("", script), name=name)).failures[0].kind is kind


def test_annotations_count_only_where_the_log_says_less():
    assert identities(job(step(FAILED)), annotations=["KeyError: 'x'"]) == ["a.py::test_b"]
    assert identities(job(step("")), annotations=[EXIT, "KeyError: 'x'"]) == ["KeyError: 'x'"]
    assert explain("", annotations=["Process completed with exit code 1."]).generic


OFFER = "To execute this test, run the following from the base repo dir:\n    "


@pytest.mark.parametrize(
    ("offered", "command"),
    [
        ("A_B=1 python test/a.py T.test_b", "A_B=1 python test/a.py T.test_b"),
        ("A=$(id) python test/a.py; T.test_b", "A='$(id)' python 'test/a.py;' T.test_b"),
        (
            "python test/a.py T.test_skipped",
            "PYTORCH_TEST_WITH_DYNAMO=1 TZ='A B' python -m pytest test/a.py::T::test_b",
        ),
    ],
)
def test_the_command_is_the_logs_own_or_has_the_jobs_environment(offered, command):
    failed = step(f"{OFFER}{offered}\nFAILED a.py::T::test_b", TZ="A B", TOKEN="x", LC_ALL="***")
    assert explain(job(failed, name="linux / test (dynamo_wrapped, 1, 3)")).reproduce == command


@pytest.mark.parametrize("command", ["./deploy.sh --check", "make test | tee out", "./sweep"])
def test_only_a_step_that_plainly_checks_is_offered_again(command):
    assert explain(job(step("KeyError: 1", command))).reproduce is None


def test_a_name_never_becomes_an_option():
    assert explain("FAILED --pdb.py::test_b").reproduce is None


def test_a_lone_headline():
    found = read_headline("a.py::T::test_b", "test (crossref, 1, 2)", "pytorch/pytorch")
    assert (found.test, found.generic) == ("a.py::T::test_b", False)
    assert found.reproduce == "PYTORCH_TEST_WITH_CROSSREF=1 python -m pytest test/a.py::T::test_b"
    assert not read_headline("'test_b (__main__.T)'").generic
    assert read_headline("No space left on device").kind is Kind.INFRASTRUCTURE
    assert read_headline("the kiln is cold").generic
    assert not is_boilerplate("the kiln is cold")


@pytest.mark.parametrize(
    "line",
    [
        " ",
        EXIT,
        CANCELLED,
        "exit code 137",
        "Error: The process '/usr/bin/git' failed with exit code 128",
        "Final attempt failed. Child_process exited with error code 1",
        "The action 'Test' has timed out after 270 minutes.",
        "[OSDC] Step script exited with code 1. This is a script/workflow error",
        "Executing the custom container implementation failed. Please contact your administrator.",
        "RuntimeError: test_nn 1/4 failed!",
        "subprocess.CalledProcessError: Command 'make' returned non-zero exit status 2.",
        "make[2]: *** [all] Error 2",
        "ninja: build stopped: subcommand failed.",
        "FAILED (errors=1)",
        "AssertionError:",
        "AssertionError: Tensor-likes are not close!",
        "KeyboardInterrupt",
        "Segmentation fault (core dumped)",
    ],
)
def test_boilerplate(line):
    assert is_boilerplate(line)
    assert read_headline(line).generic


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_and_cut_logs_give_well_formed_answers(seed):
    rng = random.Random(seed)
    outputs = [output for output, *_ in TESTS.values()]
    lines = job(step("\n".join([*outputs, OFFER, "\0\x07\u202e", CANCELLED]))).split("\n")
    for _ in range(150):
        start = rng.randrange(len(lines))
        some = [
            *rng.choices(lines, k=rng.randint(0, 9)),
            *lines[start : start + rng.randint(0, 40)],
        ]
        text = "\n".join(some)
        found = explain(text[: rng.randint(len(text) // 2, len(text))].rstrip())
        for each in (found, *found.failures):
            assert len(each.lines) <= 60
            assert all(line.isprintable() for line in (each.headline or "", *each.lines))
            assert each.telling is None or 0 <= each.telling < len(each.lines)


def test_real_logs(corpus):
    scores = {}
    for case in map(json.loads, (corpus / "logs/labels.jsonl").read_text().splitlines()):
        found = explain(gzip.decompress((corpus / "logs" / case["log"]).read_bytes()).decode())

        def recall(*lines, signals=case["signals"]):
            text = " ".join(" ".join(line[:300] for line in lines).split())
            return mean(any(" ".join(form.split()) in text for form in each) for each in signals)

        score = recall(found.headline, *found.lines), recall(found.headline) > 0
        scores.setdefault(case["set"], []).append(score)
    assert len(scores) == 2
    for recalls, hits in (zip(*each, strict=True) for each in scores.values()):
        assert mean(recalls) >= 0.95
        assert mean(hits) >= 0.9
