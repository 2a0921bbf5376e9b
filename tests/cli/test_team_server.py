"""The reading commands with STACKVIZ_SERVER."""

import pytest
from django.core.management import CommandError
from django.utils import timezone

from stackviz.accounts import credentials
from stackviz.cli import waiting
from stackviz.stacks import demo, public, repositories
from stackviz.stacks.models import Stack
from stackviz.sync.models import Focus, PullSync
from stackviz.web.api import urls  # noqa: F401  (takes its limits before a test lowers them)
from tests.accounts.people import hosted, member
from tests.cli.running import finish, run, run_json
from tests.factories import REPO, checks, pull
from tests.fake_github import FakeGitHub, Reply
from tests.settings import NOWHERE_PORT
from tests.web.board.pages import save


@pytest.fixture
def server(live_server, settings, stored):
    settings.TEAM_SERVER = settings.SITE_URL = live_server.url
    return live_server


def test_a_server_gives_what_the_database_gives(server, settings, clone, monkeypatch):
    monkeypatch.setattr(public, "MAX_NAMED", 2)
    monkeypatch.setattr(public, "MAX_PAGE", 3)
    demo.load()
    for number in (1, 2, 3):
        clone.submitted(number)
    commands = [["here"], ["status"], ["status", "stackviz_demo/lumen", "--author", "@me"]]
    commands += [["show", "HEAD", "1", "10"], ["show", "stackviz_demo/lumen", "47162"], ["wait"]]
    commands += [[*command, "--json"] for command in commands]

    from_server = [finish(*command) for command in commands]
    settings.TEAM_SERVER = ""
    assert from_server == [finish(*command) for command in commands]
    assert all(len(text) > 300 for _, text, _ in from_server)


def test_it_needs_no_database_and_no_github_token(server, installation):
    done = installation.run("show", REPO, "2", STACKVIZ_SERVER=f"{server.url}/", DATABASE_URL="")
    assert done.stdout.startswith("#2 Lower convolutions")
    assert not list(installation.home.glob("*.sqlite3"))


def test_the_servers_access_rules_and_its_idea_of_me_hold(server, settings, stored):
    repositories.update(stored, private=True, github_id=1)
    with hosted():
        bob, outsider = member("bob", reads=[stored]), member("eve")
        for token, reason in [
            ("", "needs STACKVIZ_TOKEN"),
            ("svz_wrong", "refuses STACKVIZ_TOKEN"),
            (credentials.new_token(outsider, "cli"), "or you may not read it"),
        ]:
            settings.TEAM_SERVER_TOKEN = token
            with pytest.raises(CommandError, match=reason):
                run("show", REPO, "2")

        settings.TEAM_SERVER_TOKEN = credentials.new_token(bob, "cli")
        assert {each["author"] for each in run_json("status", REPO, "--author", "@me")} == {"bob"}
        with pytest.raises(CommandError, match="There is no is:odd"):
            run("status", REPO, "--filter", "is:odd")


def test_wait_has_the_server_read_github_before_it_answers(server, stored, monkeypatch):
    repositories.update(stored, followed=True)
    save(stored, [pull(90)])
    stack = Stack.objects.filter(pulls__number=90)
    stack.update(synced_at=timezone.now())

    def the_worker_reads(seconds):
        assert PullSync.objects.get(number=90).details_at
        assert Focus.objects.filter(stack_id=stack.get().pk).exists()
        save(stored, [pull(90, head_sha="c" * 40, checks=checks({"pull / test": "KeyError: 1"}))])
        stack.update(synced_at=timezone.now())

    assert finish("wait", REPO, "90", "--timeout", "0")[:2] == (4, "")
    monkeypatch.setattr(waiting, "sleep", the_worker_reads)
    assert finish("wait", REPO, "90")[0] == 3


def test_the_token_does_not_follow_a_redirect(settings):
    with FakeGitHub() as first, FakeGitHub() as second:
        first.faults.append(Reply(status=302, headers={"Location": f"{second.url}/api/v1/repos"}))
        settings.TEAM_SERVER, settings.TEAM_SERVER_TOKEN = first.url, "svz_secret"
        with pytest.raises(CommandError, match=f"redirects to {second.url}"):
            run("status", REPO)
    assert first.requests[0].token == "svz_secret" and not second.requests


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(b"<html>Sign in</html>"), "does not answer as stackviz"),
        (None, "does not answer as stackviz"),
        (Reply(b"Bad gateway", 502), "status 502"),
        (Reply(b"Forbidden", 403), "status 403"),
    ],
)
def test_another_kind_of_site_is_named_as_such(settings, reply, reason):
    with FakeGitHub() as site, pytest.raises(CommandError, match=reason):
        site.faults.append(reply)
        settings.TEAM_SERVER = site.url
        run("status", REPO)


@pytest.mark.parametrize(
    ("site", "token", "reason"),
    [
        (f"127.0.0.1:{NOWHERE_PORT}", "", "is not a site's URL"),
        (f"http://me:hunter2@127.0.0.1:{NOWHERE_PORT}", "", "is not a site's URL"),
        (f"http://127.0.0.1:{NOWHERE_PORT}", "hunter2\nx", "STACKVIZ_TOKEN holds"),
        (f"http://127.0.0.1:{NOWHERE_PORT}", "hunter2", "Cannot reach"),
    ],
    ids=["no scheme", "a password", "a line break", "unreachable"],
)
def test_a_bad_setting_is_named_without_its_secret(settings, site, token, reason):
    settings.TEAM_SERVER, settings.TEAM_SERVER_TOKEN = site, token
    with pytest.raises(CommandError, match=reason) as refusal:
        run("status", REPO)
    assert "hunter2" not in str(refusal.value)
