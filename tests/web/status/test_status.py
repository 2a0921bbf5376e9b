from datetime import timedelta

import pytest
from django.core.cache import cache
from django.db import OperationalError
from django.utils import timezone
from django.utils.html import strip_tags

from stackviz.accounts.models import Person
from stackviz.notify.models import Channel
from stackviz.stacks import repositories
from stackviz.sync.models import ServerToken
from stackviz.sync.requests import request_pulls
from stackviz.web.status import heartbeat
from tests.accounts.people import hosted, member, sign_in

pytestmark = pytest.mark.django_db
ALARM = "have stopped"


def words(response):
    return " ".join(strip_tags(response.text.replace("<td", " <td")).split())


def test_a_silent_worker_shows_on_every_page_until_it_is_back(client, time_machine):
    repositories.ensure("acme/app", followed=True, private=False)
    sign_in(client)

    def alarmed():
        cache.clear()
        return {ALARM in client.get(page).text for page in ("/acme/app/", "/-/inbox", "/-/status")}

    assert alarmed() == {True}
    heartbeat.record()
    assert alarmed() == {False}
    time_machine.move_to(timezone.now() + heartbeat.STALE_AFTER + timedelta(seconds=1))
    assert alarmed() == {True}
    heartbeat.record()
    assert alarmed() == {False}


def test_a_worker_that_is_starting_raises_no_alarm_and_is_not_counted():
    repositories.ensure("acme/app", followed=True)
    heartbeat.expect()
    assert (heartbeat.warning(), heartbeat.live_workers()) == ("", [])


def test_the_page_shows_syncs_points_backlog_and_failures(client):
    now = timezone.now()
    repository = repositories.ensure("acme/app", followed=True, synced_at=now - timedelta(hours=3))
    repositories.update(repository, sync_error="<b>GitHub</b> rejected the token.")
    request_pulls(repository, [1, 2, 3])
    points = {"left": 4321, "limit": 5000, "reset_at": (now + timedelta(hours=1)).isoformat()}
    ServerToken.objects.create(login="ann", allowances={"graphql": points})
    Channel.objects.create(
        owner=Person.local(),
        kind="slack",
        target="https://hooks.slack.com/services/hunter2",
        enabled=False,
        error="HTTP 404",
        error_at=now,
    )

    response = sign_in(client).get("/-/status")

    for expected in ("3 h ago", "4,321", "PRs to fetch 3", "Switched off Slack HTTP 404"):
        assert expected in words(response)
    assert "hunter2" not in response.text and "<b>GitHub" not in response.text


def test_only_administrators_see_the_page_and_anyone_the_health(client):
    with hosted():
        assert client.get("/healthz").json() == {"status": "ok", "database": True, "worker": False}
        assert client.get("/-/status").status_code == 302
        assert sign_in(client, member("ann")).get("/-/status").status_code == 403
        assert sign_in(client, member("root")).get("/-/status").status_code == 200


@pytest.mark.django_db(transaction=True)
def test_health_fails_without_the_database(client, monkeypatch):
    def lose():
        raise OperationalError

    monkeypatch.setattr(heartbeat, "live_workers", lose)
    assert client.get("/healthz").status_code == 503
