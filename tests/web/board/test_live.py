from datetime import timedelta

import pytest
from django.utils import timezone

from stackviz.stacks import repositories
from stackviz.web.status import heartbeat
from stackviz.web.templatetags import ui
from tests.accounts.people import sign_in
from tests.factories import pull
from tests.web.board.pages import ROOT, poll_url, save, text_of

POLL = {"HX-Request": "true", "HX-Target": "page"}


@pytest.mark.parametrize("address", ["/", ROOT, f"{ROOT}pull/2", "/-/welcome"])
def test_a_poll_is_empty_until_something_changes(client, busy, address):
    poll = poll_url(client.get(address))
    assert client.get(poll, headers=POLL).status_code == 204

    save(busy, [pull(60)])
    changed = client.get(poll, headers=POLL)

    assert changed.status_code == 200
    assert client.get(poll_url(changed), headers=POLL).status_code == 204


def test_an_empty_poll_is_cheap_and_brings_the_datas_age(
    client, busy, django_assert_max_num_queries
):
    repositories.update(busy, synced_at=timezone.now() - timedelta(minutes=1))
    poll = poll_url(sign_in(client).get(ROOT))
    repositories.update(busy, synced_at=timezone.now())

    with django_assert_max_num_queries(4):
        answer = client.get(poll, headers=POLL)

    assert answer.status_code == 204
    assert busy.synced_at.isoformat(timespec="seconds") in answer["HX-Trigger"]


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
    poll = poll_url(client.get(ROOT))

    repositories.update(busy, **facts)

    assert words in text_of(client.get(poll, headers=POLL))


def test_a_stopped_worker_shows(client, busy):
    repositories.update(busy, followed=True, synced_at=timezone.now())

    assert "Syncing and notifications have stopped" in client.get(ROOT).text


def test_durations_use_their_largest_whole_unit():
    seconds = [-5, 59, 60, 7300, 86_400 * 29, 86_400 * 400]

    assert [ui.duration(each) for each in seconds] == ["0 s", "59 s", "1 min", "2 h", "29 d", "1 y"]
