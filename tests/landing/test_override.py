"""An administrator sees how a repository is taken to land, and can overrule it."""

from io import StringIO

from django.core.management import call_command

from stackviz.notify.models import Message
from tests.accounts.people import sign_in
from tests.fake_github.merge_rules import Protection
from tests.landing.stories import ghstack, merge_by_button, stack_of, synced
from tests.sync.helpers import NAME
from tests.web.html import parse, text


def landing(*arguments):
    output = StringIO()
    call_command("landing", NAME, *arguments, stdout=output)
    return output.getvalue().splitlines()


def test_the_command_explains_and_overrides(repo):
    repo.rulesets = [Protection(checks=("test",), approvals=1)]
    merge_by_button(repo, range(10, 14))
    ghstack(repo, 1)
    assert synced().command is None
    assert landing() == [
        f"{NAME} lands by GitHub's merge button.",
        "4 of the latest 4 lands went this way.",
        "main requires 1 check and 1 approval.",
    ]
    assert landing("ghstack-land")[1] == "An administrator chose it."
    assert stack_of().command.startswith("ghstack land ")
    landing("auto")
    assert stack_of().command is None
    assert not Message.objects.exists()


def test_the_status_page_sets_it(repo, client):
    ghstack(repo, 1)
    synced()
    sign_in(client)
    response = client.post(f"/{NAME}/landing", {"method": "merge_bot"}, follow=True)
    assert "lands by PyTorch's merge bot" in text(parse(response).select_one("#landing"))
    assert stack_of().command.endswith("'@pytorchbot merge'")
    assert client.post(f"/{NAME}/landing", {"method": "fax"}).status_code == 400
