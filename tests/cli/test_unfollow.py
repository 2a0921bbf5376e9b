import pytest
from django.core.management import call_command

from stackviz.stacks.models import PullRequest, Repository
from stackviz.stacks.store import save_pulls
from stackviz.sync import requests
from tests.accounts.people import sign_in
from tests.factories import REPO, stack


@pytest.fixture
def followed(db):
    for name in (REPO, "acme/other"):
        save_pulls(requests.follow(name), stack(1, 2))


def stored():
    return dict(Repository.objects.values_list("name", "followed")), PullRequest.objects.count()


def test_unfollowing_keeps_the_data(followed):
    call_command("unfollow", REPO.upper())
    assert stored() == ({REPO: False, "acme/other": True}, 4)


def test_delete_erases_only_that_repository(followed):
    call_command("unfollow", REPO, "--delete")
    assert stored() == ({"acme/other": True}, 2)


def test_the_status_page_has_the_button(client, followed):
    sign_in(client)
    assert f'action="/{REPO}/unfollow"' in client.get("/-/status").text
    client.post(f"/{REPO}/unfollow")
    assert stored() == ({REPO: False, "acme/other": True}, 4)
