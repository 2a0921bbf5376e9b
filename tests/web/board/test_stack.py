"""An open stack: its next step, its table and its name."""

import pytest

from stackviz.rules.answers import Member
from stackviz.stacks.models import Stack
from stackviz.web.board import rail
from tests.accounts.people import sign_in
from tests.factories import PASSING, checks, pull, review, stack
from tests.web.board.pages import BROKEN, ROOT, be, groups_of, save, stack_id
from tests.web.html import attributes, parse, text, texts


def page_of(client, number):
    return client.get(f"{ROOT}stack/{stack_id(number)}")


def test_it_shows_its_top_first_and_opens_on_its_root_blocker(client, busy):
    page = page_of(client, 1)

    assert attributes(page, ".pulls [data-pull]", "data-pull") == ["3", "2", "1"]
    assert attributes(page, "#pane", "data-number") == ["2"]
    assert "The order is inferred" in texts(page, ".caveats:not([open])")[0]


def test_the_main_button_is_the_next_step_and_not_the_land(client, busy):
    page = page_of(client, 1)

    assert texts(page, "#next-step .whose b") == ["ann’s turn"]
    assert texts(page, "#next-step h2")[0].startswith("Fix #2")
    [command] = attributes(page, ".stack-body .primary", "data-copy")
    assert command.startswith("ghstack checkout")
    assert texts(page, "#next-step .typed") == [command]


def test_what_can_land_is_bracketed_with_its_command(client, busy):
    page = page_of(client, 1)

    assert attributes(page, ".landable [data-pull]", "data-pull") == ["1"]
    assert attributes(page, "[data-land]", "data-copy") == [
        Stack.objects.get(pk=stack_id(1)).answer.command
    ]


def test_the_viewers_own_step_comes_first(client, repository):
    broken, asked = (
        pull(1, [1, 2], checks=checks(BROKEN)),
        {"reviews": [], "review_requests": ["cy"]},
    )
    save(repository, [broken, pull(2, [1, 2], checks=checks(BROKEN), **asked)])
    assert texts(page_of(client, 1), "#next-step h2")[0].startswith("Fix #1")

    be("cy")
    page = page_of(client, 1)

    assert texts(page, "#next-step :is(.whose b, h2)") == ["Your turn", "Review #2"]
    assert texts(page, ".other-steps p")[0].startswith("Also: Fix #1")


def test_each_blocking_cause_has_a_column(client, repository):
    results = [checks(passed=PASSING[:3]), checks(), checks(BROKEN), checks(BROKEN)]
    save(repository, [pull(n, [1, 2, 3, 4], checks=results[n - 1]) for n in (1, 2, 3, 4)])

    page = page_of(client, 1)

    assert texts(page, "th.cell code") == ["test_stride"]
    assert texts(page, "td.cell") == ["inherited", "lowest PR that fails", "passed", "no result"]
    assert texts(page, "td.ci")[:3] == ["inherited", "failed", "passed"]


@pytest.mark.parametrize(
    ("fields", "word"),
    [
        ({}, "approved"),
        ({"reviews": []}, "nobody"),
        ({"reviews": [], "review_requests": ["cy"]}, "asked"),
        ({"reviews": [review(state="CHANGES_REQUESTED")]}, "changes"),
    ],
)
def test_review_has_a_column_of_its_own(client, repository, fields, word):
    save(repository, [pull(1, additions=12, deletions=3, **fields)])

    assert texts(page_of(client, 1), "td:is(.ci, .reviews, .size)") == ["passed", word, "+12 −3"]


def test_landed_prs_are_folded_unless_one_is_chosen(client, repository):
    landed = {"state": "CLOSED", "labels": ["Merged"]}
    save(repository, [*stack(1, 2, 3, **landed)[:2], pull(3, [1, 2, 3])])

    assert texts(page_of(client, 3), ".foldable details:not([open])") == ["2 landed"]
    assert parse(client.get(f"{ROOT}pull/1")).select(".foldable details[open]")


def test_a_deep_stack_folds_what_fares_alike_and_shows_its_root_blocker(client, repository):
    rows = list(range(1, 42))
    save(repository, [pull(n, rows, checks=checks(BROKEN if n >= 20 else ())) for n in rows])

    page = page_of(client, 1)

    in_sight = attributes(page, "tbody:not(.foldable) [data-pull]", "data-pull")
    assert in_sight == ["41", "21", "20", "19", "1"]
    assert texts(page, ".toggle") == ["19 more like these", "17 more like these"]
    assert len(texts(page, ".pulls [data-pull]")) == 41
    assert texts(client.get(f"{ROOT}pull/5"), ".toggle [open]") == ["17 more like these"]


def test_a_name_that_someone_gives_lasts_and_can_be_searched(client, busy):
    rename, chosen = f"{ROOT}stack/{stack_id(1)}/rename", texts(page_of(client, 1), "h1")
    assert client.post(rename, {"name": "Mine now"}).status_code == 403

    sign_in(client).post(rename, {"name": "  The <b>zebra</b>\nproject "})
    save(busy, [pull(4, [1, 2, 3, 4])])

    assert texts(page_of(client, 1), "h1") == ["The <b>zebra</b> project"]
    assert groups_of(client.get(ROOT, {"q": "zebra"})) == {"blocked": [1]}
    assert "not renamed" in text(client.post(rename, {"name": "x" * 101}, follow=True))
    client.post(rename, {"name": ""})
    assert texts(page_of(client, 1), "h1") in (chosen, ["Change 4"])


def test_a_side_branch_joins_the_line_under_it():
    def member(number, under, lane):
        fields = {"title": "", "author": "", "state": "open", "ci_state": "passing", "note": ""}
        return Member(number=number, parent=under, under=under, lane=lane, tone="passing", **fields)

    drawn = rail.segments([member(1, None, 0), member(2, 1, 1), member(3, 1, 0)])

    assert [segment.path for segment in drawn.values()] == [
        "M8 16V32",
        "M8 0V32M24 16V32",
        "M8 0V16M24 0V9q0 7 -7 7H8M8 16V32",
        "M8 0V16",
    ]
