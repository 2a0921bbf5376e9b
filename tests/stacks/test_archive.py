"""A stack that keeps landing its bottom PR and growing at the top."""

import pytest

from stackviz.stacks.models import PullRequest, Stack
from stackviz.stacks.neighbourhood import neighbourhood
from stackviz.stacks.store import rederive, save_pulls
from tests.factories import at, pull, stack

LANDS = 75
OPEN = [LANDS + 1, LANDS + 2, LANDS + 3]


def landed(number):
    rows = [number, number + 1, number + 2]
    times = {"closed_at": at(number), "updated_at": at(number)}
    return pull(number, rows, state="CLOSED", labels=["Merged"], **times)


def members():
    return {row.pk: [each.number for each in row.answer.pulls] for row in Stack.objects.all()}


def stack_of(number):
    return PullRequest.objects.get(number=number).stack


@pytest.fixture
def rolling(repository):
    save_pulls(repository, stack(1, 2, 3))
    first = Stack.objects.get().pk
    for number in range(1, LANDS + 1):
        rest = stack(number + 1, number + 2, number + 3, updated_at=at(number))
        save_pulls(repository, [landed(number), *rest])
    return first


def test_it_keeps_its_id_and_its_latest_lands_and_loses_no_pr(repository, rolling):
    found = members()
    assert found[rolling] == list(range(61, OPEN[-1] + 1))
    assert sorted(found.values())[:-1] == [list(range(n, n + 20)) for n in (1, 21, 41)]
    assert PullRequest.objects.get(number=61).answer.revert_preview.strands == OPEN
    assert PullRequest.objects.get(number=60).answer.revert_preview is None
    rederive(repository)
    assert members() == found


def test_a_change_loads_no_archive_and_a_revert_brings_a_pr_back(repository, rolling):
    assert set(neighbourhood(repository, [OPEN[0]]).rows) == set(members()[rolling])
    save_pulls(repository, [pull(30, updated_at=at(500), labels=["Merged", "Reverted"])])
    assert stack_of(30).verdict != "landed"
    assert not PullRequest.objects.get(number=30).archived
    assert sorted(n for each in members().values() for n in each) == list(range(1, OPEN[-1] + 1))


def test_a_history_that_arrives_at_once_is_archived_too(repository):
    save_pulls(repository, [*map(landed, range(1, LANDS + 1)), *stack(*OPEN)])
    rederive(repository)
    assert sorted(map(len, members().values())) == [18, 20, 20, 20]


def test_a_deep_stack_stays_whole_while_its_open_prs_list_the_landed(repository):
    rows = list(range(1, 42))
    lower = [pull(n, rows, state="CLOSED", labels=["Merged"]) for n in rows[:-1]]
    save_pulls(repository, [*lower, pull(41, rows)])
    assert list(members().values()) == [rows]
