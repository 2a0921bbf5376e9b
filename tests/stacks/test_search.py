import random
import re

import pytest

from stackviz.errors import UserError
from stackviz.stacks import repositories, search, terms
from tests.factories import REPO, pull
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
    '"keys cache"': set(),
    '"epilogues lower"': set(),
    "stride": {1},
    "test_stride": {1},
    "test_str": set(),
    "test_epilogues": set(),
    "test/test_conv.py::TestConv::test_stride": {1},
    "TestConv::test_stride": {1},
    "-fuse -sketch": {10, 20},
    "fuse cache": set(),
    "100%": set(),
}


def test_filters(find):
    assert {text: set(find(text)) for text in FILTERS} == FILTERS


def store_and_find(snapshots):
    repository = repositories.ensure(REPO)
    save(repository, snapshots)
    return lambda text: {
        stack.answer.pulls[0].number for stack in search.stacks([repository], search.parse(text))
    }


def test_a_tests_name_matches_as_a_whole(db):
    long = "test_" + "very_" * 30
    titles = ["Fix test_sort", "Fix test_sort_cuda", "Fix test_sorted", "Test sort", "Sort a test"]
    titles += [f"{long}one", f"{long}two", "x" * 200]
    find = store_and_find([pull(n, title=title) for n, title in enumerate(titles, 1)])

    assert find("test_sort") == {1, 2}
    assert find('"test_sort"') == {1}
    assert find('"test sort"') == {4}
    assert find("test sort") == {1, 2, 3, 4, 5}
    assert find(f"{long}two") == {7}
    assert find(f'"{"x" * 200}"') == {8}


def test_phrases_find_what_a_scan_of_the_titles_finds(db):
    generator = random.Random(2)

    def phrase(length):
        parts = generator.choices(["test", "sort", "sorted", "é", "x2"], k=length)
        return "".join(part + generator.choice(" _") for part in parts)[:-1]

    titles = {number: phrase(6) for number in range(1, 41)}
    find = store_and_find([pull(number, title=title) for number, title in titles.items()])
    for _ in range(150):
        wanted = phrase(generator.randint(1, 3))
        end = "( |$)" if "_" in wanted.split()[-1] else "([ _]|$)"
        expected = {n for n, title in titles.items() if re.search(f"(^|[ _]){wanted}{end}", title)}
        assert find(f'"{wanted.upper()}"') == expected, wanted
        assert find(f'-"{wanted}"') == titles.keys() - expected, wanted


def test_any_label_can_be_written_as_a_filter(db):
    generator = random.Random(3)
    pieces = [*"\"\\,:- aßİΣ%+&#'", "\u00a0", "👩\u200d💻", "@me", "is:all"]
    labels = ["".join(generator.choices(pieces, k=generator.randint(1, 6))) for _ in range(80)]
    find = store_and_find([pull(n, labels=[label]) for n, label in enumerate(labels, 1)])
    for label in labels:
        found = find(f"{search.qualifier('label', label)} is:open")
        assert label in {labels[number - 1] for number in found}
        assert len({terms.fold(labels[number - 1]) for number in found}) == 1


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
