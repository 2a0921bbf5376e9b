from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from stackviz.stacks import repositories
from stackviz.web.status import heartbeat
from stackviz.web.templatetags import ui
from tests.accounts.people import sign_in
from tests.factories import pull
from tests.web.board.pages import ROOT, save, stack_id
from tests.web.html import parse, text, texts


@pytest.fixture(autouse=True)
def still_clock():
    with time_machine.travel(timezone.now(), tick=False) as clock:
        yield clock


def poll(client, page, url=None):
    """What the browser asks while it shows `page`."""
    shown = parse(page).select_one("#page")
    headers = {"HX-Request": "true", "HX-Trigger": "poll", "X-Page-Version": shown["data-version"]}
    return client.get(url or shown["data-url"], headers=headers)


@pytest.mark.parametrize("url", ["/?scope=all", f"{ROOT}pull/2", f"{ROOT}waits"])
def test_a_poll_is_empty_until_something_changes(client, busy, url):
    page = client.get(url)
    assert poll(client, page).status_code == 204

    save(busy, [pull(60)])
    changed = poll(client, page)

    assert changed.status_code == 200
    assert poll(client, changed).status_code == 204


def test_a_poll_catches_up_with_another_url_and_with_the_time(client, busy, still_clock):
    page = client.get(f"{ROOT}pull/2")

    assert poll(client, page, f"{ROOT}pull/3").status_code == 200
    still_clock.shift(timedelta(minutes=1))
    assert poll(client, page).status_code == 200


@pytest.mark.parametrize("url", ["/-/welcome", "/acme/gone/", f"{ROOT}pull/999"])
def test_other_pages_are_always_drawn_again(client, busy, url):
    assert parse(poll(client, client.get(url))).select_one("#page")


def test_an_empty_poll_is_cheap(client, busy, django_assert_max_num_queries):
    page = sign_in(client).get(f"{ROOT}?scope=all")

    with django_assert_max_num_queries(4):
        assert poll(client, page).status_code == 204


def test_a_poll_leaves_messages_for_the_page_that_they_are_meant_for(client, busy):
    repositories.update(busy, followed=True)
    other_tab = sign_in(client).get("/-/welcome")
    client.post(f"{ROOT}stack/{stack_id(1)}/refresh")

    assert texts(poll(client, other_tab), "#messages .notice") == []
    assert len(texts(client.get(ROOT), "#messages .notice")) == 1


def test_only_a_preloaded_page_may_be_reused(client, busy):
    headers = {"HX-Request": "true", "X-Page-Version": "shown"}

    clicked = client.get(f"{ROOT}pull/2", headers=headers)
    preloaded = client.get(f"{ROOT}pull/2", headers=headers | {"HX-Preloaded": "true"})

    assert clicked["Cache-Control"] == "private, no-cache"
    assert preloaded["Cache-Control"] == "private, max-age=60"
    assert {"X-Page-Version", "HX-Boosted", "Cookie"} <= set(preloaded["Vary"].split(", "))


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"sync_error": "Run `gh auth login`."}, "acme/widgets is failing. Run gh auth login."),
        ({"sync_progress": "40 of 900 open PRs"}, "40 of 900 open PRs"),
        ({"synced_at": timezone.now() - timedelta(hours=2)}, "has fallen behind"),
    ],
)
def test_trouble_with_the_sync_reaches_an_open_page(client, busy, facts, words):
    heartbeat.record()
    repositories.update(busy, followed=True, synced_at=timezone.now())
    page = client.get(f"{ROOT}?scope=all")

    repositories.update(busy, **facts)

    assert words in text(poll(client, page))


def test_a_stopped_worker_shows(client, busy):
    repositories.update(busy, followed=True, synced_at=timezone.now())

    assert "Syncing and notifications have stopped" in client.get(ROOT).text


def test_durations_use_their_largest_whole_unit():
    seconds = [-5, 59, 60, 7300, 86_400 * 29, 86_400 * 400]

    assert [ui.duration(each) for each in seconds] == ["0 s", "59 s", "1 min", "2 h", "29 d", "1 y"]
