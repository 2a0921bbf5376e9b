import gzip
import json
import stat

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db.models import Max
from django.utils import timezone

from stackviz.accounts.models import Person, Team
from stackviz.sources.demo import NAME
from stackviz.stacks import demo, repositories
from stackviz.stacks.models import Repository, Stack, StackRedirect
from tests.processes import Installation

pytestmark = pytest.mark.django_db(transaction=True)


def everything():
    models = apps.get_models(include_auto_created=True)
    return {
        model: list(model._base_manager.order_by("pk").values(*stored_columns(model)))
        for model in models
    }


def stored_columns(model):
    """Versions only key caches, and a restore moves them on."""
    return [field.attname for field in model._meta.fields if not field.name.endswith("version")]


@pytest.fixture
def backup(tmp_path):
    demo.load()
    Person.local()
    Team.objects.create(name="Équipe 🚀", slug="equipe", logins=["mira"])
    highest = Stack.objects.aggregate(top=Max("pk"))["top"]
    StackRedirect.objects.create(pk=highest + 1, stack=Stack.objects.first())
    call_command("backup", str(tmp_path / "backup.gz"))
    return tmp_path / "backup.gz"


def test_a_restore_brings_back_every_row(backup):
    before = everything()
    Repository.objects.all().delete()
    repositories.ensure("acme/newer")
    with pytest.raises(CommandError, match="Add --replace"):
        call_command("restore", str(backup))

    call_command("restore", str(backup), "--replace")

    assert everything() == before
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    now = timezone.now()
    new = Stack.objects.create(
        repository=repositories.ensure("acme/app"), activity_at=now, since=now
    )
    assert new.pk > StackRedirect.objects.aggregate(top=Max("pk"))["top"]


def test_a_restore_leaves_no_cache_key_meaning_other_data(backup):
    highest = Repository.objects.get().version
    call_command("restore", str(backup), "--replace")
    assert min(Stack.objects.values_list("version", flat=True)) > highest
    assert Repository.objects.get().version > highest


def test_teams_alone_are_worth_asking_about(backup):
    Repository.objects.all().delete()
    Person.objects.all().delete()
    with pytest.raises(CommandError, match="Add --replace"):
        call_command("restore", str(backup))


def test_a_bad_file_changes_nothing(backup, tmp_path):
    before, whole = everything(), backup.read_bytes()
    rows = gzip.decompress(whole).partition(b"\n")[2]
    other = json.dumps({"stackviz": "9.0", "migrations": [["stacks", "9999_later"]]}).encode()
    for content, words in [
        (whole[: len(whole) // 2], "is damaged"),
        (b"", "is damaged"),
        (b"plain text", "is damaged"),
        (gzip.compress(other + b"\n" + rows, 1), "tables of stackviz 9.0"),
    ]:
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(CommandError, match=words):
            call_command("restore", str(tmp_path / "bad"), "--replace")
    with pytest.raises(CommandError, match="No such file"):
        call_command("restore", str(tmp_path / "missing"), "--replace")
    with pytest.raises(CommandError, match="exists already"):
        call_command("backup", str(backup))
    assert everything() == before
    assert backup.read_bytes() == whole


@pytest.mark.postgresql
def test_data_moves_from_postgresql_to_sqlite_and_back(backup, tmp_path):
    before = everything()
    with Installation(tmp_path / "sqlite", postgresql="") as sqlite:
        sqlite.run("restore", backup)
        sqlite.run("backup", tmp_path / "again.gz")
        assert json.loads(sqlite.run("status", NAME, "--json").stdout)
    call_command("restore", str(tmp_path / "again.gz"), "--replace")
    assert everything() == before
