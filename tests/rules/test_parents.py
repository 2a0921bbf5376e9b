import random

import networkx as nx
import pytest

from stackviz.formats.stack_list import MAX_STACK
from stackviz.snapshot import Comment, PullSnapshot
from tests.factories import ancestry, at, pull, sapling, stack, stack_list
from tests.rules.judging import judge


def plain(number, head, base, **fields):
    return pull(number, body="", head_ref=head, base_ref=base, **fields)


def test_a_list_gives_the_order_and_says_it_is_inferred():
    outcome = judge(*stack(3, 1, 2))
    assert outcome.parents == {3: None, 1: 3, 2: 1}
    assert outcome.stack.order_inferred


def test_git_overrules_the_list():
    outcome = judge(
        pull(1, [1, 2, 3], ancestry=ancestry(1)),
        pull(2, [1, 2, 3], ancestry=ancestry(1, 2)),
        pull(3, [1, 2, 3], ancestry=ancestry(1, 3)),
    )
    assert outcome.parents == {1: None, 2: 1, 3: 1}
    assert not outcome.stack.order_inferred
    assert [(m.number, m.lane) for m in outcome.stack.pulls] == [(1, 0), (3, 1), (2, 0)]


def test_a_reused_orig_branch_is_not_believed():
    outcome = judge(pull(1), pull(2, ancestry=ancestry(1, 7)))
    assert outcome.parents == {1: None, 2: None}


def test_another_tree_of_the_parent_needs_a_resubmit():
    outcome = judge(
        pull(1, ancestry=ancestry(1), pushed_at=at(5)),
        pull(2, ancestry=ancestry(1, 2, trees={1: "older"})),
    )
    assert outcome[2].outdated
    assert [(b.kind, b.since) for b in outcome[2].blockers] == [("out_of_sync", at(5))]


def test_named_prs_are_placeholders_that_nothing_lands_above():
    outcome = judge(pull(2, [1, 2, 3]))
    assert [(m.state, m.parent) for m in outcome.stack.pulls] == [
        ("unknown", None), ("open", 1), ("unknown", 2),
    ]  # fmt: skip
    assert (outcome.stack.verdict, outcome.stack.landable) == ("waiting", [])


def test_a_number_that_is_no_pr_is_left_out():
    outcome = judge(pull(2, [1, 2]), PullSnapshot(number=1, missing=True))
    assert outcome.orders == [[2]]


def test_ordinary_prs_chain_by_base_branch_past_closed_ones():
    outcome = judge(plain(1, "a", "main"), plain(2, "b", "a", state="CLOSED"), plain(3, "c", "b"))
    assert outcome.parents == {1: None, 3: 1}
    assert outcome.orders == [[1, 2, 3]]


@pytest.mark.parametrize(
    "lower", [plain(1, "a", "main", from_fork=True), plain(1, "main", "release/2.1")]
)
def test_forks_and_trunks_are_never_parents(lower):
    assert judge(lower, plain(2, "b", lower.head_ref)).parents == {1: None, 2: None}


@pytest.mark.parametrize(
    ("author", "association", "parent"),
    [("ann", None, 1), ("bo", "MEMBER", 1), ("eve", "NONE", None)],
)
def test_a_list_in_a_comment_counts_only_from_insiders(author, association, parent):
    remark = Comment(author=author, association=association, body=stack_list([1, 2], 2))
    assert judge(pull(1), pull(2, body="", comments=[remark]))[2].parent == parent


def test_a_row_carried_over_by_a_newer_ghstack_is_no_parent():
    split = stack_list([1, 2, 3], 2, "0.18.0")
    outcome = judge(
        pull(1, [1, 2], updated_at=at(0)),
        pull(2, body=split, updated_at=at(9)),
        pull(3, [1, 2, 3], created_at=at(9), updated_at=at(9)),
    )
    assert outcome.parents == {1: None, 2: None, 3: 2}


def test_a_cycle_is_cut_at_its_lowest_number_and_said():
    outcome = judge(pull(1, ancestry=ancestry(2, 1)), pull(2, ancestry=ancestry(1, 2)))
    assert outcome.parents == {1: None, 2: 1}
    assert outcome.stack.landable == []
    assert "cycle" in outcome.stack.caveats[0]


def test_a_chain_past_the_limit_is_cut_and_said():
    chain = [plain(n, f"b{n}", f"b{n - 1}") for n in range(1, MAX_STACK + 3)]
    lower, upper = sorted(judge(*chain).stacks, key=lambda found: found.pulls[0].number)
    assert (len(lower.pulls), len(upper.pulls)) == (MAX_STACK, 2)
    assert str(MAX_STACK) in upper.caveats[0]


def tangle(rng):
    """PRs whose lists, branches and ancestry contradict each other freely."""
    pulls = []
    for number in rng.sample(range(1, 13), 9):
        rows = list(dict.fromkeys([*rng.sample(range(1, 13), rng.randint(0, 4)), number]))
        rng.shuffle(rows)
        pulls.append(
            pull(
                number,
                body=stack_list(rows, number, rng.choice(["0.14.0", "0.18.0"])),
                state=rng.choice(["OPEN", "OPEN", "CLOSED", "MERGED"]),
                updated_at=at(rng.randint(-90, 9)),
                base_ref=rng.choice(
                    [f"gh/ann/{number}/base"] * 3 + [f"gh/ann/{rows[0]}/head", "main"]
                ),
                ancestry=ancestry(*rows[: rows.index(number) + 1]) if rng.random() < 0.3 else None,
            )
        )
    return pulls


@pytest.mark.parametrize("seed", range(150))
def test_any_data_gives_trees_with_each_pr_once_and_above_its_parent(seed):
    rng = random.Random(seed)
    pulls = tangle(rng)
    outcome = judge(*pulls)
    numbers = [number for order in outcome.orders for number in order]
    assert len(numbers) == len(set(numbers)) >= len(pulls)
    for found in outcome.stacks:
        below = set()
        for member in found.pulls:
            assert {member.parent, member.under} <= below | {None}
            below.add(member.number)
        edges = [(m.parent, m.number) for m in found.pulls if m.parent]
        assert not edges or nx.is_branching(nx.DiGraph(edges))
    rng.shuffle(pulls)
    again = judge(*pulls)
    assert (again.orders, again.pulls) == (outcome.orders, outcome.pulls)


@pytest.mark.parametrize(("author", "parent"), [("ann", 1), ("bob", None)])
def test_sapling_prs_from_a_fork_are_a_stack_if_one_person_wrote_them(author, parent):
    outcome = judge(sapling(1, [1, 2]), sapling(2, [1, 2], author=author))
    assert outcome.parents == {1: None, 2: parent}


def test_a_sapling_pr_from_a_fork_does_not_land_above_an_unseen_one():
    outcome = judge(sapling(2, [1, 2]))
    assert (outcome[2].parent, outcome.stack.landable) == (1, [])
