import io
from datetime import timedelta

import pytest
import time_machine
from django.core.management import CommandError, call_command
from django.utils import timezone

from stackviz.accounts import tasks, teams
from stackviz.accounts.models import Person, Team
from stackviz.accounts.viewer import Viewer
from stackviz.errors import UserError
from stackviz.notify import channels
from stackviz.stacks import repositories
from tests.accounts.people import hosted, member, sign_in

pytestmark = pytest.mark.django_db


def test_a_team_is_made_changed_and_deleted_on_its_page(client):
    repository = repositories.ensure("acme/widgets")
    sign_in(client).post("/-/teams", {"name": " Core  team", "logins": "@Ann, bob\nann"})
    team = teams.require("CORE TEAM")
    assert (team.name, team.slug, team.logins) == ("Core team", "core-team", ["ann", "bob"])

    refused = client.post(f"/-/teams/{team.pk}", {"name": "Core", "logins": "cy d!"})
    assert refused.status_code == 400 and "cy d!" in refused.text
    client.post(f"/-/teams/{team.pk}", {"name": "Core", "logins": "cy"})
    assert teams.require("core").logins == ["cy"]
    client.post(f"/-/teams/{team.pk}", {"delete": ""})
    repository.refresh_from_db()
    assert not Team.objects.exists() and repository.version == 3


@pytest.mark.parametrize(
    ("name", "logins", "github"),
    [("", ["a"], ""), ("!!", ["a"], ""), ("x" * 61, ["a"], ""), ("a\0", ["a"], ""), ("B", [], ""),
     ("core", ["a"], ""), ("B", [], "no-slash"), ("B", [f"u{n}" for n in range(2001)], "")],
)  # fmt: skip
def test_a_bad_team_is_refused(name, logins, github):
    teams.save(Team(), "Core", ["ann"])
    with pytest.raises(UserError):
        teams.save(Team(), name, logins, github)
    assert Team.objects.count() == 1


def test_only_an_administrator_follows_a_github_team(client):
    form = {"name": "Core", "github_team": "acme/core"}
    with hosted():
        ann = member("ann")
        assert sign_in(client, ann).post("/-/teams", form).status_code == 403
        assert sign_in(client, member("root")).post("/-/teams", form).status_code == 302
        page = f"/-/teams/{Team.objects.get().pk}"
        assert sign_in(client, ann).post(page, {"delete": ""}).status_code == 403
    assert teams.visible(Viewer()) == []
    assert teams.visible(Viewer(Person.local())) == [Team.objects.get()]


def test_the_team_command_sets_lists_and_deletes():
    out = io.StringIO()
    call_command("team", "Core", "ann", stdout=io.StringIO())
    call_command("team", "Core", "bob", "cy", stdout=io.StringIO())
    call_command("team", stdout=out)
    assert out.getvalue() == "Core: bob cy\n"
    call_command("team", "core", "--delete")
    with pytest.raises(CommandError, match="no team"):
        call_command("team", "core")


def test_a_team_keeps_in_step_with_githubs_and_survives_a_failure(github):
    github.teams["acme/core"] = ["Ann", "bob"]
    call_command("team", "Core", "--github", "acme/core", stdout=io.StringIO())
    assert Team.objects.get().logins == ["ann", "bob"]
    with time_machine.travel(timezone.now()) as clock:
        for github.teams["acme/core"] in (["cy"], None):
            clock.shift(timedelta(minutes=31))
            tasks.sweep()
            assert Team.objects.get().logins == ["cy"]
    assert "not visible" in Team.objects.get().sync_error


@hosted()
@pytest.mark.parametrize(
    ("subscriber", "form", "status"),
    [
        ("root", {"name": "Core", "logins": "ann eve"}, 403),
        ("bob", {"name": "Core", "logins": "ann eve"}, 302),
        ("bob", {"delete": ""}, 403),
    ],
)
def test_a_member_cannot_redirect_or_end_other_peoples_news(client, subscriber, form, status):
    team = teams.save(Team(), "Core", ["ann"])
    channel, _ = channels.add(member(subscriber), "https://hooks.slack.com/services/T/B/invented")
    channels.subscribe(channel, team=team)
    assert sign_in(client, member("eve")).post(f"/-/teams/{team.pk}", form).status_code == status


@hosted(ALLOWED_LOGINS={"guest"})
def test_a_github_teams_roster_is_for_its_organisation(client):
    team = Team.objects.create(name="Hid", slug="hid", github_team="Acme/hid", logins=["insider"])
    assert "insider" in sign_in(client, member("ann")).get("/-/teams").text
    sign_in(client, member("guest", organisations=[]))
    assert "insider" not in client.get("/-/teams").text
    assert client.get(f"/-/teams/{team.pk}").status_code == 404
