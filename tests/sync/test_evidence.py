import json

import pytest

from stackviz.sources.github.job_logs import LOG_LIMIT
from stackviz.sync.ci import logs
from tests.fake_github import check
from tests.sync.helpers import pull, stored, sync


def failing(repo, name, annotation=None, log=None):
    run = check(name, "FAILURE")
    repo.annotations[run["databaseId"]] = [annotation or "Process completed with exit code 1."]
    if log:
        repo.logs[run["databaseId"]] = log
    return run


def downloads(github):
    return [request for request in github.requests if request.path.startswith("/storage/")]


def test_excerpts_come_from_annotations_or_the_log_once(github, repo):
    runs = [
        failing(repo, "ci / lint", annotation="a.py:1:1: F401 unused", log="unread"),
        failing(repo, "ci / test", log="FAILED test_a.py::test_b - assert 1 == 2\n"),
        *(failing(repo, f"ci / expired {n}") for n in range(7)),
    ]
    repo.open(1, statusCheckRollup=runs)
    sync()
    excerpts = {failure.job: failure.excerpt for failure in pull(1).answer.ci.failures}
    assert excerpts["ci / lint"] == "a.py:1:1: F401 unused"
    assert excerpts["ci / test"] == "test_a.py::test_b - assert 1 == 2"
    assert [request.token for request in downloads(github)] == ["", ""]
    version = stored().version
    github.requests.clear()
    sync()
    assert all(request.operation for request in github.requests)
    assert stored().version == version


def test_only_the_end_of_a_long_log_is_read(github, repo):
    log = "FAILED early.py::test\n" + ("x" * 499 + "\n") * 11_000 + "FAILED late.py::test\n"
    repo.open(1, statusCheckRollup=[failing(repo, "ci / test", log=log)])
    sync()
    assert pull(1).answer.ci.failures[0].excerpt == "late.py::test"
    assert downloads(github)[-1].headers["Range"] == f"bytes={len(log) - LOG_LIMIT}-"


def test_a_failure_that_the_trunk_has_too_does_not_block(repo):
    shared = "FAILED test_a.py::test_broken"
    repo.commit_checks[repo.refs["main"]] = [
        failing(repo, "ci / test a", shared),
        failing(repo, "ci / test b", "FAILED test_b.py::test_theirs"),
    ]
    repo.open_stack([1])
    repo.open(2)
    for number in (1, 2):
        own = failing(repo, "ci / test b", "FAILED test_b.py::test_ours")
        repo.set_checks(number, [failing(repo, "ci / test a", shared), own])
    sync()
    for number in (1, 2):
        categories = {failure.job: failure.category for failure in pull(number).answer.ci.failures}
        assert categories == {"ci / test a": "broken_trunk", "ci / test b": "new"}
    version = stored().version
    sync()
    assert stored().version == version


@pytest.mark.parametrize("odd", ["\0", "\ud83d"], ids=["NUL", "half a surrogate pair"])
def test_text_that_no_database_takes_is_stored_all_the_same(repo, odd):
    summary = json.dumps({"FAILED": [{"name": "ci / d", "failure_captures": [f"Error: d{odd}d"]}]})
    repo.open(1, title=f"a{odd}a", labels=[{"name": f"b{odd}b"}], body=odd)
    repo.set_checks(
        1,
        [
            failing(repo, "ci / lint", annotation=f"Error: b{odd}b"),
            failing(repo, "ci / build", log="Error: c\0c\n"),
            check("ci / d", "FAILURE"),
            check("Dr.CI", "NEUTRAL", summary=summary),
        ],
    )
    repo.open(2, title=f"e{odd}e")
    repo.land(2)
    sync()
    causes = {cause.text for cause in pull(1).answer.ci.causes}
    assert causes == {f"Error: {letter}\ufffd{letter}" for letter in "bcd"}
    assert (pull(1).answer.title, pull(2).state) == ("a\ufffda", "landed")


def test_many_failing_jobs_cost_a_bounded_number_of_logs_and_judgements(github, repo, monkeypatch):
    monkeypatch.setattr(logs, "MOST_LOGS", 20)
    log = "".join(f"line {n} of a long traceback\n" for n in range(50)) + "FAILED a.py::test_a\n"
    repo.open(1, statusCheckRollup=[failing(repo, f"ci / t {n}", log=log) for n in range(150)])
    sync()
    assert len(downloads(github)) == 20
    assert stored().version < 10
    assert len(pull(1).answer.ci.failures) == 150
    errors = [error for check in pull(1).snapshot.checks.failed for error in check.errors or []]
    assert [bool(error.lines) for error in errors].count(True) == 1
