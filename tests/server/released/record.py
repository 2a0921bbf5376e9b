"""Record what a release stores, for `test_released.py`. Every person and repository is invented.

Run it from the root of a checkout of that release, whose code and fake GitHub it uses:

    PYTHONPATH=. python PATH/TO/record.py postgres://USER@HOST/postgres NEW_FOLDER
"""

import gzip
import json
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.fake_github import FakeGitHub, check
from tests.processes import Installation

HOOK = "http://127.0.0.1:9/hook"  # its channel is switched off, so nothing is ever sent
PERSONAL = """
import json
from datetime import timedelta
from django.test import Client
from stackviz.accounts import credentials
from stackviz.notify import channels, mutes
from stackviz.stacks import demo

me = Person.local()
me.login = "ann"
me.save()
browser = Client()
browser.force_login(me)
channels.subscribe(channels.inbox_of(me))
Channel.objects.exclude(kind="inbox").update(enabled=False)
stack_of = lambda number: PullRequest.objects.get(number=number).stack
mutes.watch(me, stack_of(1))
mutes.watch(me, stack_of(10))
mutes.mute(me, stack_of(30), "ann", "waiting for a fix", None)
mutes.mute(me, stack_of(20), "ann", "", timedelta(days=36500))
demo.load()
token = credentials.new_token(me, "laptop")
print(json.dumps({"token": token, "session": browser.cookies["stackviz_session"].value}))
"""


def live_through_a_story(home, github):
    """Returns the local user's credentials."""
    repo = github.repo("example/widgets")
    repo.private = True
    for numbers, author in [([1, 2, 3], "ann"), ([10, 11], "bob"), ([20], "cy"), ([30], "bob")]:
        repo.open_stack(numbers, author)
    home.use_github(github.url, github.token)
    home.env["STACKVIZ_NOTIFY_DELAY_SECONDS"] = "0"
    home.run("team", "Core", "ann", "bob")
    home.run("subscribe", "--to", HOOK, "--team", "Core", "--event", "reverted")
    home.run("sync", repo.name)
    credentials = json.loads(home.run("shell", "-v", 0, "-c", PERSONAL).stdout)

    def fail(number, error):
        run = check("pull / test", "FAILURE")
        repo.annotations[run["databaseId"]] = [f"FAILED {error} - AssertionError: 1 != 2"]
        repo.push(number, [run])

    for number in (1, 10, 11):
        repo.review(number, "sam")
    fail(3, "test_a.py::test_old")
    home.run("sync")
    lands = {number: repo.land(number) for number in (1, 10, 11)}
    repo.close(20)
    home.run("sync")
    repo.revert(1, lands[1])
    fail(3, "test_a.py::test_new")
    home.run("sync")

    for number in (40, 41):  # the newest stack then joins another, and leaves a redirect
        repo.open_stack([number], "cy")
        home.run("sync")
    repo.open_stack([40, 41], "cy")
    home.run("sync")
    fail(40, "test_b.py::test_unsettled")
    home.run("sync", STACKVIZ_NOTIFY_DELAY_SECONDS="120")
    return credentials


def record(server, folder, scratch):
    def save(name, text):
        (folder / name).write_bytes(gzip.compress(text.encode(), mtime=0))

    with Installation(scratch / "sqlite", postgresql="") as home, FakeGitHub() as github:
        credentials = live_through_a_story(home, github)
        credentials["secret_key"] = (home.home / "secret-key").read_text()
        (folder / "credentials.json").write_text(json.dumps(credentials, indent=2) + "\n")
        save("status.json.gz", home.run("status", "example/widgets", "--all", "--json").stdout)
        home.run("backup", folder / "backup.gz")
        save("sqlite.sql.gz", "\n".join(sqlite3.connect(home.home / "stackviz.sqlite3").iterdump()))
    with Installation(scratch / "postgresql", postgresql=server) as home:
        home.run("restore", folder / "backup.gz")
        command = ["pg_dump", "--inserts", "--no-owner", home.env["DATABASE_URL"]]
        lines = subprocess.check_output(command, text=True).splitlines()
        for_psql = ("\\restrict", "\\unrestrict", "SET transaction_timeout")
        save("postgresql.sql.gz", "\n".join(x for x in lines if not x.startswith(for_psql)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(sys.argv[1], Path(sys.argv[2]).resolve(), Path(scratch))
