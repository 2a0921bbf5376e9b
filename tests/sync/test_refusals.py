"""With any optional part refused, a sync still ends with the stacks shown, and says what lacks."""

from datetime import UTC, datetime

import pytest

from stackviz.sources.github import reads
from stackviz.sources.github.reads import Endpoint, Read
from stackviz.sync.health import missing
from tests.fake_github import Reply, check
from tests.fake_github.refusals import WAYS
from tests.sync.helpers import pull, stored, sweep_after, sync

OPTIONAL = [r for r in reads.all_of(Read) if r.gives and not isinstance(r, Endpoint)]
# Every part meets the two common refusals, and each of the other ways takes its turn.
CASES = [
    (part, way)
    for index, part in enumerate(OPTIONAL)
    for way in dict.fromkeys(["scope", "forbidden", WAYS[index % len(WAYS)]])
]


@pytest.fixture
def stacks(github, repo):
    """Only #1 can land."""
    repo.clock = datetime(2026, 1, 1, tzinfo=UTC)
    repo.open_stack([1, 2])
    repo.set_checks(2, [check("pull / test", "FAILURE")])
    repo.open(3, statusCheckRollup=[check("pull / test")], mergeable="CONFLICTING")
    repo.open(4, statusCheckRollup=[check("pull / test")], reviewDecision="CHANGES_REQUESTED")
    for number in repo.pulls:
        repo.review(number, "bob")
    repo.review(4, "cat", "CHANGES_REQUESTED")
    return repo


def landable():
    return {number for stack in stored().stacks.all() for number in stack.answer.landable}


def was_sent(github, read):
    words = [f"query {read.name}(", f"query {read.name} ", f"fragment {read.name} "]
    return [r for r in github.requests if any(word.encode() in r.body for word in words)]


@pytest.mark.parametrize(("part", "way"), CASES, ids=lambda value: getattr(value, "name", value))
def test_each_optional_part_refused_in_turn(github, stacks, part, way):
    github.refused[part.name] = way
    sync()
    assert stored().pulls.filter(state="open").count() == 4
    assert pull(2).parent == 1
    assert landable() <= {1}
    line = missing(stored().sync)
    if was_sent(github, part) and way not in ("forbidden", "error"):  # those need data to fail on
        assert part.gives in line
    assert line.count("(") <= 1, "another part was blamed too"


def test_with_nothing_refused_nothing_is_missing(stacks):
    sync()
    assert (landable(), missing(stored().sync)) == ({1}, "")


def test_a_refusal_is_remembered_and_ends_when_github_relents(github, stacks):
    github.refused["aheadBy"] = github.refused["reviews"] = "scope"
    sync()
    assert missing(stored().sync) == (
        "Not read from GitHub: the order of ghstack's commits, reviews "
        "(give the token the `repo` scope)."
    )
    github.requests.clear()
    stacks.edit(1, title="new")
    sweep_after(60)
    assert pull(1).answer.title == "new"
    assert not any(b"aheadBy" in request.body for request in github.requests)
    github.refused.clear()
    sync()
    assert (landable(), missing(stored().sync)) == ({1}, "")


def test_logs_that_the_token_may_not_read_are_reported(github, stacks):
    github.route("GET", r".*/logs", lambda request: Reply({"message": "Must have admin"}, 403))
    sync()
    assert "job logs (use a classic token" in missing(stored().sync)
