import os
import re
import subprocess

import pytest
from django.core.management import get_commands

from stackviz import __version__
from stackviz.cli.main import COMMANDS
from tests.settings import NOWHERE_PORT

PRODUCT = {name for name, app in get_commands().items() if app == "stackviz.cli"}
HEAVY = {"celery", "networkx", "ninja", "apprise", "allauth", "pygraphviz", "httpx"}


def test_help_lists_every_product_command_and_needs_no_settings(installation):
    text = installation.run("--help", DATABASE_URL="nonsense").stdout
    listed = re.findall(r"^  (\w+)", text, re.MULTILINE)
    assert listed[0] == "serve"
    assert set(listed) == PRODUCT == {name for group in COMMANDS.values() for name in group}
    assert not installation.home.exists()


def test_version(installation):
    assert installation.run("--version").stdout == f"stackviz {__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "env", "words"),
    [
        (["statu"], {}, "Did you mean `status`?"),
        (["serve", "--port", "many"], {}, "See `stackviz serve --help`"),
        (["status"], {"STACKVIZ_POLL_SECONDS": "often"}, "STACKVIZ_POLL_SECONDS is 'often'"),
        (["status"], {"CELERY_BROKER_URL": "pigeon://hunter2"}, "CELERY_BROKER_URL"),
        (
            ["status"],
            {"DATABASE_URL": f"postgres://me:hunter2@127.0.0.1:{NOWHERE_PORT}/stackviz"},
            "Check that PostgreSQL runs",
        ),
        (
            ["status"],
            {"DATABASE_URL": "sqlite:///" + __file__ + "/inside"},
            "Cannot use the database",
        ),
    ],
)
def test_a_failure_is_one_line(installation, arguments, env, words):
    done = installation.run(*arguments, check=False, **env)
    [line] = done.stderr.splitlines()
    assert done.returncode and not done.stdout
    assert words in line and "hunter2" not in line


def test_a_damaged_database_is_one_line_and_is_kept(installation):
    file = installation.folder / "damaged.sqlite3"
    file.write_text("not a database\n" * 100)
    done = installation.run("status", check=False, DATABASE_URL=f"sqlite:///{file}")
    [line] = done.stderr.splitlines()
    assert done.returncode == 1 and "restore a backup" in line
    assert file.read_text() == "not a database\n" * 100


def test_a_closed_pipe_is_one_line(installation):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(
        installation.command("--help"), stdout=writer, stderr=subprocess.PIPE, text=True
    )
    os.close(writer)
    assert (done.returncode, done.stderr) == (
        141,
        "stackviz: The output was closed before its end.\n",
    )


def test_first_commands_at_once_share_one_database_and_later_ones_load_little(installation):
    racing = [installation.start("status", "--json") for _ in range(3)]
    assert [(each.popen.wait(), each.output) for each in racing] == [(0, "[]\n")] * 3

    report = installation.run("status", PYTHONPROFILEIMPORTTIME="1").stderr
    loaded = set(re.findall(r"\| +([\w.]+)$", report, re.MULTILINE))
    assert "django.db" in loaded
    assert not loaded & {*HEAVY, "django.db.migrations.executor", "stackviz.formats.logs"}


@pytest.mark.parametrize(
    "arguments",
    [
        ["subscribe", "--list", "https://hooks.example/hunter2"],
        ["status", "https://x:hunter2@github.example/acme"],
    ],
)
def test_a_refusal_does_not_repeat_a_secret(installation, arguments):
    done = installation.run(*arguments, check=False)
    assert done.returncode and "hunter2" not in done.stderr


def test_a_database_outside_the_home_is_private_too(installation, tmp_path):
    path = tmp_path / "elsewhere.sqlite3"
    installation.run("status", DATABASE_URL=f"sqlite:///{path}")
    assert path.stat().st_mode & 0o777 == 0o600
