import random

import pytest

from stackviz.errors import UserError
from stackviz.stacks import repositories, search
from tests.factories import REPO
from tests.web.board.pages import save, team_at_work


@pytest.fixture
def find(db):
    repository = repositories.ensure(REPO)
    save(repository, team_at_work())

    def find(text):
        query = search.parse(text, me="Ann", team_logins={"core": ["Bob", "cy"], "none": []}.get)
        return [stack.answer.pulls[0].number for stack in search.stacks([repository], query)]

    return find


FILTERS = {
    "": {1, 10, 20, 30},
    "is:pr is:open": {1, 10, 20, 30},
    "author:@me": {1},
    "AUTHOR:@Bob": {10, 30},
    "author:ann author:cy": {1, 20},
    "author:ann,cy": {1, 20},
    "-author:ann -author:cy": {10, 30},
    "author:": {1, 10, 20, 30},
    "team:core": {10, 20, 30},
    "team:core author:bob": {10, 30},
    "-team:core": {1},
    "team:none": set(),
    "reviewer:rev": {1, 10, 30},
    "review-requested:@me": {20},
    "needs:@me": {1},
    'label:"ci: sev, bad"': {10},
    "is:blocked": {1},
    "is:blocked is:ready": {1, 10},
    "-is:draft -is:blocked": {10, 20},
    "is:stacked is:landable": {1},
    "is:stacked,draft": {1, 20, 30},
    "is:closed": {40},
    "-is:open": {40},
    "is:all author:ann": {1, 40},
    "blocker:ci_failure": {1},
    "repo:acme/widgets is:ready": {10},
    "repo:acme/other": set(),
    "convol": {1},
    '"convol"': set(),
    '"cache keys"': {10},
    "test_stride": {1},
    "TestConv::test_stride": {1},
    "-fuse -sketch": {10, 20},
    "fuse cache": set(),
    "100%": set(),
}


def test_filters(find):
    assert {text: set(find(text)) for text in FILTERS} == FILTERS


def test_sorting(find):
    assert find("")[0] == 10
    assert find("sort:updated-asc")[-1] == 10
    assert find("sort:size")[:2] == [20, 1]


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("is:sleepy", "Use one of blocked"),
        ("sort:colour", "Use one of updated"),
        ("team:nobody", "no team called 'nobody'"),
        ("author:@me", "Write the login"),
        ("x" * 301, "Shorten it"),
    ],
)
def test_a_bad_filter_names_its_cure(text, cure):
    with pytest.raises(UserError, match=cure):
        search.parse(text)


def test_any_text_gives_stacks_or_a_clear_error(find):
    pieces = ['"', "-", ":", ",", " ", "\0", "\ud800", "é", "%", "@me", "all", "a", "open", "pr"]
    pieces += [f"{key}:" for key in search.QUALIFIERS]
    generator = random.Random(1)
    texts = ["".join(generator.choices(pieces, k=8)) for _ in range(300)]
    for text in [*texts, " ".join(chr(0x4E00 + index) for index in range(150))]:
        try:
            assert set(find(text)) <= {1, 10, 20, 30, 40}
        except UserError as error:
            assert "\n" not in str(error)
