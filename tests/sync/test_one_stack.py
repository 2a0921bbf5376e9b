import pytest

from stackviz.errors import UserError
from stackviz.stacks.models import Repository
from stackviz.sync.running import one_stack
from tests.fake_github import check
from tests.sync.helpers import NAME, pull, stored, sync


def numbers():
    return sorted(stored().pulls.values_list("number", flat=True))


def test_one_stack_is_read_alone_within_its_budget(github, repo):
    repo.load({"number": number} for number in range(100, 400))
    repo.open_stack([1, 2, 3, 4], checks=lambda: [check(f"pull / {n}") for n in range(150)])
    repo.land(1)
    repo.pulls[1]["timeline"] = []
    failures = [check(f"pull / {n}", "FAILURE") for n in range(12)]
    for run in failures:
        repo.annotations[run["databaseId"]] = [f"FAILED t.py::test_{run['name']}"]
    repo.set_checks(3, failures)

    assert one_stack.fetch(NAME, [4]).numbers == {4}

    assert len(github.requests) <= one_stack.MOST_REQUESTS
    assert (numbers(), stored().followed) == ([1, 2, 3, 4], False)
    assert (pull(1).state, pull(4).parent, pull(4).stack.verdict) == ("landed", 3, "blocked")
    assert pull(4).stack.data_as_of
    for _ in range(4):
        one_stack.fetch(NAME, [4])
    assert all(failure.excerpt for failure in pull(3).answer.ci.failures)


def test_a_second_call_sees_a_change_elsewhere_in_the_stack(repo):
    repo.open_stack([1, 2])
    one_stack.fetch(NAME, [2])
    repo.set_checks(1, [check("pull / test", "FAILURE")])
    one_stack.fetch(NAME, [2])
    assert pull(1).answer.ci.state == "failing"


@pytest.mark.parametrize("start", [{"branch": "b2"}, {"numbers": [2]}])
def test_a_stack_of_plain_branches_is_found_from_any_of_them(github, repo, start):
    for number in range(1, 7):
        repo.open(number, headRefName=f"b{number}", baseRefName=f"b{number - 1}")
    repo.edit(1, baseRefName="main")
    repo.open(9)
    assert one_stack.fetch(NAME, **start).numbers == {2}
    assert [pull(number).parent for number in numbers()] == [None, 1, 2, 3, 4, 5]
    assert len(github.requests) <= one_stack.MOST_REQUESTS


def test_a_later_first_sync_reads_the_rest(repo):
    repo.open_stack([1])
    repo.open_stack([2])
    repo.land(2)
    one_stack.fetch(NAME, [1])
    sync()
    assert (numbers(), pull(2).state) == ([1, 2], "landed")


def test_a_mistyped_repository_leaves_nothing_behind(repo):
    with pytest.raises(UserError, match="no repository"):
        one_stack.fetch("example/typo", [1])
    assert not Repository.objects.exists()
