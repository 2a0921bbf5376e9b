"""Rebased or changed, for pushes that the real ghstack client makes."""

import shlex
from io import StringIO

import pytest
from django.core.management import call_command

from stackviz.stacks.reviews import review_queue
from tests.fake_github.reviewing import Reviewing
from tests.sync.helpers import NAME, pull, sync


def text(**changed):
    """Twenty lines, of which `l3="x"` replaces the third."""
    return "".join(f"{changed.get(f'l{n}', f'line {n}')}\n" for n in range(1, 21))


@pytest.fixture
def submit(checkout, db, options):
    """Three PRs, of which the lower two edit one file."""
    checkout.advance_trunk("Add shared", {"shared.txt": text()})
    checkout.rebase()
    checkout.commit("First", {"shared.txt": text(l5="first")})
    checkout.commit("Second", {"shared.txt": text(l5="first", l7="second"), "b.py": "b\n"})
    checkout.commit("Third", {"c.py": "c\n", "logo.png": b"\0logo"})
    checkout.submit(*options)
    for number in (1, 2, 3):
        Reviewing(checkout.repo, number).review("bo")
    return lambda: checkout.submit(*options)


def since_review():
    return [pull(number).answer.reviewers[0].since_review for number in (1, 2, 3)]


def changes(number):
    return [push.change for push in pull(number).answer.pushes[1:]]


@pytest.mark.parametrize("options", [[], ["--direct"]])
def test_each_push_is_compared_with_its_own_base(checkout, submit):
    sync()
    assert since_review() == ["same", "same", "same"]

    # The trunk moves every line down, and changes the context of both patches.
    checkout.advance_trunk("Elsewhere", {"shared.txt": text(l1="one\nmore", l3="trunk")})
    checkout.rebase()
    submit()
    sync()
    assert since_review() == ["rebased", "rebased", "rebased"]

    checkout.amend(2, {"b.py": "better\n"})
    submit()
    sync()
    assert since_review() == ["rebased", "changed", "rebased"]
    assert pull(2).answer.reviewers[0].changed_files == ["b.py"]

    checkout.advance_trunk("More", {"other.txt": "x\n"})
    checkout.rebase()
    checkout.amend(3, {"c.py": None})
    checkout.amend(2, {"b.py": "b\n"})
    submit()
    sync()
    assert since_review() == ["rebased", "rebased", "changed"]
    assert changes(1) == ["rebased", "rebased"]
    assert changes(2) == ["rebased", "changed", "changed"]
    assert changes(3) == ["rebased", "rebased", "changed"]

    command = shlex.split(pull(3).answer.reviewers[0].diff_command)
    command[3] = checkout.repo.pull_url(3)  # the fake's own address is not one that ghstack knows
    shown = checkout.ghstack(*command[1:])
    assert "c.py" in shown
    assert "other.txt" not in shown


@pytest.mark.parametrize("options", [[]])
def test_a_first_sync_knows_what_changed_and_where_to_start(checkout, submit):
    checkout.amend(2, {"b.py": "better\n"})
    submit()
    for number in (1, 2, 3):
        Reviewing(checkout.repo, number).ask("bo")
    sync()

    assert since_review() == ["same", "changed", "rebased"]
    queue = review_queue(pull(1).stack.answer, "bo")
    assert (queue.start, queue.pulls, queue.changed) == (2, [1, 2, 3], [2])
    old, new = pull(2).answer.reviewers[0].diff_url.rpartition("/compare/")[2].split("..")
    assert checkout.git("diff", "--name-only", old, new) == "b.py"

    printed = StringIO()
    call_command("show", NAME, "2", stdout=printed)
    assert "bo approved · their turn, asked again · changed since\n      b.py" in printed.getvalue()


@pytest.mark.parametrize("options", [[], ["--direct"]])
def test_the_pr_above_one_that_landed_is_only_rebased(checkout, submit):
    sync()
    checkout.land(1)
    checkout.rebase()
    submit()
    sync()
    assert set(since_review()[1:]) <= {"rebased", "same"}
