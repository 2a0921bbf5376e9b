import re

from stackviz.web.board.grid import draw_grid
from tests.factories import PASSING, checks, pull
from tests.rules.judging import judge
from tests.web.board.pages import BROKEN


def drawn(results, current):
    """Each column's head and cell. A result is + for a pass, - for none, and x for a failure."""
    kinds = {"+": checks(), "-": checks(passed=PASSING[:3]), "x": checks(BROKEN)}
    rows = list(range(1, len(results) + 1))
    stack = judge(*(pull(n, rows, checks=kinds[results[n - 1]]) for n in rows)).stack
    grid = draw_grid(stack, current)
    heads = re.findall(r">([^<]+)</th>", grid.heads)
    return list(zip(heads, re.findall(r'<td title="([^"]+)"', grid.rows[0][2]), strict=True))


def test_a_short_stack_has_a_column_for_each_pull():
    assert drawn("-+xx", 1) == [
        ("#1", "no result"),
        ("#2", "passed"),
        ("#3", "fails here first"),
        ("#4", "inherited"),
    ]


def test_a_deep_stack_keeps_its_origin_and_the_proof_in_sight():
    assert drawn("+-+-++++-xxxx", 5) == [
        ("4 PRs", "passed where it ran"),
        ("#5", "passed"),
        ("3 PRs", "passed"),
        ("#9", "no result"),
        ("#10", "fails here first"),
        ("3 PRs", "inherited"),
    ]
