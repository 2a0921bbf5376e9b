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
from stackviz.stacks import repositories, store
from tests.accounts.people import hosted, member, sign_in
from tests.factories import pull
from tests.web.forms import submit
from tests.web.html import texts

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
    question = client.get(f"/-/teams/{team.pk}/delete")
    assert texts(question, "main h2") == ["Delete Core?"] and Team.objects.exists()
    submit(client, question, "main form")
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
        assert sign_in(client, ann).post(f"{page}/delete").status_code == 403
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
            tasks.refresh_teams()
            assert Team.objects.get().logins == ["cy"]
    assert "not visible" in Team.objects.get().sync_error


@hosted()
@pytest.mark.parametrize(
    ("subscriber", "form", "status"),
    [
        ("root", {"name": "Core", "logins": "ann eve"}, 403),
        ("bob", {"name": "Core", "logins": "ann eve"}, 302),
        ("bob", None, 403),
    ],
)
def test_a_member_cannot_redirect_or_end_other_peoples_news(client, subscriber, form, status):
    team = teams.save(Team(), "Core", ["ann"])
    channel, _ = channels.add(member(subscriber), "https://hooks.slack.com/services/T/B/invented")
    channels.subscribe(channel, team=team)
    url = f"/-/teams/{team.pk}" + ("" if form else "/delete")
    assert sign_in(client, member("eve")).post(url, form).status_code == status


@hosted(ALLOWED_LOGINS={"guest"})
def test_a_github_teams_roster_is_for_its_organisation(client):
    team = Team.objects.create(name="Hid", slug="hid", github_team="Acme/hid", logins=["insider"])
    assert "insider" in sign_in(client, member("ann")).get("/-/teams").text
    sign_in(client, member("guest", organisations=[]))
    assert "insider" not in client.get("/-/teams").text
    assert client.get(f"/-/teams/{team.pk}").status_code == 404


@hosted(ALLOWED_ORGS={"acme", "lumen"})
def test_a_member_of_two_organisations_sees_the_teams_of_both():
    for org in ("acme", "lumen", "other"):
        Team.objects.create(name=org, slug=org, github_team=f"{org}/core")
    viewer = Viewer(member("ann", organisations=["acme", "lumen"]))
    assert [team.name for team in teams.visible(viewer)] == ["acme", "lumen"]


def test_names_that_differ_only_in_signs_are_different_teams():
    Team.objects.create(name="C++", slug="c", logins=["old"])  # as 0.1.0 stored it
    names = ["C", "C#", "R&D", "RD", "R/D"]
    for number, name in enumerate(names):
        call_command("team", name, f"user{number}", stdout=io.StringIO())
    for name, login in {"C++": "old", **{n: f"user{i}" for i, n in enumerate(names)}}.items():
        team = teams.require(name)
        assert team.logins == [login] and teams.find(team.slug) == team


def test_a_mistyped_github_team_keeps_the_typed_members(client, github):
    github.teams["acme/core"] = ["cy"]
    typed = {"name": "Core", "logins": "ann bob", "github_team": "acme/coer"}
    submit(client, sign_in(client).get("/-/teams"), "main form", **typed)
    tasks.refresh_teams()
    team = Team.objects.get()
    assert team.logins == ["ann", "bob"] and "not visible" in team.sync_error
    submit(client, client.get(f"/-/teams/{team.pk}"), "main form", github_team="acme/core")
    tasks.refresh_teams()
    assert Team.objects.get().logins == ["cy"]


def test_an_edit_that_github_would_undo_is_refused_and_kept_in_the_form(client, github):
    github.teams["acme/core"] = ["ann"]
    call_command("team", "Core", "--github", "acme/core", stdout=io.StringIO())
    page = sign_in(client).get(f"/-/teams/{Team.objects.get().pk}")
    refused = submit(client, page, "main form", logins="ann bob")
    assert refused.status_code == 400 and texts(refused, "textarea") == ["ann bob"]
    assert "come from acme/core" in texts(refused, ".errorlist")[0]

    Team.objects.update(logins=["ann", "cy"])  # read again while the form was open
    submit(client, page, "main form", name="Kernel")
    assert Team.objects.values_list("name", "logins").get() == ("Kernel", ["ann", "cy"])
    submit(client, refused, "main form", github_team="")
    assert Team.objects.values_list("github_team", "logins").get() == ("", ["ann", "bob"])


def test_of_many_teams_the_chosen_one_and_ones_own_are_tabs(client):
    store.save_pulls(repositories.ensure("acme/widgets", private=False), [pull(1)])
    for name in "ABCDEFGH":
        teams.save(Team(), name, ["ann" if name == "G" else "bob"])
    with hosted():
        page = sign_in(client, member("ann")).get("/acme/widgets/?scope=team:e")
    assert texts(page, "[aria-label='Whose stacks'] a") == ["Mine", "A", "E", "G", "All"]
    assert texts(page, "#more-teams a") == list("BCDFH")
