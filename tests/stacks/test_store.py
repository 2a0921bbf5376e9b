import pytest
from msgspec.structs import replace

from stackviz.snapshot import Checks, FailedCheck, Incident, PullSnapshot
from stackviz.sources.demo.text import Fail, drci_comment, merge_started
from stackviz.stacks import pruning, repositories
from stackviz.stacks.encoding import to_json
from stackviz.stacks.models import CauseHit, Landing, PullRequest, Stack
from stackviz.stacks.rebuild import rebuild_due
from stackviz.stacks.store import rederive, save_pulls
from tests.factories import REPO, at, checks, comment, pull, sha, stack

BROKEN = {"pull / linux / test": "test_x.py::test_y"}
REVERTED = comment("pytorchmergebot", "@ann your PR has been successfully reverted.")


def answer(number):
    return PullRequest.objects.get(number=number).answer


def test_saving_the_same_again_changes_nothing(repository):
    assert save_pulls(repository, stack(1, 2, observed_at=at(1))) == {1, 2}
    version = repository.version
    assert save_pulls(repository, stack(1, 2, observed_at=at(2))) == set()
    rederive(repository)
    repository.refresh_from_db()
    assert repository.version == version


@pytest.mark.parametrize(
    ("stored", "incoming", "wins"),
    [
        ({"updated_at": at(5)}, {"updated_at": at(4)}, False),
        ({"updated_at": at(5)}, {"updated_at": at(6)}, True),
        ({"updated_at": at(5)}, {"updated_at": None}, False),
        ({"updated_at": None}, {"updated_at": at(5)}, True),
        ({"observed_at": at(5)}, {}, False),
        ({"observed_at": at(5)}, {"observed_at": at(6), "updated_at": None}, True),
        ({"updated_at": None, "comments": [comment("a", "b")]}, {"updated_at": None}, False),
        ({"updated_at": None}, {"updated_at": None}, True),
    ],
)
def test_the_newer_snapshot_wins_and_the_older_fills_its_gaps(repository, stored, incoming, wins):
    save_pulls(repository, [pull(1, title="stored", labels=None, **stored)])
    save_pulls(repository, [pull(1, title="incoming", author=None, labels=["x"], **incoming)])
    found = answer(1)
    assert (found.title, found.author, found.labels) == (
        "incoming" if wins else "stored",
        "ann",
        ["x"],
    )


def test_checks_of_the_previous_head_are_not_the_new_heads(repository):
    save_pulls(repository, [pull(1)])
    save_pulls(repository, [pull(1, head_sha=sha(1, 1), updated_at=at(1), checks=None)])
    assert answer(1).ci.state == "unknown"
    assert [push.ci_state for push in answer(1).pushes] == ["passing", "unknown"]


def test_an_excerpt_survives_a_refetch_of_its_job(repository):
    for minute, excerpt in enumerate(["boom", None]):
        found = Checks(
            sha=sha(1), failed_count=1, failed=[FailedCheck(name="a", id=7, excerpt=excerpt)]
        )
        save_pulls(repository, [PullSnapshot(number=1, observed_at=at(minute), checks=found)])
    assert answer(1).ci.failures[0].excerpt == "boom"


def test_new_still_and_fixed_since_the_previous_push(repository):
    save_pulls(repository, [pull(1, checks=checks({**BROKEN, "Lint / ruff": "E501 too long"}))])
    failing = checks({**BROKEN, "pull / linux / build": "error: no type"})
    save_pulls(repository, [pull(1, head_sha=sha(1, 1), updated_at=at(1), checks=failing)])
    ci = answer(1).ci
    assert {c.text: c.trend for c in ci.causes} == {
        "test_x.py::test_y": "still",
        "error: no type": "new",
    }
    assert ci.fixed == ["E501 too long"]


def test_an_undated_revert_blocks_until_the_head_moves(repository):
    save_pulls(repository, [pull(1, comments=[REVERTED])])
    assert Stack.objects.get().verdict == "blocked"
    save_pulls(repository, [pull(1, comments=[REVERTED], head_sha=sha(1, 1), updated_at=at(1))])
    assert Stack.objects.get().verdict == "ready"


def test_time_alone_changes_a_verdict(repository):
    started = comment("pytorchmergebot", merge_started(), 0)
    save_pulls(repository, [pull(1, comments=[started])], now=at(1))
    assert rebuild_due(now=at(399)) == 0
    assert Stack.objects.get().verdict == "landing"
    assert rebuild_due(now=at(400)) == 1
    assert Stack.objects.get().verdict == "ready"


def test_an_incident_marks_every_open_stack_once(repository):
    save_pulls(repository, [pull(1), pull(2), pull(3, state="CLOSED")])
    repositories.update(repository, incidents_json=to_json([Incident(title="x", blocking=True)]))
    assert [rebuild_due(), rebuild_due()] == [2, 0]
    assert sorted(Stack.objects.values_list("verdict", flat=True)) == [
        "blocked",
        "blocked",
        "closed",
    ]


def test_causes_are_counted_once_a_stack_and_only_while_open(repository):
    save_pulls(repository, [*stack(1, 2, checks=checks(BROKEN)), pull(3, checks=checks(BROKEN))])
    assert sorted(CauseHit.objects.values_list("pull", flat=True)) == [1, 3]
    save_pulls(repository, [pull(3, state="CLOSED", updated_at=at(1))])
    assert list(CauseHit.objects.values_list("pull", flat=True)) == [1]


def test_pruning_drops_old_ci_detail_and_keeps_the_land(repository):
    live = pull(1, checks=checks(BROKEN), observed_at=at(0))
    landed = replace(live, state="CLOSED", closed_at=at(1), labels=["Merged"], updated_at=at(1))
    for snapshot in (live, landed):
        save_pulls(repository, [snapshot])
    assert [pruning.prune(at(days * 24 * 60)) for days in (89, 91, 92)] == [0, 1, 0]
    found = answer(1)
    assert (found.state, found.ci.failures, found.pushes[0].ci_state) == ("landed", [], "failing")
    assert Landing.objects.get().at == at(1)


def test_pruning_does_not_revive_a_failure_that_a_re_run_had_cleared(repository):
    stale = report(sha(1), Fail("pull / test", "test_a.py::test_flaky"))
    live = pull(1, checks=checks(passed=["pull / test"]), comments=[stale], observed_at=at(0))
    save_pulls(repository, [replace(live, state="CLOSED", closed_at=at(1), labels=["Merged"])])
    assert pruning.prune(at(91 * 24 * 60)) == 1
    rederive(repository)
    found = answer(1)
    assert (found.ci.state, found.ci.failures, found.pushes[0].ci_state) == (
        "passing",
        [],
        "passing",
    )


def test_one_change_costs_the_same_queries_in_a_larger_repository(
    repository, django_assert_max_num_queries
):
    save_pulls(repository, [*stack(1, 2, 3), *(pull(number) for number in range(10, 200))])
    with django_assert_max_num_queries(36) as queries:
        save_pulls(
            repository, [pull(2, [1, 2, 3], updated_at=at(1), checks=checks(BROKEN))], quiet=True
        )
    assert not any("Change 10" in query["sql"] for query in queries)
    assert Stack.objects.filter(version=repository.version).count() == 1


def report(head, *failures):
    return comment("pytorch-bot", drci_comment(REPO, 1, head, failures))


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ({"head_sha": None}, {"checks": None}),
        ({}, {"head_sha": None, "checks": None, "comments": [report(sha(1, 1), Fail("a", "b"))]}),
        ({}, {"reviews": None, "review_decision": "CHANGES_REQUESTED"}),
    ],
)
def test_an_older_snapshot_does_not_turn_a_newer_one_green(repository, older, newer):
    save_pulls(repository, [pull(1, **older), pull(1, updated_at=at(1), **newer)])
    assert Stack.objects.get().answer.landable == []


def test_learning_the_real_head_is_no_push(repository):
    comments = [report(sha(1, 9)), REVERTED]
    save_pulls(repository, [pull(1, head_sha=None, checks=None, comments=comments)])
    save_pulls(repository, [pull(1, updated_at=at(1), comments=comments)])
    assert Stack.objects.get().verdict == "blocked"


def test_a_push_that_fails_again_does_not_restart_the_wait(repository):
    for minutes in (0, 30):
        head = {"head_sha": sha(1, minutes), "pushed_at": at(minutes), "updated_at": at(minutes)}
        save_pulls(repository, [pull(1, checks=checks(BROKEN), **head)])
    stored = Stack.objects.get()
    assert stored.since == stored.answer.since == at(0)


def test_a_wait_with_no_dates_is_not_timed_from_the_import(repository):
    save_pulls(repository, [PullSnapshot(number=1, title="Undated")])
    assert Stack.objects.get().answer.since is None
