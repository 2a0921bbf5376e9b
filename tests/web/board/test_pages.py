import re

import pytest
from django.test import Client

from stackviz.snapshot import Checks, FailedCheck
from stackviz.sources.demo.text import merge_failed
from stackviz.stacks import repositories
from stackviz.stacks.models import Repository, StackRedirect
from stackviz.sync.models import PullSync
from stackviz.web.board import rail
from tests.accounts.people import hosted, member, sign_in
from tests.factories import checks, comment, pull, stack
from tests.web.board.pages import BROKEN, ROOT, save, stack_id
from tests.web.html import attributes, parse, text, texts


def test_only_the_origin_of_a_failure_is_red(client, busy):
    origin, above = (client.get(f"{ROOT}pull/{number}") for number in (2, 3))

    assert parse(origin).select("#pane .cause .icon.blocked")
    assert not parse(above).select("#pane .blocked")
    assert "#2" in texts(above, ".cause")[0]


def test_a_cause_counts_the_other_stacks_that_have_it_now(client, busy):
    assert "Also in" not in client.get(f"{ROOT}pull/2").text
    generic = {"pull / linux / build": "Process completed with exit code 1."}
    save(busy, [pull(number, checks=checks(BROKEN | generic)) for number in (50, 51)])

    assert "Also in 2 other stacks" in client.get(f"{ROOT}pull/2").text
    assert client.get(f"{ROOT}pull/50").text.count("Also in") == 1


def test_a_landed_pr_tells_its_history_and_what_a_revert_would_do(client, repository):
    bot = "pytorchmergebot"
    landed = [comment("ann", "@pytorchbot merge", 1), comment(bot, "### Merge started\nSoon.", 2)]
    closed = {"state": "CLOSED", "labels": ["Merged"], "comments": landed}
    save(
        repository, [pull(1, [1, 2, 3], **closed), pull(2, [1, 2, 3], **closed), pull(3, [1, 2, 3])]
    )

    told = text(client.get(f"{ROOT}pull/1"))

    assert re.search("Merge requested by ann.*Merge started.*Landed", told)
    assert "The revert would take #2 with it. It would strand the open #3." in told


def test_a_failed_merge_names_each_of_its_jobs_once(client, repository):
    failure = comment("pytorchmergebot", merge_failed(["trunk / mac", "trunk / win"]), 1)
    save(repository, [pull(1, comments=[failure])])

    [history] = texts(client.get(f"{ROOT}pull/1"), "#history")

    assert "2 jobs have failed trunk / mac" in history
    assert history.count("trunk / mac") == 1


def test_a_reland_links_both_ways(client, repository):
    save(repository, [pull(1, state="CLOSED"), pull(2, body="Reland of #1")])

    assert "Relanded as #2" in text(client.get(f"{ROOT}pull/1"))
    assert attributes(client.get(f"{ROOT}pull/2"), ".standing a", "href") == [f"{ROOT}pull/1"]


def test_a_list_that_differs_from_the_stack_is_shown(client, repository):
    save(repository, [pull(1, [1, 2]), *stack(1, 2, 3)[1:]])

    assert "Its own list #1, #2" in text(client.get(f"{ROOT}pull/1"))
    assert "Its own list" not in client.get(f"{ROOT}pull/3").text


def test_a_pr_that_is_only_named_says_so(client, repository):
    save(repository, [pull(2, [1, 2])])

    assert "it has not been imported" in text(client.get(f"{ROOT}pull/1"))


def test_text_from_github_stays_text(client, repository):
    evil = "\"'><x-evil>{{ 1 }}"
    failed = [FailedCheck(name=evil, excerpt=f"Error: {evil}", url="javascript:alert(1)")]
    fields = {"title": evil, "author": evil, "labels": [evil], "review_requests": [evil]}
    fields |= {"checks": Checks(sha=None, failed=failed, failed_count=1)}
    fields |= {"comments": [comment(evil, "@pytorchbot revert -m '<x-evil>' -c weird", 1)]}
    save(repository, stack(1, 2, **fields))

    for address in ["", f"?stack={stack_id(1)}", "pull/2", "suggestions?q=label:"]:
        page = client.get(ROOT + address).text
        assert "&lt;x-evil&gt;" in page
        assert "<x-evil" not in page
        assert "javascript:" not in page


@pytest.mark.parametrize(
    ("address", "destination"),
    [
        ("pulls", ""),
        ("pulls/", ""),
        ("pulls?q=is%3Aopen", "?q=is%3Aopen"),
        ("pulls/ann", "?q=author%3Aann"),
        ("pull/2/", "pull/2"),
        ("pull/2/files", "pull/2"),
        ("pull/2/commits/abc/", "pull/2"),
    ],
)
def test_githubs_addresses_lead_somewhere(client, busy, address, destination):
    assert client.get(ROOT + address, follow=True).redirect_chain[-1][0] == ROOT + destination


@pytest.mark.parametrize(
    "address", ["nowhere", "nowhere/", "stack/" + "9" * 30, "pull/" + "9" * 30]
)
def test_other_addresses_get_the_apps_own_404(client, busy, address):
    page = client.get(ROOT + address, follow=True)

    assert page.status_code == 404
    assert "There is nothing at this address" in page.text


def test_a_joined_stacks_address_redirects(client, busy):
    StackRedirect.objects.create(id=9000, stack_id=stack_id(1))

    assert client.get(f"{ROOT}stack/9000").url == f"{ROOT}stack/{stack_id(1)}"


def test_refresh_asks_for_every_member_and_stays_on_this_site(client, busy):
    repositories.update(busy, followed=True)
    address = f"{ROOT}stack/{stack_id(1)}"

    assert client.post(f"{address}/refresh").status_code == 403
    answer = sign_in(client).post(f"{address}/refresh", headers={"Referer": "https://example.com/"})
    assert answer.url == address
    assert {row.number for row in PullSync.objects.all()} == {1, 2, 3}


def test_the_error_pages_are_the_apps_own(client, busy, monkeypatch):
    forged = sign_in(Client(enforce_csrf_checks=True)).post("/-/demo")
    misnamed = client.get("/", headers={"Host": "example.com"})
    monkeypatch.setattr(rail, "segments", lambda members: 1 / 0)
    broken = Client(raise_request_exception=False).get(f"{ROOT}pull/1")

    assert (forged.status_code, misnamed.status_code, broken.status_code) == (403, 400, 500)
    assert "That form has expired" in forged.text
    assert "That request cannot be read" in misnamed.text
    assert "Something went wrong" in broken.text


def test_the_first_page_asks_for_a_repository(client, db):
    assert "stackviz login" in client.get("/").text
    assert "Open the demo" in sign_in(client).get("/").text
    assert "is not a repository" in client.post("/-/follow", {"repository": "no"}).text

    page = client.post("/-/follow", {"repository": "https://github.com/a/b"}, follow=True)

    assert Repository.objects.get(followed=True).name == "a/b"
    assert "Reading pull requests from GitHub" in page.text


def test_only_an_administrator_follows(client, db):
    with hosted():
        sign_in(client, member("ann"))
        assert "Only an administrator" in client.get("/").text
        assert client.post("/-/follow", {"repository": "a/b"}).status_code == 403


@pytest.mark.parametrize("depth", [2, 40])
def test_queries_do_not_grow_with_depth(client, repository, depth, django_assert_max_num_queries):
    save(repository, stack(*range(1, depth + 1), checks=checks(BROKEN)))

    with django_assert_max_num_queries(9):
        client.get(f"{ROOT}pull/2")


def test_a_finished_stack_opens_on_a_pr_that_is_known(client, repository):
    save(repository, [pull(1, [1, 2], state="CLOSED", labels=["Merged"])])

    assert attributes(client.get(f"{ROOT}stack/{stack_id(1)}"), "#pane", "data-number") == ["1"]
