from datetime import timedelta

import pytest
from django.utils import timezone

from stackviz.accounts.models import Person
from stackviz.notify.models import Watch
from stackviz.sync import focus, leases
from stackviz.sync.running.step import lease_name
from tests.fake_github import check
from tests.sync.helpers import pull, stored, sweep, sweep_after, sync


@pytest.fixture
def stacks(github, repo):
    """The token's owner wrote #1, and others #2 to #4. All have long been failing."""
    repo.clock = timezone.now() - timedelta(days=30)
    for number, author in enumerate(["ann", "bob", "bob", "bob"], 1):
        repo.open_stack([number], author, lambda: [check("pull / test", "FAILURE")])
    sync()
    sweep(focus=True)
    github.requests.clear()
    return repo


def test_a_rerun_shows_within_seconds_on_own_watched_and_open_stacks(client, stacks):
    Watch.objects.create(person=Person.local(), stack=pull(2).stack)
    client.get(pull(3).get_absolute_url())
    for number in stacks.pulls:
        stacks.set_checks(number, [check("pull / test", None)])
    sweep_after(10, focus=True)
    assert [pull(n).answer.ci.state for n in (1, 2, 3)] == ["pending"] * 3
    assert focus.stacks_in_focus() == {pull(n).stack_id for n in (1, 2, 3)}


def test_a_look_that_finds_nothing_costs_one_point_and_dates_the_stack(github, stacks):
    before = pull(1).stack.synced_at, pull(2).stack.synced_at
    sweep_after(9, focus=True)
    assert github.requests == []
    sweep_after(1, focus=True)
    assert (github.operations, github.points) == (["Focus"], 1)
    assert pull(1).stack.synced_at > before[0]
    assert pull(2).stack.synced_at == before[1]


def test_a_land_shows_as_a_land_at_once(stacks):
    stacks.land(1)
    stacks.pulls[1]["timeline"] = []
    sweep_after(10, focus=True)
    assert pull(1).state == "landed"


def test_a_mark_expires(stacks, time_machine):
    focus.mark([pull(2).stack_id, 10**9])
    assert focus.stacks_in_focus() == {pull(1).stack_id, pull(2).stack_id}
    time_machine.move_to(timezone.now() + timedelta(minutes=4))
    assert focus.stacks_in_focus() == {pull(1).stack_id}


def test_when_the_shared_look_fails_the_repository_asks_for_itself(github, stacks):
    github.faults.append("502")
    stacks.set_checks(1, [check("pull / test")])
    sweep_after(10, focus=True)
    assert (pull(1).answer.ci.state, stored().sync_error) == ("passing", "")


def test_a_repository_that_hangs_stays_out_of_the_shared_look(github, stacks):
    with leases.hold(lease_name(stored().pk)):  # its task hangs
        github.faults.append("502")
        for _ in range(3):
            sweep_after(10, focus=True)
    assert len(github.requests) == 1
