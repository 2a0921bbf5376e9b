"""`/healthz` and `doctor` do not say ok about a server that is not."""

import sqlite3
from contextlib import closing
from datetime import timedelta

import httpx
import pytest
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection
from django.utils import timezone

from stackviz.errors import UserError
from stackviz.server import database
from stackviz.stacks import repositories, search
from stackviz.web.status import heartbeat
from tests.fake_github import FakeGitHub, check
from tests.fake_github.fixtures import github  # noqa: F401
from tests.processes import Installation


@pytest.mark.django_db
def test_a_sync_that_stands_still_is_reported(github, client, time_machine, capsys):  # noqa: F811
    call_command("sync", github.repo("acme/app").name)
    assert client.get("/healthz").json()["status"] == "ok"
    time_machine.move_to(timezone.now() + timedelta(minutes=15))
    heartbeat.record()

    response = client.get("/healthz")
    assert response.status_code == 200
    assert response.json() == {"status": "stalled", "database": True, "worker": True}
    with pytest.raises(CommandError, match="Failed: sync"):
        call_command("doctor")
    assert "acme/app is due and not being synced" in capsys.readouterr().out


@pytest.mark.parametrize("damaged", ["stacks_pullrequest", "notify_message", "stack_due"])
def test_a_corrupt_table_or_index_is_reported(tmp_path, damaged):
    with Installation(tmp_path, postgresql="") as installation:
        installation.run("team", "Core", "ann")
        path = installation.home / "stackviz.sqlite3"
        with closing(sqlite3.connect(path)) as stored:
            query = "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name = ?"
            page, size = stored.execute(query, [damaged]).fetchone()
        with path.open("r+b") as file:
            file.seek((page - 1) * size)
            file.write(b"\xff" * size)

        line = installation.run("doctor", check=False).stdout.splitlines()[0]
        assert line.startswith("FAIL  database") and "restore a backup" in line
        if damaged != "stack_due":
            web = installation.start("web", "--port", 0, "--processes", 1)
            assert installation.client(web, sign_in=False).get("/healthz").status_code == 503


@pytest.mark.django_db(transaction=True)
def test_damage_that_only_a_page_meets_is_reported(client, monkeypatch):
    def meet_damage(*args):
        raise DatabaseError("database disk image is malformed")

    repositories.ensure("acme/app", private=False)
    monkeypatch.setattr(search, "stacks", meet_damage)
    client.raise_request_exception = False
    assert client.get("/healthz").status_code == 200
    assert client.get("/api/v1/repos/acme/app/stacks").status_code == 500
    assert client.get("/healthz").status_code == 503


@pytest.mark.django_db(transaction=True)
def test_a_suspended_writer_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_PATIENCE_SECONDS", 0)
    with database.scratch(tmp_path / "held.sqlite3"):
        database.prepare_tables()
        database.examine()
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as writer:
            writer.execute("BEGIN IMMEDIATE")
            with pytest.raises(UserError, match="suspended `stackviz` command"):
                database.examine()


def test_pages_do_not_wait_for_a_suspended_writer(tmp_path):
    with Installation(tmp_path, postgresql="") as home, FakeGitHub() as fake:
        repo = fake.repo("acme/app")
        repo.open_stack([1], checks=lambda: [check("pull / test", "FAILURE")])
        home.use_github(fake.url, fake.token)
        home.run("sync", repo.name)
        client = home.client(home.start("web", "--port", 0, "--processes", 1), sign_in=False)
        client.get(httpx.URL(home.run("login").stdout.strip()).raw_path.decode())
        with closing(sqlite3.connect(home.home / "stackviz.sqlite3")) as writer:
            writer.execute("BEGIN IMMEDIATE")
            page = client.get("/acme/app/pull/1").raise_for_status()
            assert "Sign out" in page.text and "pull / test" in page.text
