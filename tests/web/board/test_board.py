import re
from urllib.parse import unquote

import pytest

from stackviz.accounts import teams
from stackviz.accounts.models import Person, Team
from stackviz.notify.models import Mute
from stackviz.stacks import repositories
from stackviz.sync.models import PullSync
from stackviz.web.board import rows
from tests.accounts.people import sign_in
from tests.factories import checks, pull, review, stack
from tests.web.board.pages import BROKEN, ROOT, be, groups_of, save, stack_id, text_of


def test_stacks_are_grouped_by_verdict_with_drafts_folded(client, busy):
    page = client.get(ROOT)

    assert groups_of(page) == {"blocked": [1], "ready": [10], "waiting": [20], "draft": [30]}
    assert 'id="group-draft">' in page.text
    assert '<span class="ready">#1 can land</span>' in page.text
    assert 'title="Passing: 1, Blocked: 1, Inherits a failure: 1"' in page.text


def test_it_opens_on_mine_with_what_unblocks_most_first(client, busy):
    be("Ann")
    page = client.get(ROOT)

    assert groups_of(page) == {"needs-you": [20, 1]}
    assert set(groups_of(client.get(ROOT, {"scope": "all"}))) == {"needs-you", "ready", "draft"}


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
    assert shown(scope="mine", q="cache") == {}


def test_a_bad_filter_is_explained_and_kept(client, busy):
    page = client.get(ROOT, {"q": "is:<b>"})

    assert "There is no is:<b>." in text_of(page)
    assert 'value="is:&lt;b&gt;"' in page.text


@pytest.mark.parametrize("name", ["page", "stack", "pull", "group", "scope", "v", "sort", "author"])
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

    assert 'id="pull-2"' in page.text
    assert 'id="story-3"' in page.text


def test_mute_notes_show(client, busy):
    Mute.objects.create(person=Person.local(), stack_id=stack_id(1), note="after 2.0", by="ann")

    assert "ann: “after 2.0”" in text_of(client.get(ROOT))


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
        "d5551234",
        "https://www.internalfb.com/diff/D5551234",
    ],
)
def test_a_pasted_reference_jumps_to_its_pr(client, repository, text):
    save(repository, [pull(2, body="Differential Revision: D5551234")])

    assert client.get(ROOT, {"q": text}).url == f"{ROOT}pull/2"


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
        ("label:ci", ["label:&quot;ci: sev, bad&quot; "]),
        ("blocker:ci", ["blocker:ci_failure ", "blocker:ci_pending ", "blocker:ci_unknown "]),
        ("word:", []),
    ],
)
def test_suggestions_finish_the_last_word(client, busy, typed, offered):
    page = client.get(f"{ROOT}suggestions", {"q": typed})

    assert re.findall('data-fill="([^"]*)"', page.text) == offered


def test_a_deep_strip_keeps_its_root_blocker():
    strip = rows.strip(("passing", "pending") * 10 + ("blocked",) + ("inherited",) * 20)

    assert re.findall(r'class="icon (\w+)"', strip) == ["pending", "blocked", "inherited"]
    assert "+19" in strip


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
    form = client.get("/acme/typo/").text
    assert 'value="acme/typo"' in form
    assert form.count("GitHub has no repository") == 1
    assert "acme/typo" not in client.get("/").text


@pytest.mark.parametrize("page", ["", "waits", "failures", "activity", "status.md"])
def test_an_unknown_team_is_an_error_and_not_everyones_stacks(client, busy, page):
    text = client.get(f"{ROOT}{page}?scope=team:nope").text
    assert "There is no team called" in text
    assert "Change 1" not in text


def test_huds_short_address_jumps_to_the_pr(client, busy):
    assert client.get(ROOT, {"q": "https://hud.pytorch.org/pr/2"}).url == f"{ROOT}pull/2"


@pytest.mark.parametrize(("text", "found"), [("🎉", {}), ("2 is:open", {"blocked": [1]})])
def test_symbols_match_nothing_and_a_number_matches_its_pr(client, busy, text, found):
    assert groups_of(client.get(ROOT, {"q": text})) == found
