"""Access on a developer's own machine."""

import io
from datetime import timedelta

import pytest
import time_machine
from django.core.management import call_command
from django.http import HttpResponse
from django.test import Client
from django.urls import path
from django.utils import timezone

from stackviz import urls
from stackviz.accounts import credentials
from stackviz.accounts.models import Person, PersonalToken
from stackviz.stacks import repositories, store
from stackviz.stacks.models import RepositoryAlias
from tests.accounts.people import hosted, member, sign_in
from tests.factories import REPO, pull
from tests.web.forms import submit
from tests.web.html import texts

pytestmark = pytest.mark.django_db

API = f"/api/v1/repos/{REPO}/pulls/1"
urlpatterns = [path("-/unmarked", lambda request: HttpResponse("open")), *urls.urlpatterns]


def stored(**fields):
    repository = repositories.ensure(REPO, **fields)
    store.save_pulls(repository, [pull(1)])
    return repository


def signed_in(client):
    return client.get("/-/tokens").status_code == 200


def test_the_link_that_login_prints_works_once(client):
    out = io.StringIO()
    call_command("login", stdout=out)
    link = out.getvalue().strip()
    client.head(link)
    assert client.get(link)["Location"] == "/"
    assert signed_in(client)
    other = Client()
    assert other.get(link).status_code == 403
    assert not signed_in(other)


def test_a_link_expires(client):
    link = credentials.new_link()
    with time_machine.travel(timezone.now() + timedelta(minutes=16)):
        assert client.get(link).status_code == 403


def test_neither_links_nor_the_local_user_count_on_a_hosted_server(client):
    sign_in(client)
    with hosted():
        assert not signed_in(client)
        client.get(credentials.new_link())
        assert not signed_in(client)
        sign_in(client, member("root"))
    assert not signed_in(client)


@pytest.mark.parametrize(
    ("wanted", "destination"),
    [("/a/b/?q=c", "/a/b/?q=c"), ("//example.com", "/"), ("/\\example.com", "/"), ("inbox", "/")],
)
def test_signing_in_leads_only_to_our_own_pages(client, wanted, destination):
    assert sign_in(client).get("/-/login", {"next": wanted})["Location"] == destination


def test_signing_out_ends_every_copy_of_the_session(client):
    copy = sign_in(Client())
    sign_in(client).post("/-/logout")
    assert not signed_in(client) and not signed_in(copy)


@pytest.mark.parametrize(
    ("address", "status"),
    [("127.0.0.1", 200), ("::1", 200), ("::ffff:127.0.0.1", 200), ("192.0.2.1", 403), ("", 403)],
)
def test_only_this_machine_is_served(client, address, status):
    headers = {"X-Forwarded-For": "127.0.0.1"}
    assert client.get("/-/login", REMOTE_ADDR=address, headers=headers).status_code == status


def test_a_foreign_host_name_is_refused(client):
    assert client.get("/-/login", headers={"Host": "example.com"}).status_code == 400


def test_pages_carry_a_strict_policy(client):
    headers = client.get("/-/login").headers
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["X-Frame-Options"] == "DENY"


def test_a_change_needs_the_csrf_token():
    client = sign_in(Client(enforce_csrf_checks=True))
    assert client.post("/-/tokens", {"name": "x"}).status_code == 403


@pytest.mark.urls(__name__)
def test_an_unmarked_view_is_denied_even_to_the_administrator(client):
    assert sign_in(client).get("/-/unmarked").status_code == 403


@pytest.mark.parametrize(
    ("fields", "status"),
    [({"private": False}, 200), ({}, 404), ({"private": False, "private_imports": True}, 404)],
)
def test_visitors_read_only_public_data(client, fields, status):
    stored(**fields)
    for address in (API, f"/{REPO}/pull/1"):
        assert client.get(address).status_code == status
        assert sign_in(Client()).get(address).status_code == 200


def test_a_repository_answers_to_any_case_and_to_former_names(client):
    RepositoryAlias.objects.create(repository=stored(private=False), key="acme/old", same=True)
    for name in ("ACME/Widgets", "Acme/OLD"):
        assert client.get(f"/api/v1/repos/{name}/pulls/1").json()["repo"] == REPO
    assert client.get("/acme/a%00b/").status_code == 404


def make_token(client, page):
    return texts(submit(client, page, "#new-token form", name="script"), "#secret code")


def test_a_double_click_or_a_reload_makes_one_token(client):
    page = sign_in(client).get("/-/tokens")
    [secret] = make_token(client, page)
    assert make_token(client, page) == [secret]
    reloaded = client.get("/-/tokens")
    assert texts(reloaded, "#secret") == [] and PersonalToken.objects.count() == 1
    assert credentials.token_holder(secret) == Person.local()

    submit(client, reloaded, "#tokens form")
    assert make_token(client, page) != [secret] and credentials.token_holder(secret) is None


def test_a_personal_token_opens_the_api_alone_until_it_is_revoked(client):
    stored()
    [secret] = make_token(client, sign_in(client).get("/-/tokens"))
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert script.get(API).json()["number"] == 1
    assert script.get(f"/{REPO}/pull/1").status_code == 404
    assert "detail" in script.get("/api/v1/nonsense").json()
    page = client.get("/-/tokens").text
    assert "last used" in page and secret not in page

    token = PersonalToken.objects.get(person=Person.local())
    assert secret not in token.digest
    client.post(f"/-/tokens/{token.pk}/revoke")
    refused = script.get(API)
    assert (refused.status_code, list(refused.json())) == (401, ["detail"])
