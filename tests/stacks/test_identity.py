"""A stack's id, its members and its shape as they change over time."""

import random

import pytest

from stackviz.stacks import repositories
from stackviz.stacks.models import PullRequest, Stack, StackRedirect
from stackviz.stacks.store import save_pulls
from tests.factories import at, pull, stack
from tests.rules.test_parents import tangle

LANDED = {"state": "CLOSED", "labels": ["Merged"]}


def stacks(repository):
    return {s.pk: [member.number for member in s.answer.pulls] for s in repository.stacks.all()}


def moves(number):
    events = PullRequest.objects.get(number=number).answer.events
    return [
        event.kind for event in events if event.kind in ("reordered", "inserted", "split", "joined")
    ]


@pytest.fixture
def first(repository):
    save_pulls(repository, stack(1, 2, 3))
    return Stack.objects.get().pk


@pytest.mark.parametrize(
    ("order", "moved", "kinds"),
    [((2, 1, 3), 1, ["reordered"]), ((1, 2, 3, 4), 3, []), ((1, 4, 2, 3), 2, ["inserted"])],
)
def test_the_id_survives_reorders_and_growth(repository, first, order, moved, kinds):
    save_pulls(repository, stack(*order, updated_at=at(1)))
    assert stacks(repository) == {first: list(order)}
    assert moves(moved) == kinds


def test_a_landed_member_stays_after_ghstack_forgets_it(repository, first):
    save_pulls(repository, [pull(1, body="", updated_at=at(1), **LANDED)])
    save_pulls(repository, stack(2, 3, updated_at=at(2)))
    assert stacks(repository) == {first: [1, 2, 3]}
    assert (PullRequest.objects.get(number=2).parent, moves(2)) == (None, [])
    save_pulls(repository, stack(2, 3, updated_at=at(3), **LANDED))
    assert stacks(repository) == {first: [1, 2, 3]}
    assert Stack.objects.get().verdict == "landed"


def test_the_larger_part_of_a_split_keeps_the_id(repository, first):
    save_pulls(repository, stack(2, 3, updated_at=at(1)))
    found = stacks(repository)
    assert (found.pop(first), *found.values()) == ([2, 3], [1])
    assert moves(2) == ["split"]


def test_after_joins_every_old_id_redirects(repository, first):
    save_pulls(repository, [pull(4), pull(5)])
    old = stacks(repository).keys() - {first}
    save_pulls(repository, stack(4, 5, updated_at=at(1)))
    save_pulls(repository, stack(1, 2, 3, 4, 5, updated_at=at(2)))
    assert stacks(repository) == {first: [1, 2, 3, 4, 5]}
    assert dict(StackRedirect.objects.values_list("id", "stack")) == dict.fromkeys(old, first)
    assert moves(4) == ["joined"]


def test_the_id_survives_a_reorder_that_arrives_in_pieces(repository, first):
    for snapshot in stack(3, 2, 1, updated_at=at(1))[::-1]:
        save_pulls(repository, [snapshot])
    assert stacks(repository) == {first: [3, 2, 1]}


def test_a_placeholder_goes_when_nothing_names_it(repository):
    save_pulls(repository, [pull(2, [1, 2])])
    save_pulls(repository, [pull(2, updated_at=at(1))])
    assert list(PullRequest.objects.values_list("number", flat=True)) == [2]


def test_learning_more_is_no_change_of_shape(repository):
    for snapshot in reversed(stack(1, 2, 3)):
        save_pulls(repository, [snapshot])
    assert [moves(number) for number in (1, 2, 3)] == [[], [], []]


@pytest.mark.django_db
@pytest.mark.parametrize("seed", range(25))
def test_the_order_of_arrival_does_not_change_the_graph(seed):
    rng = random.Random(seed)
    pulls = tangle(rng)
    together, apart = repositories.ensure("a/together"), repositories.ensure("a/apart")
    save_pulls(together, pulls)
    for snapshot in rng.sample(pulls, len(pulls)):
        save_pulls(apart, [snapshot])

    def graph(repository):
        return set(repository.pulls.values_list("number", "state", "parent"))

    assert graph(together) == graph(apart)
    assert sorted(stacks(together).values()) == sorted(stacks(apart).values())
