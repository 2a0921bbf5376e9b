"""Whose fault a failure is and what to do, from GitHub's answers to the stack's next step."""

import pytest

from stackviz.reports import failure_trends
from stackviz.sources.demo.text import Fail, drci_comment
from stackviz.stacks import trunk_state
from stackviz.sync.requests import request_logs
from tests.situations.builders import BOT, EXIT, NAME, ago, failing, job, oid, pull, step, trunk

BROKEN, PASSING = [failing("unit", "test_sum")], [job("unit")]


def cause(row):
    (only,) = row.answer.ci.causes
    return only


def next_step(row):
    return row.stack.answer.actions[0]


def on(index):
    return {"baseRefOid": oid("main", index)}


def drci(number, *failures):
    body = drci_comment(NAME, number, oid(number, 0), failures)
    return [{"author": {"login": "pytorch-bot"}, "body": body, "createdAt": ago(30)}]


def test_each_failed_test_is_a_cause_with_its_lines(play):
    row = play(step(pull(1, failing("unit", "test_a", "test_b"))))[1]
    first, second = row.answer.ci.causes
    assert (first.test, second.test) == ("tests/test_a.py::test_a", "tests/test_a.py::test_b")
    assert "test_b" in second.log[second.telling]
    assert row.answer.ci.failures[0].causes == [first.key, second.key]
    assert "FAILED" not in row.stack.answer_json


def test_a_failure_that_starts_in_the_stack(play):
    rows = play(
        step(
            pull(1, *PASSING),
            pull(2, *BROKEN, baseRefName="topic-1", baseRefOid=oid(1, 0)),
            pull(3, *BROKEN, baseRefName="topic-2", baseRefOid=oid(2, 0)),
            **trunk(PASSING),
        )
    )
    assert (cause(rows[2]).blame, cause(rows[3]).blame) == ("this_pr", "lower_pr")
    assert cause(rows[2]).evidence == [
        "The job passes on #1",
        "The job passes on main, at the stack's base",
        "It has not been seen on any other stack",
    ]


def test_nobody_is_blamed_without_a_pass_underneath(play):
    row = play(step(pull(1, *BROKEN)))[1]
    assert (cause(row).blame, next_step(row).kind) == ("unknown", "fix")


@pytest.mark.parametrize(
    "ours",
    [
        failing("unit", "test_sum", "test_mine"),
        failing("unit", "test_sum", message="TypeError: no such argument"),
        failing("unit", "test_mine", annotations=[{"message": "Our wrapper says: it broke."}]),
    ],
)
def test_only_the_very_same_failure_is_excused(play, ours):
    theirs = failing("unit", "test_sum", annotations=[{"message": "Our wrapper says: it broke."}])
    row = play(step(pull(1, ours, job("docs")), **trunk([theirs])))[1]
    assert (row.stack.answer.landable, next_step(row).kind) == ([], "fix")


@pytest.mark.parametrize(
    "log",
    [
        "frobnicate: the widgets do not line up\n" + EXIT,
        "src/a.c:3:1: error: unknown type name 'foo'\n" + EXIT,
        "OSError: [Errno 28] No space left on device\n" + EXIT,
    ],
)
def test_a_job_that_tested_nothing_is_not_excused(play, log):
    both = [job("unit", "FAILURE", log=log), job("docs")]
    assert play(step(pull(1, *both), **trunk(both)))[1].stack.answer.landable == []


def test_a_break_that_is_fixed_after_the_base(play):
    cancelled = job("unit (b)", "CANCELLED")
    history = trunk(PASSING, BROKEN, BROKEN, PASSING, [job("unit", None)])
    row = play(step(pull(1, *BROKEN, cancelled, **on(2)), **history))[1]
    assert (cause(row).blame, next_step(row).kind) == ("trunk", "rebase")
    assert cause(row).evidence == [
        f"It broke on main in {oid('main', 1)[:7]}",
        f"It was fixed on main in {oid('main', 3)[:7]}, after the stack's base",
    ]
    assert trunk_state.behind(row.repository, row.stack.base_sha) == 2
    states = row.repository.trunkcommit_set.order_by("committed_at").values_list("ci_state")
    assert [state for (state,) in states] == ["passing", "failing", "failing", "passing", "pending"]
    assert failure_trends.trends(row.repository, [cause(row).key])[cause(row).key].trunk == "fixed"


def test_a_fix_on_the_trunk_turns_a_wait_into_a_rebase(play):
    stuck = pull(1, *BROKEN, job("unit (b)", "CANCELLED"), **on(0))
    assert next_step(play(step(stuck, **trunk(BROKEN, BROKEN)))[1]).kind == "wait"
    assert next_step(play(step(**trunk(BROKEN, BROKEN, PASSING)))[1]).kind == "rebase"


def test_a_base_far_behind_the_trunk(play):
    history = trunk(BROKEN, *[PASSING] * 30)
    row = play(step(pull(1, *BROKEN, job("unit (b)", "CANCELLED"), **on(0)), **history))[1]
    assert next_step(row).kind == "rebase"
    assert trunk_state.behind(row.repository, row.stack.base_sha) == 30


@pytest.mark.parametrize(("base", "blame"), [([], "trunk"), (PASSING, "flaky")])
def test_a_failure_of_several_authors_is_nobodys_to_fix(play, base, blame):
    pulls = [pull(n, *BROKEN, author=f"dev{n}") for n in (1, 2, 3)]
    for row in play(step(*pulls, **trunk(base))).values():
        assert (cause(row).blame, row.stack.answer.landable) == (blame, [])
        assert next_step(row).kind != "fix"
        assert cause(row).evidence[0].startswith("It failed for 2 other authors since 4 Jan, 15:00")


def test_one_authors_own_stacks_prove_nothing(play):
    rows = play(step(*(pull(n, *BROKEN) for n in (1, 2, 3, 4)), **trunk(PASSING)))
    assert {cause(row).blame for row in rows.values()} == {"this_pr"}


@pytest.mark.parametrize(
    "steps",
    [
        [step(pull(1, *BROKEN, *PASSING, author="bo"))],
        [step(pull(1, *BROKEN, author="bo")), step(pull(1, *PASSING, author="bo"))],
        [step(pull(1, *BROKEN, *PASSING, author="bo", state="MERGED", mergedAt=ago(60)))],
        [step(**trunk([*BROKEN, *PASSING]))],
    ],
    ids=["both attempts listed", "only the last listed", "merged since", "on the trunk"],
)
def test_a_pass_on_a_rerun_makes_a_failure_flaky(play, steps):
    row = play(*steps, step(pull(2, failing("unit", "test_sum", runId=7), updatedAt=ago(1))))[2]
    assert (cause(row).blame, row.stack.answer.landable) == ("flaky", [])
    assert next_step(row).command.startswith("gh run rerun 7 --failed -R ")
    assert [flake.reruns_passed for flake in failure_trends.flakiest(row.repository)] == [1]


def test_a_pass_after_a_push_is_no_rerun(play):
    first, fixed = pull(1, *BROKEN, author="bo"), pull(1, *PASSING, author="bo", push=1)
    row = play(step(first), step(fixed, pull(2, *BROKEN)))[2]
    assert (cause(row).blame, next_step(row).kind) == ("unknown", "fix")


def test_a_flaky_test_that_fails_again_may_be_broken(play):
    row = play(step(pull(1, *BROKEN, *PASSING, author="bo"), pull(2, *BROKEN, *BROKEN)))[2]
    assert (cause(row).blame, next_step(row).kind) == ("unknown", "fix")
    assert "It failed again on a re-run here" in cause(row).evidence


@pytest.mark.parametrize(
    "other",
    [
        job("test (b)", "CANCELLED"),
        job("Python on macOS", "CANCELLED"),
        job("all-green", "FAILURE", log=EXIT),
        job("ci-success", "FAILURE"),
        job("all-green", "FAILURE", log="Error: test ended badly\n" + EXIT),
        job("wrap", "FAILURE", log="Job test did not succeed\n" + EXIT),
        job("wrap", "FAILURE", log="##[error]One or more required jobs failed\n" + EXIT),
        job("wrap", "FAILURE", startedAt=ago(69), completedAt=ago(69)),
    ],
)
def test_consequences_are_no_causes(play, other):
    row = play(step(pull(1, failing("test (a)", "test_load", completedAt=ago(70)), other)))[1]
    assert cause(row).jobs == ["pull / test (a)"]
    assert cause(row).consequences == [f"pull / {other['name']}"]


@pytest.mark.parametrize(
    "other",
    [
        job("Other / test", "CANCELLED"),
        job("docs", "FAILURE", log=EXIT),
        failing("all-green", "test_other"),
        job(
            "test (b)",
            "CANCELLED",
            annotations=[{"message": "The job has exceeded the maximum execution time of 6h0m0s"}],
        ),
    ],
)
def test_what_only_looks_like_a_consequence(play, other):
    row = play(step(pull(1, failing("test (a)", "test_load"), other)))[1]
    assert len(row.answer.ci.causes) == 2


@pytest.mark.parametrize(
    "checks",
    [
        [job("unit", "CANCELLED"), job("all-green", "FAILURE", log=EXIT)],
        [job("unit", "TIMED_OUT")],
        [job("unit", "STALE")],
        [job("unit", "STARTUP_FAILURE")],
        *(
            [job("unit", "FAILURE", log=f"{line}\n{EXIT}")]
            for line in [
                "##[error]The runner has received a shutdown signal.",
                "OSError: [Errno 28] No space left on device",
                "docker: Error response from daemon: toomanyrequests: You have reached your limit",
                "fatal: unable to access 'https://a/b': Could not resolve host: github.com",
                "curl: (22) The requested URL returned error: 503",
            ]
        ),
        [job("unit", "FAILURE", annotations=[{"message": "The hosted runner lost communication"}])],
    ],
)
def test_a_job_that_never_judged_the_code_is_run_again(play, checks):
    assert next_step(play(step(pull(1, job("Docs / build"), *checks)))[1]).kind == "rerun"


NO_CI = "CI is disabled by the [no-ci] PR title prefix. Remove the prefix and push a new commit."
TOO_DEEP = "PR #2 sits on top of >=10 ghstack entries; refusing to run CI"


@pytest.mark.parametrize(
    ("title", "checks", "comments"),
    [
        ("[no-ci] B", [job("check-ci", "FAILURE")], []),
        ("B", [job("get-label-type", "FAILURE", annotations=[{"message": NO_CI}])], []),
        ("B", [job("a", "FAILURE", log=f"##[error]{TOO_DEEP}\n{EXIT}"), job("b", "CANCELLED")], []),
        ("B", [job("a", "FAILURE")], drci(2, Fail("pull / a", TOO_DEEP.removeprefix("PR #2 ")))),
    ],
)
def test_deferred_ci_blocks_nothing(play, title, checks, comments):
    upper = pull(2, *checks, rows=[1, 2], title=title, comments=comments)
    row = play(step(pull(1, *PASSING, rows=[1, 2]), upper, files=BOT))[2]
    assert (row.answer.ci.state, row.answer.ci.causes) == ("unknown", [])
    assert (row.stack.verdict, row.stack.answer.landable) == ("ready", [1])


def test_a_real_failure_shows_beside_deferred_ci(play):
    checks = job("check-ci", "FAILURE"), failing("Lint / unit", "test_sum")
    assert play(step(pull(1, *checks, title="[no-ci] A")))[1].answer.ci.state == "failing"


@pytest.mark.parametrize(("files", "state"), [(BOT, "passing"), ({}, "failing")])
def test_the_merge_bot_ignores_a_cancelled_job_that_drci_leaves_out(play, files, state):
    checks = job("unit"), job("Other / test", "CANCELLED", completedAt=ago(50))
    row = play(step(pull(1, *checks, rows=[1], comments=drci(1)), files=files))[1]
    assert row.answer.ci.state == state


@pytest.mark.parametrize("via", ["sync", "import"])
@pytest.mark.parametrize(
    "upper", [[], [job("Docs / a")], [job("Docs / a"), job("Core / b", "SKIPPED")]]
)
def test_a_workflow_that_ran_only_on_the_bottom_pr_is_missed_above(play, via, upper):
    bottom = pull(1, job("Docs / a"), job("Core / b"))
    rows = play(step(bottom, pull(2, *upper, baseRefName="topic-1")), via=via)
    assert [rows[n].answer.ci.state for n in (1, 2)] == ["passing", "unknown"]
    assert "Core" in rows[2].answer.ci.note


@pytest.mark.parametrize(
    ("checks", "history", "command"),
    [
        (BROKEN, [BROKEN, BROKEN], "merge -i'"),
        (BROKEN, [BROKEN, PASSING], "rebase -b main'"),
        ([*BROKEN, job("unit (b)", "CANCELLED")], [BROKEN], None),
        ([*BROKEN, job("docs", None)], [BROKEN], None),
        ([failing("unit", "test_sum", "test_mine")], [BROKEN], "/pull/1"),
    ],
)
def test_failures_are_ignored_only_if_all_are_the_trunks(play, checks, history, command):
    row = play(step(pull(1, *checks, **on(0)), files=BOT, **trunk(*history)))[1]
    assert (row.stack.answer.landable, row.stack.answer.command) == ([], None)
    assert next_step(row).command.endswith(command) if command else next_step(row).kind == "wait"


def test_drcis_line_gets_its_log_only_for_someone_who_looks(play, github):
    told = Fail("pull / unit", "tests/test_a.py::test_sum")
    pulls = [
        pull(n, *BROKEN, author=author, comments=drci(n, told))
        for n, author in [(1, github.viewer), (2, "someone-else")]
    ]
    rows = play(step(*pulls))
    assert (bool(cause(rows[1]).log), cause(rows[2]).log) == (True, [])
    request_logs(rows[2].repository, 2)
    opened = cause(play(step())[2])
    assert "test_sum" in opened.log[opened.telling]
    assert opened.key == cause(rows[2]).key


def test_a_job_that_failed_for_an_earlier_title_is_run_again(play):
    row = play(step(pull(1, job("check-ci", "FAILURE", annotations=[{"message": NO_CI}]))))[1]
    assert (row.stack.verdict, next_step(row).kind) == ("waiting", "rerun")


def test_the_trunk_may_run_the_tests_in_a_workflow_of_its_own(play):
    history = trunk([failing("main / unit", "test_sum")], [job("main / unit")])
    assert next_step(play(step(pull(1, *BROKEN, **on(0)), **history))[1]).kind == "rebase"


def test_authors_who_have_all_pushed_since_show_no_broken_trunk(play):
    before = [pull(n, *BROKEN, author=f"dev{n}") for n in (1, 2)]
    after = [pull(n, *PASSING, author=f"dev{n}", push=1) for n in (1, 2)]
    row = play(step(*before), step(*after), step(pull(3, *BROKEN)))[3]
    assert (cause(row).blame, next_step(row).kind) == ("unknown", "fix")


@pytest.mark.parametrize(
    ("author", "theirs", "kind"),
    [("ann", "os", "rebase"), ("bo", "os", "rebase"), ("bo", "re", "fix")],
)
def test_lint_that_drci_calls_new_is_compared_with_the_trunk(play, author, theirs, kind):
    def lint(name):
        log = f">>> Lint for a.py:\n\n  Error (RUFF) F401\n    `{name}` is unused\n{EXIT}"
        return job("Lint / all", "FAILURE", log=log)

    report = drci(1, Fail("Lint / all", ">>> Lint for a.py:"))
    ours = pull(1, lint("os"), author=author, comments=report, **on(0))
    history = trunk([lint(theirs)], [job("Lint / all")])
    assert next_step(play(step(ours, files=BOT, **history))[1]).kind == kind


def test_the_command_to_reproduce_has_the_variables_of_the_jobs_config(play):
    row = play(step(pull(1, failing("test (crossref, 1, 2, linux.large)", "test_sum"))))[1]
    assert cause(row).reproduce.startswith("PYTORCH_TEST_WITH_CROSSREF=1 ")


def test_a_job_that_github_would_not_start_is_not_the_codes_fault(play):
    said = [{"message": "The job was not started because your account is locked."}]
    row = play(step(pull(1, job("unit", "FAILURE", annotations=said))))[1]
    assert cause(row).blame == "infrastructure"
