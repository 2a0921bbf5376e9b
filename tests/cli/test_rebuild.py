import pytest
from django.core.management import CommandError, call_command

from stackviz.notify.models import Message
from stackviz.stacks import demo

pytestmark = pytest.mark.django_db


def test_everything_is_derived_again_from_the_stored_text_in_silence(capsys):
    repository = demo.load()

    def answers():
        return {pull.number: (pull.stack_id, pull.answer) for pull in repository.pulls.all()}

    before, messages = answers(), Message.objects.count()
    repository.pulls.exclude(snapshot_json="").update(facts_json="", answer_json="")

    call_command("rebuild", repository.name.upper())

    assert answers() == before
    assert Message.objects.count() == messages
    assert f"rebuilt {len(before)} PRs" in capsys.readouterr().out


def test_an_unknown_repository_is_refused():
    with pytest.raises(CommandError, match="acme/app is not stored here"):
        call_command("rebuild", "acme/app")
