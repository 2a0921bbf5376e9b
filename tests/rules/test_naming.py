import pytest

from tests.factories import pull
from tests.rules.judging import judge


@pytest.mark.parametrize(
    ("titles", "name"),
    [
        (["Parse flags", "Print sizes"], "Print sizes"),
        (
            ["Cache kernels on disk", "Add tests for the kernel cache", "Fix typo"],
            "Cache kernels on disk",
        ),
        (["Describe epilogues", "Fuse epilogues", "Fuse biases", "Enable it"], "Fuse epilogues"),
        (["[BE] Drop a flag", "[BE] Drop an import"], "[BE] Drop an import"),
    ],
)
def test_a_stack_is_named_by_the_pr_that_describes_it(titles, name):
    rows = list(range(1, len(titles) + 1))

    assert judge(*(pull(n, rows, title=titles[n - 1]) for n in rows)).stack.title == name


def test_among_unrelated_titles_the_largest_change_gives_the_name():
    large = pull(1, [1, 2], title="Parse flags", additions=300, deletions=20)
    small = pull(2, [1, 2], title="Print sizes", additions=2, deletions=1)

    assert judge(large, small).stack.title == "Parse flags"
