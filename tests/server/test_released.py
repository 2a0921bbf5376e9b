"""What each release stored opens whole. `released/record.py` made the files with its code.

With DATABASE_URL these run on PostgreSQL, and without it on SQLite.
"""

import gzip
import json
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import pytest

from stackviz.sources.demo import NAME as DEMO
from tests.processes import Installation

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("released/*/backup.gz"))
REPO = "example/widgets"
# What people made or were told, and what GitHub may no longer give.
KEPT = {
    "accounts_person": ["github_id", "login", "password"],
    "accounts_personaltoken": ["person_id", "name", "digest"],
    "accounts_team": ["id", "name", "logins"],
    "notify_channel": ["id", "kind", "target", "secret", "enabled"],
    "notify_subscription": ["channel_id", "scope", "team_id"],
    "notify_watch": ["person_id", "stack_id"],
    "notify_mute": ["person_id", "stack_id", "until", "note"],
    "notify_message": ["uid", "channel_id", "state", "created_at"],
    "stacks_repository": ["id", "name", "followed", "private", "merge_rules", "synced_at"],
    "stacks_stackredirect": ["id", "stack_id"],
    "stacks_pullrequest": ["repository_id", "number", "stack_id", "head_sha"],
    "stacks_trunkcommit": ["oid", "message"],
}


def unzipped(path):
    return gzip.decompress(path.read_bytes()).decode()


def kept_rows(backup):
    tables = defaultdict(list)
    for batch in map(json.loads, unzipped(backup).splitlines()[1:]):
        if wanted := KEPT.get(batch["table"]):
            places = [batch["columns"].index(column) for column in wanted]
            tables[batch["table"]] += [[row[place] for place in places] for row in batch["values"]]
    return {table: sorted(rows, key=repr) for table, rows in tables.items()}


def put_database_in_place(installation, release):
    """The tables exactly as that release left them."""
    if url := installation.env.get("DATABASE_URL"):
        import psycopg

        name = psycopg.conninfo.conninfo_to_dict(url)["dbname"]
        with psycopg.connect(url, dbname="postgres", autocommit=True) as admin:
            admin.execute(f"CREATE DATABASE {name}")
        with psycopg.connect(url) as database:
            database.execute(unzipped(release / "postgresql.sql.gz"))
    else:
        with closing(sqlite3.connect(installation.home / "stackviz.sqlite3")) as database:
            database.executescript(unzipped(release / "sqlite.sql.gz"))


@pytest.fixture(scope="module", params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture(scope="module", params=["home", "backup"])
def upgraded(request, release, tmp_path_factory):
    """An installation with the release's data, and a client with a cookie from that time."""
    credentials = json.loads((release / "credentials.json").read_text())
    with Installation(tmp_path_factory.mktemp("released")) as installation:
        installation.home.mkdir()
        (installation.home / "secret-key").write_text(credentials["secret_key"])
        if request.param == "home":
            put_database_in_place(installation, release)
        else:
            installation.run("restore", release / "backup.gz")
        web = installation.start("web", "--port", 0, "--processes", 1)
        client = installation.client(web, sign_in=False)
        client.follow_redirects = False  # a redirect to the sign-in page is a failure
        client.cookies["stackviz_session"] = credentials["session"]
        client.headers["Authorization"] = f"Bearer {credentials['token']}"
        yield installation, client
        assert "Traceback" not in web.output


def test_pages_open_without_a_worker_or_a_rebuild(upgraded):
    _, client = upgraded
    for page, words in {
        f"/{REPO}/": "was reverted",
        f"/{REPO}/pull/1": "it broke the build",
        f"/{REPO}/pull/3": "test_new",
        f"/{REPO}/pull/10": "Change 11",
        f"/{REPO}/stack/3": "Change 20",
        f"/{REPO}/stack/4": "waiting for a fix",
        f"/{REPO}/activity": "it broke the build",
        f"/{DEMO}/?q=is:all": "Landed",
        "/-/inbox": "#10 and #11 landed",
        "/-/notifications": "Team Core",
        "/-/tokens": "laptop",
        "/-/status": REPO,
    }.items():
        assert words in client.get(page).raise_for_status().text, page


def test_stacks_keep_their_addresses_keys_and_history(upgraded, release):
    _, client = upgraded

    def get(path):
        return client.get(f"/api/v1/repos/{REPO}/{path}").raise_for_status().json()

    def outline(stack):
        return stack["id"], stack["verdict"], [(p["number"], p["state"]) for p in stack["pulls"]]

    then, now = json.loads(unzipped(release / "status.json.gz")), get("stacks?all=true")["items"]
    assert sorted(map(outline, now)) == sorted(map(outline, then))
    assert then[0].keys() <= now[0].keys()
    outcomes = [(event["kind"], event["actor"]) for event in get("pulls/1")["events"]]
    assert ("reverted", "sam") in outcomes and "landed" in dict(outcomes)
    assert [push["ci_state"] for push in get("pulls/3")["pushes"]][-2:] == ["failing", "failing"]
    [[joined, successor]] = kept_rows(release / "backup.gz")["stacks_stackredirect"]
    assert get(f"stacks/{joined}")["id"] == successor


def test_the_answers_are_todays_and_nothing_is_lost_or_announced(upgraded, release):
    installation, _ = upgraded
    answers = installation.run("status", DEMO, "--all", "--json").stdout
    installation.run("rebuild")
    assert installation.run("status", DEMO, "--all", "--json").stdout == answers

    installation.run("backup", "again.gz")
    before = kept_rows(release / "backup.gz")
    assert before.keys() == KEPT.keys()
    assert kept_rows(installation.folder / "again.gz") == before


def test_work_goes_on_where_it_stopped(upgraded, release):
    installation, client = upgraded
    assert "test_unsettled" not in client.get("/-/inbox").text
    script = "from stackviz.notify import news; news.settle(timezone.now() + timedelta(hours=1))"
    imports = "from datetime import timedelta; from django.utils import timezone"
    installation.run("shell", "-c", f"{imports}; {script}")
    assert "test_unsettled" in client.get("/-/inbox").text

    (installation.folder / "pr.json").write_text('{"number": 50, "state": "OPEN"}')
    installation.run("import", "pr.json", "--repo", REPO)
    [[joined, _]] = kept_rows(release / "backup.gz")["stacks_stackredirect"]
    assert client.get(f"/api/v1/repos/{REPO}/pulls/50").json()["stack"] > joined
