import random

import pytest

from stackviz.rules.ci.errors import error_in_line as signature
from stackviz.rules.ci.jobs import family
from tests.factories import ancestry, at, checks, pull
from tests.rules.judging import judge

EXIT = "Process completed with exit code 1."


def shard(number, config="default", total=3):
    return f"pull / linux / test ({config}, {number}, {total}, runner-{number})"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("'test/a/test_x.py::T::test_y'", "a/test_x.py::T::test_y"),
        (
            "/home/runner/work/widgets/widgets/src/a.c:3: error: no such type",
            r"D:\a\_work\widgets\widgets\src\a.c:3: error: no such type",
        ),
        ("/home/runner/work/r/r/src/a.c: bad", r"D:\a\r\r\src\a.c: bad"),
        ("cc /tmp/inductor/ab/cab1.cpp failed", "cc /tmp/inductor/zq/czq9.cpp failed"),
        ("/var/lib/jenkins/workspace/a.py: bad import", "a.py: bad import"),
        (
            "Leak of <Buffer at 0x7f3a9c001230> after 1.5s",
            "Leak of <Buffer at 0x55aa00112233> after 12s",
        ),
        (
            "2026-01-01T10:00:00Z pid 12 wrote /tmp/tmpab1/x",
            "2026-02-03T11:22:33Z pid 9 wrote /tmp/tmpzz/x",
        ),
        ("No space left on device : '/a/b.h'", "OSError: [Errno 28] No space left on device"),
    ],
)
def test_the_same_error_across_runners_is_one_cause(one, other):
    assert signature("a", one).key == signature("b", other).key


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("test_x.py::test_y[1s]", "test_x.py::test_y[2s]"),
        ("test_x.py::test_y_float32", "test_x.py::test_y_float64"),
        ("a/test_x.py::test_y", "b/test_x.py::test_y"),
        ("src/a/util.c:3: error: no such type", "src/b/util.c:3: error: no such type"),
        ("src/tmp/a.py:1: error: x", "src/tmp/b.py:1: error: x"),
        ("● cache › expires after 5 s", "● cache › expires after 60 s"),
        ("shape '[3, -1]' is invalid", "shape '[4, -1]' is invalid"),
    ],
)
def test_paths_test_names_and_parameters_keep_causes_apart(one, other):
    assert signature("a", one).key != signature("a", other).key


@pytest.mark.parametrize("line", [EXIT, None])
def test_a_generic_line_groups_only_the_shards_of_one_job(line):
    assert signature(shard(1), line).key == signature(shard(2), line).key
    assert signature(shard(1), line).key != signature(shard(1, "slow"), line).key


@pytest.mark.parametrize(
    ("job", "name"),
    [
        ("pull / test (default, 2, 5, big, unstable)", "pull / test (default)"),
        ("CI / unit (2/4)", "CI / unit"),
        ("CI / unit (3.11, ubuntu)", "CI / unit (3.11, ubuntu)"),
    ],
)
def test_a_family_leaves_out_shard_and_runner(job, name):
    assert family(job) == name


@pytest.mark.parametrize(
    ("excerpt", "command"),
    [
        (
            "FAILED a/test_x.py::T::test_y[$(x) y] - boom",
            "python -m pytest 'a/test_x.py::T::test_y[$(x) y]'",
        ),
        ("FAIL: test_y (pkg.tests.T.test_y)", "python -m unittest pkg.tests.T.test_y"),
        ("RuntimeError: boom", None),
    ],
)
def test_a_named_test_gets_a_safely_quoted_command(excerpt, command):
    assert judge(pull(1, checks=checks({"job": excerpt})))[1].ci.causes[0].reproduce == command


ALL_SHARDS = [shard(number) for number in (1, 2, 3)]
BROKEN = "test_x.py::T::test_y"


def three(*results, **fields):
    pulls = [pull(n, [1, 2, 3], checks=found, **fields) for n, found in enumerate(results, 1)]
    return judge(*pulls)


def test_only_the_origin_is_red():
    outcome = three(
        checks(passed=ALL_SHARDS), checks({shard(1): BROKEN}), checks({shard(3): BROKEN})
    )
    cause = outcome[3].ci.causes[0]
    assert (cause.origin, cause.origin_certain) == (2, True)
    assert [member.tone for member in outcome.stack.pulls] == ["passing", "blocked", "inherited"]
    assert outcome.stack.grid[0].cells == {1: "passed", 2: "origin", 3: "inherited"}
    assert [blocker.pull for blocker in outcome.stack.blockers] == [2]
    assert outcome.stack.summary == (
        "#1 can land; #2 has one failing test (test_y) and holds up the PR above it,"
        " which includes its change."
    )


def test_a_fix_above_is_named():
    outcome = three(
        checks({shard(1): BROKEN}), checks({shard(1): BROKEN}), checks(passed=ALL_SHARDS)
    )
    assert outcome[1].ci.causes[0].fixed_by == 3
    assert outcome.stack.next_step == "Move the fix from #3 down into #1"


def test_a_pass_on_another_revision_of_the_parent_proves_nothing():
    lower = pull(1, checks=checks(passed=ALL_SHARDS), ancestry=ancestry(1))
    upper = pull(2, checks=checks({shard(1): BROKEN}), ancestry=ancestry(1, 2, trees={1: "old"}))
    assert not judge(lower, upper)[2].ci.causes[0].origin_certain


def test_a_parent_pushed_alone_since_proves_nothing():
    lower = pull(1, [1, 2], checks=checks(passed=ALL_SHARDS), pushed_at=at(30))
    upper = pull(2, [1, 2], checks=checks({shard(1): BROKEN}), pushed_at=at(0))
    assert not judge(lower, upper)[2].ci.causes[0].origin_certain


def test_a_closed_pr_still_underneath_may_be_the_cause():
    upper = pull(2, checks=checks({shard(1): BROKEN}), ancestry=ancestry(1, 2))
    assert not judge(pull(1, state="CLOSED"), upper)[2].ci.causes[0].origin_certain


def test_a_failure_that_returns_above_its_fix_is_not_inherited():
    outcome = three(
        checks({shard(1): BROKEN}), checks(passed=ALL_SHARDS), checks({shard(1): BROKEN})
    )
    cause = outcome[3].ci.causes[0]
    assert (cause.origin, cause.origin_certain) == (1, False)
    assert [blocker.pull for blocker in outcome.stack.blockers] == [1, 3]


@pytest.mark.parametrize("excerpt", [EXIT, "No space left on device"])
def test_generic_and_infra_causes_are_never_certain(excerpt):
    cause = judge(pull(1, checks=checks({shard(1): excerpt})))[1].ci.causes[0]
    assert (cause.origin, cause.origin_certain, cause.blocking) == (1, False, True)


def test_label_and_cla_checks_are_never_inherited():
    outcome = three(*[checks({"EasyCLA": "Not signed"})] * 3)
    assert [outcome[number].ci.causes[0].origin for number in (1, 2, 3)] == [1, 2, 3]


@pytest.mark.parametrize("seed", range(300))
def test_a_certain_origin_is_the_planted_pr_whenever_the_evidence_allows(seed):
    rng = random.Random(seed)
    numbers = list(range(1, rng.randint(2, 8)))
    planted = rng.choice(numbers)
    pulls, clean, shows = [], {0: True}, {}
    for number in numbers:
        ran = [job for job in ALL_SHARDS if rng.random() > 0.15]
        failed = {job: f"test_z.py::test_flake_{number}" for job in ran if rng.random() < 0.1}
        holder = rng.choice(ALL_SHARDS)
        shows[number] = number >= planted and holder in ran
        if shows[number]:
            failed[holder] = BROKEN
        clean[number] = ran == ALL_SHARDS and not failed
        pulls.append(pull(number, numbers, checks=checks(failed, passed=ran)))
    outcome = judge(*pulls)
    found = [c for answer in outcome.pulls.values() for c in answer.ci.causes if c.text == BROKEN]
    assert len(found) == sum(shows.values())
    for cause in found:
        assert cause.origin == min(number for number in numbers if shows[number])
        assert cause.origin_certain == (shows[planted] and clean[planted - 1])
