"""The answers are derived again, unasked and unannounced, when the rules change."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command

from stackviz.accounts.models import Person
from stackviz.notify import channels, mutes
from stackviz.notify.models import Message, StackNews, Watch
from stackviz.rules.judge import Judge
from stackviz.server import tasks
from stackviz.stacks import demo, repositories, rules_version, search, store, upgrading
from stackviz.stacks.models import (
    DERIVED_TABLES,
    OUTDATED,
    Landing,
    PullRequest,
    Repository,
    Stack,
    TrunkEffect,
)
from stackviz.stacks.rebuild import rebuild_due
from tests import factories

pytestmark = pytest.mark.django_db

OTHER_SHAPE = '{"of": "other rules"}'
# A new table goes either here, if an upgrade must keep its rows, or in DERIVED_TABLES.
KEPT_TABLES = {
    "Repository",
    "RepositoryAlias",
    "Stack",
    "StackRedirect",
    "PullRequest",
    "Mention",
    "TrunkCommit",
    "TrunkChecks",
    "FailureSighting",
}


def as_if_other_rules_had_derived_it():
    Repository.objects.update(rules_version="other")
    Stack.objects.update(answer_json=OTHER_SHAPE)
    PullRequest.objects.exclude(facts_json="").update(facts_json=OTHER_SHAPE)
    PullRequest.objects.exclude(answer_json="").update(answer_json=OTHER_SHAPE)
    for model in (Landing, TrunkEffect):
        model.objects.update(event_json=OTHER_SHAPE)


def derived():
    def rows(model):
        columns = [field.attname for field in model._meta.fields if not field.primary_key]
        return sorted(model.objects.values_list(*columns), key=repr)

    return {
        "stacks": dict(Stack.objects.values_list("pk", "answer_json")),
        "pulls": set(PullRequest.objects.values_list("pk", "stack", "facts_json", "answer_json")),
        **{model: rows(model) for model in DERIVED_TABLES},
    }


def outdated():
    return Stack.objects.filter(answer_json=OUTDATED)


@pytest.fixture
def repository():
    """One open stack and two finished ones, just after an upgrade's start."""
    repository = repositories.ensure(factories.REPO, followed=True, private=False)
    merged = {"state": "MERGED", "merged_at": factories.NOON, "base_ref": "main"}
    finished = [*factories.stack(10, 11, **merged), factories.pull(20, **merged)]
    store.save_pulls(repository, [*factories.stack(1, 2), *finished], quiet=True)
    as_if_other_rules_had_derived_it()
    upgrading.start()
    assert list(outdated().values_list("open", flat=True)) == [False, False]
    return Repository.objects.get()


def test_open_stacks_come_first_and_a_worker_does_the_rest(time_machine):
    time_machine.move_to(factories.NOON, tick=False)
    channels.subscribe(channels.inbox_of(Person.local()))
    store.rederive(demo.load())
    before, messages = derived(), Message.objects.count()
    as_if_other_rules_had_derived_it()

    upgrading.start()
    assert set(outdated().values_list("open", flat=True)) == {False}
    assert not Stack.objects.filter(answer_json=OTHER_SHAPE).exists()
    tasks.finish_upgrade()

    assert derived() == before
    assert not Repository.objects.get().upgrading
    assert Message.objects.count() == messages
    assert not StackNews.objects.exclude(pending_json="").exists()


def test_a_verdict_that_only_the_rules_changed_is_no_news(repository):
    StackNews.objects.update(announced_json="{}")  # the old rules found nothing to say
    as_if_other_rules_had_derived_it()
    upgrading.start()
    store.save_pulls(repository, [factories.pull(1, [1, 2], title="Renamed")])
    assert Stack.objects.get(open=True).verdict == "ready"
    assert not StackNews.objects.exclude(pending_json="").exists()


def test_a_finished_stack_is_derived_alone_when_someone_looks(repository, client):
    assert client.get(f"/api/v1/repos/{repository}/pulls/11").json()["state"] == "landed"
    assert outdated().count() == 1
    assert "Change 20" in client.get(f"/{repository}/pull/20").text
    assert not outdated().exists()


def test_the_board_does_not_wait_for_finished_stacks(repository, client):
    assert "Change " in client.get(f"/{repository}/?q=author:ann").text
    assert outdated().count() == 2


def test_a_search_of_finished_stacks_misses_none(repository):
    assert search.stacks([repository], search.parse("is:landed author:ann")).count() == 2


def test_the_activity_page_misses_no_land(repository, client):
    assert "Change 20" in client.get(f"/{repository}/activity").text


def test_a_sync_may_change_a_stack_that_is_still_outdated(repository):
    store.save_pulls(repository, [factories.pull(12, [10, 11, 12])])
    stack = repository.pulls.get(number=12).stack
    assert [member.state for member in stack.answer.pulls] == ["landed", "landed", "open"]


def test_a_watch_follows_a_stack_that_the_new_rules_split(repository):
    store.save_pulls(repository, [factories.pull(5)], quiet=True)
    joined, alone = (repository.pulls.get(number=number).stack for number in (1, 5))
    repository.pulls.filter(number=5).update(stack=joined)
    alone.delete()
    mutes.watch(Person.local(), joined)
    as_if_other_rules_had_derived_it()
    upgrading.start()
    assert Watch.objects.filter(stack__open=True).count() == 2


def test_an_interrupted_start_is_taken_up_again(repository, monkeypatch):
    def interrupt(self):
        raise KeyboardInterrupt

    as_if_other_rules_had_derived_it()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Judge, "stacks", interrupt)
        upgrading.start()
    call_command("team")  # any command
    assert not outdated().filter(open=True).exists()


def test_a_stack_that_crashes_the_rules_holds_up_no_other(repository, caplog, client):
    store.save_pulls(repository, [factories.pull(5)], quiet=True)
    repository.pulls.filter(number=5).update(observations_json="[")
    as_if_other_rules_had_derived_it()
    upgrading.start()
    assert "cannot be judged" in caplog.text
    for query, expected in [("", 1), ("?all=true", 3)]:
        assert client.get(f"/api/v1/repos/{repository}/stacks{query}").json()["count"] == expected


def test_a_process_with_other_rules_stores_no_answer(repository):
    Repository.objects.update(rules_version="newer")
    with pytest.raises(repositories.OtherRules, match="Restart"):
        store.save_pulls(repository, [factories.pull(5)])
    assert not repository.pulls.filter(number=5).exists()


def test_a_process_with_other_rules_postpones_no_stack(repository):
    store.save_pulls(repository, [factories.pull(5)])
    repository.stacks.update(look_again_at=factories.NOON)
    Repository.objects.update(rules_version="newer")
    with pytest.raises(repositories.OtherRules):
        rebuild_due()
    assert set(repository.stacks.values_list("look_again_at", flat=True)) == {factories.NOON}


def test_every_table_is_either_emptied_or_kept_on_purpose():
    tables = set(apps.get_app_config("stacks").get_models()) - set(DERIVED_TABLES)
    assert {model.__name__ for model in tables} == KEPT_TABLES


def test_any_change_to_the_rules_is_a_new_version(tmp_path):
    copy = shutil.copytree(rules_version.PACKAGE / "rules", tmp_path / "rules")
    before = rules_version.digest(tmp_path)
    (copy / "judge.py").write_text((copy / "judge.py").read_text().replace("return", "yield", 1))
    assert rules_version.digest(tmp_path) != before


def test_the_version_covers_all_code_that_derives_answers():
    script = """
import sys, django
from django.conf import settings
settings.configure(INSTALLED_APPS=["stackviz.stacks"])
django.setup()
import stackviz.stacks.store
print(*(m.__file__ for name, m in sys.modules.items() if name.startswith("stackviz.")), sep="\\n")
"""
    root = rules_version.PACKAGE.parent
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True)
    covered = rules_version.source_files(rules_version.PACKAGE)
    assert {Path(file).name for file in loaded.splitlines() if Path(file) not in covered} <= {
        "errors.py",
        "logs.py",
    }
