import json
from collections import Counter

import pytest
from django.core.management import CommandError, call_command

from stackviz.stacks import repositories
from stackviz.stacks.models import Repository
from stackviz.stacks.signals import stacks_changed

pytestmark = pytest.mark.django_db


@pytest.fixture
def save(tmp_path):
    def save(name, repository="acme/widgets", number=1, **fields):
        entry = {"url": f"https://github.com/{repository}/pull/{number}", "state": "OPEN", **fields}
        (tmp_path / name).write_text(json.dumps(entry))
        return str(tmp_path / name)

    return save


def answer(number, repository="acme/widgets"):
    return repositories.require(repository).pulls.get(number=number).answer


def test_each_pull_goes_to_its_own_repository(save, tmp_path, capsys):
    save("a.json", title="Fuse\0")
    save("b.json", "ACME/Widgets", 2)
    (tmp_path / "c.json").write_text('{"number": 3, "title": "No address"}')
    call_command("import", str(tmp_path), "--repo", "https://github.com/c/d")
    assert capsys.readouterr().out == "Imported 2 PRs of acme/widgets.\nImported 1 PR of c/d.\n"
    assert (answer(1).title, answer(3, "c/d").title) == ("Fuse\ufffd", "No address")


def test_bad_files_are_named_and_good_ones_load(save, tmp_path, capsys):
    (tmp_path / "a.json").write_text("{")
    save("b.json", title="Good")
    save("c.json", title=5)
    with pytest.raises(CommandError, match=r"c\.json: Entry 1 .*\$\.title"):
        call_command("import", str(tmp_path))
    assert "a.json: It is not valid JSON" in capsys.readouterr().err
    assert answer(1).title == "Good"


def test_imports_are_private_unless_said_otherwise(save):
    path = save("a.json")
    call_command("import", path, "--public")
    assert not Repository.objects.get().restricted
    call_command("import", path)
    call_command("import", path, "--public")
    assert Repository.objects.get().restricted


def test_public_does_not_open_a_private_repository(save):
    repositories.ensure("acme/widgets", private=True)
    call_command("import", save("a.json"), "--public")
    assert Repository.objects.get().restricted


def test_the_demo_takes_no_real_data(save):
    demo = repositories.ensure("acme/widgets", demo=True)
    with pytest.raises(CommandError, match="demo"):
        call_command("import", save("a.json"))
    assert not demo.pulls.exists()


def test_an_older_file_does_not_overwrite_a_newer_one(save):
    call_command("import", save("a.json", title="New", updatedAt="2026-01-02T00:00:00Z"))
    call_command("import", save("a.json", title="Old", updatedAt="2026-01-01T00:00:00Z"))
    assert answer(1).title == "New"


def test_a_time_in_any_zone_can_be_stored(save):
    call_command("import", save("a.json", createdAt="2026-01-01T01:00:00-23:00"))
    assert answer(1).created_at.isoformat() == "2026-01-02T00:00:00+00:00"


def test_an_empty_listing_is_no_error(tmp_path, capsys):
    (tmp_path / "a.json").write_text("[]")
    call_command("import", str(tmp_path))
    assert capsys.readouterr().out == "The files hold no PRs.\n"


def test_an_import_is_no_news(save):
    quiet = []

    def listen(rebuild, **_):
        quiet.append(rebuild.quiet)

    stacks_changed.connect(listen)
    call_command("import", save("a.json"))
    stacks_changed.disconnect(listen)
    assert quiet and all(quiet)


def test_the_saved_pages_of_the_corpus(corpus):
    call_command("import", str(corpus / "threads"), "--repo", "pytorch/pytorch")
    for number, expected in json.loads((corpus / "threads.expected.json").read_text()).items():
        row = repositories.require("pytorch/pytorch").pulls.get(number=number)
        ci, kinds = row.answer.ci, iter(event.kind for event in row.answer.events)
        assert [member.number for member in row.stack.answer.pulls] == expected["stack"]
        assert Counter(failure.category for failure in ci.failures) == expected["categories"]
        assert len(ci.incidents) == expected.get("incidents", 0)
        assert all(kind in kinds for kind in expected.get("events", []))


def test_the_json_of_the_corpus(corpus):
    call_command("import", str(corpus / "pulls"), str(corpus / "squashed.jsonl"))
    kinds = [event.kind for event in answer(91340, "pytorch/pytorch").events]
    assert [k for k in kinds if k in ("landed", "reverted")] == ["landed", "reverted", "landed"]
    pulls = repositories.require("pytorch/torchtitan").pulls.exclude(snapshot_json="")
    assert all(pull.number in pull.answer.listed for pull in pulls)
