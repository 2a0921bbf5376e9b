import re
from urllib.parse import unquote

import pytest

from stackviz.accounts import teams
from stackviz.accounts.models import Person, Team
from stackviz.notify.models import Mute
from stackviz.stacks import demo, repositories
from stackviz.sync.models import PullSync
from tests.accounts.people import sign_in
from tests.factories import checks, pull, review, stack
from tests.web.board.pages import BROKEN, ROOT, be, groups_of, row_of, save, stack_id
from tests.web.html import attributes, parse, text, texts


def test_stacks_are_grouped_by_verdict_with_drafts_folded(client, busy):
    page = client.get(ROOT)

    assert groups_of(page) == {"blocked": [1], "ready": [10], "waiting": [20], "draft": [30]}
    assert attributes(page, ".group:not([open])", "id") == ["group-draft"]


def test_each_row_says_who_must_do_what(client, busy):
    page = client.get(ROOT)

    assert row_of(page, 1) == ["Fix", "ann", "test_stride fails in #2 1 can land"]
    assert row_of(page, 10) == ["Land", "bob", "Nothing blocks it"]
    assert row_of(page, 20) == ["Review", "ann", "4 PRs, start at #20"]
    assert row_of(page, 30) == ["Draft", "bob", "Is a draft"]


def test_the_demos_rows_leave_nothing_to_guess(client, db):
    page = client.get(demo.load().get_absolute_url(), {"scope": "all"})

    assert row_of(page, 47862)[2].endswith(": fixed on main since its base")
    assert row_of(page, 47251)[2] == "#47251 was reverted: “Broke the macOS wheel build”"
    assert row_of(page, 47983)[2] == "2 CI failures in #47983"
    assert "fails in oskar’s #47941" in row_of(page, 47941)[2]
    assert row_of(page, 47426)[:2] == ["Land", "priya"]


def test_the_strip_tells_ci_from_review(client, busy):
    page = client.get(ROOT)

    assert attributes(page, ".strip", "title")[:3] == [
        "1 passing and approved, 1 root blocker, 1 inherits a failure",
        "1 passing and approved",
        "4 passing but not approved",
    ]
    assert texts(page, ".approvals")[2] == "0/4 approved"


def test_it_opens_on_mine_with_what_unblocks_most_first(client, busy):
    be("Ann")
    page = client.get(ROOT)

    assert groups_of(page) == {"needs-you": [20, 1]}
    assert row_of(page, 20)[:2] == ["Review", "you"]
    assert groups_of(client.get(ROOT, {"q": "sort:oldest"}))["needs-you"] == [20, 1]
    assert set(groups_of(client.get(ROOT, {"scope": "all"}))) == {"needs-you", "ready", "draft"}


def test_your_turn_holds_lands_and_ranks_all_of_many_stacks(client, repository):
    be("ann")
    small = [pull(number, checks=checks(BROKEN)) for number in range(1, 61)]
    save(repository, [*small, *stack(100, 101, 102)])

    page = client.get(ROOT)

    assert groups_of(page)["needs-you"][0] == 100
    assert row_of(page, 100) == ["Land", "you", "All 3 can land"]
    assert texts(page, "#group-needs-you .count") == ["61"]


def test_the_default_tab_goes_into_the_url_so_that_it_stays(client, busy):
    be("ann")

    assert attributes(client.get(ROOT), "#page", "data-url") == [f"{ROOT}?scope=user:ann"]


@pytest.mark.parametrize("page", ["", "waits"])
def test_mine_in_an_old_link_is_spelled_out(client, busy, page):
    be("ann")
    shown = client.get(f"{ROOT}{page}?scope=mine")

    assert attributes(shown, "#page", "data-url") == [f"{ROOT}{page}?scope=user:ann"]
    assert texts(shown, ".tabs [aria-current]") == ["Mine"]


@pytest.mark.parametrize("query", ["", "&q=is:stacked", "&q=cache", "&group=needs-you"])
def test_a_link_to_mine_shows_the_same_rows_to_everyone(client, busy, query):
    be("ann")
    link = attributes(client.get(ROOT), "#page", "data-url")[0] + query
    hers = groups_of(client.get(link))
    assert hers

    for reader in ("bob", ""):
        be(reader)
        page = client.get(link)
        assert groups_of(page) == hers
        assert texts(page, ".tabs [aria-current]") == ["ann"]
        assert texts(page, "#group-needs-you h2") == ["ann’s turn"] * ("needs-you" in hers)


def test_a_filter_with_no_match_in_the_tab_shows_those_outside_it(client, busy):
    be("ann")
    page = client.get(ROOT, {"scope": "mine", "q": "cache"})

    assert groups_of(page) == {"ready": [10]}
    assert "Nothing matches under Mine" in text(page)
    assert "scope=all" in attributes(page, "#copy-board", "data-copy-url")[0]
    assert "Nothing matches" not in text(client.get(ROOT, {"scope": "mine", "q": "is:stacked"}))
    assert not groups_of(client.get(ROOT, {"scope": "mine", "q": "is:stacked", "group": "waiting"}))


@pytest.mark.parametrize("state", ["OPEN", "CLOSED"])
def test_every_label_finds_its_pr(client, repository, state):
    labels = [
        "ciflow/trunk",
        "ci: sev, bad",
        'say "hi"',
        "c++ & C#",
        "100%",
        "👩\u200d💻 dev",
        "a/pr/7",
    ]
    save(repository, [pull(1, labels=labels, state=state), pull(2)])

    links = attributes(client.get(f"{ROOT}pull/1"), ".labels a", "href")

    assert len(links) == len(labels)
    for link in links:
        assert list(groups_of(client.get(link)).values()) == [[1]], link


def test_one_viewers_board_is_not_served_to_the_next(client, busy):
    be("ann")
    client.get(ROOT, {"scope": "all"})
    be("bob")

    assert groups_of(client.get(ROOT, {"scope": "all"}))["needs-you"] == [10]


def test_scope_and_filter_come_from_the_address(client, busy):
    be("ann")
    teams.save(Team(), "Core", ["bob"])

    def shown(**parameters):
        return groups_of(client.get(ROOT, parameters))

    assert shown(scope="team:core") == {"ready": [10], "draft": [30]}
    assert shown(scope="team:core", q="-is:draft") == {"ready": [10]}
    assert shown(author="cy") == shown(scope="mine", q="author:cy") == {"waiting": [20]}
    assert shown(scope="user:Bob", q="-is:draft") == {"ready": [10]}


def test_a_bad_filter_is_explained_and_kept(client, busy):
    page = client.get(ROOT, {"q": "is:<b>"})

    assert "There is no is:<b>." in text(page)
    assert attributes(page, "#q", "value") == ["is:<b>"]


@pytest.mark.parametrize("name", ["page", "stack", "pull", "group", "scope", "sort", "author"])
def test_odd_parameters_still_give_a_board(client, busy, name):
    for value in ["-1", "0", "9" * 15, "9" * 5000, "²", "\0", "x"]:
        assert client.get(ROOT, {"stack": stack_id(1), name: value}).status_code == 200


def test_a_long_group_is_cut_short_and_then_paged(client, repository):
    ready = [pull(number, reviews=[review(minutes=100 - number)]) for number in range(1, 61)]
    save(repository, [*ready, pull(99, checks=checks(BROKEN))])

    overview = client.get(ROOT)
    first, second = (client.get(ROOT, {"group": "ready", "page": page}) for page in (1, 2))

    assert groups_of(overview) == {"blocked": [99], "ready": list(range(1, 13))}
    assert "Show all 60" in overview.text
    assert groups_of(first)["ready"] + groups_of(second)["ready"] == list(range(1, 61))
    assert "Page 2 of 2" in second.text


def test_the_open_stack_stays_in_view_when_it_no_longer_matches(client, busy):
    page = client.get(ROOT, {"q": "is:ready", "stack": stack_id(1), "pull": 3})

    assert attributes(page, ".opened [data-pull]", "data-pull") == ["3", "2", "1"]
    assert attributes(page, "#pane", "data-number") == ["3"]


def test_mute_notes_show(client, busy):
    Mute.objects.create(person=Person.local(), stack_id=stack_id(1), note="after 2.0", by="ann")

    assert "ann: “after 2.0”" in text(client.get(ROOT))


def test_the_board_of_all_repositories_holds_only_what_the_viewer_may_read(client, busy):
    save(repositories.ensure("acme/secret"), [pull(77, title="Hidden plan")])
    save(repositories.ensure("fake/demo", demo=True, private=False), [pull(88, title="Made up")])

    assert "Hidden plan" in sign_in(client).get("/").text
    assert "Made up" not in client.get("/").text
    client.logout()
    for address in ["/", f"/?stack={stack_id(77)}", "/?q=hidden", "/?q=77"]:
        assert not re.search("Hidden plan|acme/secret", client.get(address, follow=True).text)
    assert client.get(f"{ROOT}stack/{stack_id(77)}").status_code == 404


@pytest.mark.parametrize(
    "text",
    [
        "2",
        "#2",
        "acme/widgets#2",
        "https://github.com/acme/widgets/pull/2/files#diff-1",
        "https://hud.pytorch.org/pr/acme/widgets/2",
        "<https://github.com/acme/widgets/pull/2>.",
        "github.com/acme/widgets/pull/2.diff",
        f"https://github.com/acme/widgets/pull/2?{'x' * 400}",
        "https://api.github.com/repos/acme/widgets/pulls/2",
        "https://app.graphite.dev/github/pr/acme/widgets/2/Fuse-epilogues",
        "http://127.0.0.1:8000/acme/widgets/pull/2",
        "http://127.0.0.1:8000/acme/widgets/?scope=user:ann&stack=9&pull=2",
        "https://stacks.example/acme/widgets/stack/9/graph?pull=2#pane",
        "https://stacks.example/?stack=9&pull=2",
        "d5551234",
        "https://www.internalfb.com/diff/D5551234",
    ],
)
def test_a_pasted_reference_jumps_to_its_pr(client, repository, text):
    save(repository, [pull(2, body="Differential Revision: D5551234")])

    assert client.get(ROOT, {"q": text}).url == f"{ROOT}pull/2"


def test_a_stacks_url_jumps_to_its_next_step(client, busy):
    for page in (f"stack/{stack_id(1)}", f"?scope=all&stack={stack_id(1)}"):
        assert client.get(ROOT, {"q": f"http://testserver{ROOT}{page}"}).url == f"{ROOT}pull/2"
    assert "no stack 999" in text(client.get(ROOT, {"q": f"http://testserver{ROOT}stack/999"}))


def test_a_number_that_two_repositories_have_asks_which(client, busy):
    save(repositories.ensure("acme/other", private=False), [pull(2)])

    assert "acme/other#2" in client.get("/", {"q": "2"}).text


def test_only_a_signed_in_post_fetches_a_pr(client, busy):
    repositories.update(busy, followed=True)

    assert client.get(ROOT, {"q": "500"}, follow=True).status_code == 404
    assert client.post(ROOT, {"q": "500"}).status_code == 403
    assert not PullSync.objects.exists()
    assert "Fetching #500" in sign_in(client).post(ROOT, {"q": "500"}, follow=True).text
    assert PullSync.objects.get().number == 500


def test_a_posted_filter_ends_in_the_address(client, busy):
    answer = sign_in(client).post(f"{ROOT}?scope=all", {"q": "is:ready cache"})

    assert unquote(answer.url) == f"{ROOT}?scope=all&q=is:ready cache"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("conv au", ["conv author:"]),
        ("-author:b", ["-author:bob "]),
        ("is:bl", ["is:blocked "]),
        ("label:ci", ['label:"ci: sev, bad" ']),
        ("blocker:ci", ["blocker:ci_failure ", "blocker:ci_pending ", "blocker:ci_unknown "]),
        ("word:", []),
    ],
)
def test_suggestions_finish_the_last_word(client, busy, typed, offered):
    page = client.get(f"{ROOT}suggestions", {"q": typed})

    assert attributes(page, "button", "data-fill") == offered


def test_a_deep_strip_keeps_its_root_blocker(client, repository):
    rows = list(range(1, 42))
    below = [pull(n, rows, **({"reviews": []} if n % 2 else {})) for n in rows[:20]]
    save(repository, below + [pull(n, rows, checks=checks(BROKEN)) for n in rows[20:]])

    strip = parse(client.get(ROOT)).select_one(".strip")

    assert [icon["class"][1] for icon in strip.select("svg")] == ["passing", "blocked", "inherited"]
    assert text(strip) == "20 +19"


@pytest.mark.parametrize("more", [0, 20])
def test_queries_do_not_grow_with_the_stacks(client, busy, more, django_assert_max_num_queries):
    be("ann")
    save(busy, [each for n in range(more) for each in stack(100 + 2 * n, 101 + 2 * n)])
    sign_in(client)

    with django_assert_max_num_queries(17):
        client.get(ROOT, {"scope": "all"})
    with django_assert_max_num_queries(7):
        client.get(ROOT, {"scope": "all"})


def test_a_mistyped_repository_returns_to_the_form_and_shows_nowhere_else(client, busy):
    repositories.ensure("acme/typo", sync_error="GitHub has no repository acme/typo.")
    sign_in(client)
    form = client.get("/acme/typo/")
    assert attributes(form, "input[name=repository]", "value") == ["acme/typo"]
    assert text(form).count("GitHub has no repository") == 1
    assert "acme/typo" not in client.get("/").text


@pytest.mark.parametrize("page", ["", "waits", "failures", "activity", "status.md"])
def test_an_unknown_team_is_an_error_and_not_everyones_stacks(client, busy, page):
    said = text(client.get(f"{ROOT}{page}?scope=team:nope"))
    assert "There is no team called" in said
    assert "Change 1" not in said


def test_huds_short_address_jumps_to_the_pr(client, busy):
    assert client.get(ROOT, {"q": "https://hud.pytorch.org/pr/2"}).url == f"{ROOT}pull/2"


@pytest.mark.parametrize(("text", "found"), [("🎉", {}), ("2 is:open", {"blocked": [1]})])
def test_symbols_match_nothing_and_a_number_matches_its_pr(client, busy, text, found):
    assert groups_of(client.get(ROOT, {"q": text})) == found
