"""What each release stored opens whole. The files are backups of an invented repository."""

import gzip
import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

from stackviz.notify.models import Message, Mute, Subscription

RELEASED = sorted((Path(__file__).parent / "released").iterdir())


def shown():
    out = StringIO()
    call_command("show", "example/widgets", "1", "3", "--json", stdout=out)
    return json.loads(out.getvalue())


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("released", RELEASED, ids=lambda path: path.stem)
@pytest.mark.parametrize("rebuilt", [False, True])
def test_a_released_backup_opens(released, rebuilt, tmp_path):
    (tmp_path / "backup.gz").write_bytes(gzip.compress(released.read_bytes()))
    call_command("restore", str(tmp_path / "backup.gz"))
    if rebuilt:
        call_command("rebuild")

    bottom, top = shown()
    outcomes = [e for e in bottom["events"] if e["kind"] in ("landed", "reverted")]
    assert [(e["kind"], e["actor"]) for e in outcomes] == [("landed", "ann"), ("reverted", "sam")]
    assert (bottom["stack"], top["stack"], top["parent"]) == (1, 1, 2)
    assert [cause["text"] for cause in top["ci"]["causes"]] == ["test_a.py::test_new"]
    assert [push["ci_state"] for push in top["pushes"]] == ["failing", "failing"]
    assert Message.objects.earliest("pk").notice.headline == "#1 landed."
    assert Subscription.objects.get(channel__kind="webhook").team.logins == ["ann", "bob"]
    assert Mute.objects.get().note == "waiting for a fix"
