"""GitHub sign-in, from the button to losing access."""

import re
from datetime import timedelta

import httpx
import pytest
import time_machine
from django.test import Client, override_settings
from django.utils import timezone

from stackviz.accounts import access_checks, credentials, tasks
from stackviz.accounts.models import Person
from stackviz.stacks import repositories, store
from tests.accounts.fake_oauth import FakeOAuth, GitHubUser
from tests.accounts.people import hosted
from tests.factories import REPO, pull
from tests.fake_github import Reply
from tests.processes import free_port
from tests.web.html import attributes, texts

pytestmark = pytest.mark.django_db

PAGE = f"/{REPO}/pull/1"


@pytest.fixture
def oauth(github, monkeypatch):
    monkeypatch.setattr("stackviz.accounts.github.RETRY_PAUSES", (0, 0))
    with hosted(GITHUB_WEB_URL=github.url, ALLOWED_LOGINS={"guest", "id:77"}):
        yield FakeOAuth(github)


@pytest.fixture
def private(github):
    repository = repositories.ensure(REPO, followed=True, github_id=github.repo(REPO).id)
    store.save_pulls(repository, [pull(1)])
    return repository


@pytest.fixture
def minutes_pass(eager_tasks):
    with time_machine.travel(timezone.now()) as clock:

        def wait(minutes, worker=True):
            clock.shift(timedelta(minutes=minutes))
            if worker:
                tasks.sweep()

        yield wait


def callback(oauth, client, account, destination="/"):
    oauth.at_keyboard = account
    to_github = client.post("/-/login/github", {"next": destination})["Location"]
    return httpx.get(to_github).headers["Location"]


def browser_of(oauth, account):
    client = Client()
    client.get(callback(oauth, client, account))
    return client


def status(client, address="/-/inbox"):
    return client.get(address).status_code


def why(response):
    return texts(response, ".gate [role=alert]")[0]


def test_the_round_trip_ends_on_the_page_that_was_asked_for(oauth, private, client):
    assert "Sign in with GitHub" in client.get(PAGE, follow=True).text
    back = callback(oauth, client, GitHubUser(1, "Ann", repos={REPO}), PAGE)
    assert client.get(back)["Location"] == PAGE
    assert "Change 1" in client.get(PAGE).text
    person = Person.objects.get(github_id=1)
    assert (person.login, person.email, person.is_admin) == ("Ann", "Ann@example.com", False)
    assert person.channels.get().subscriptions.count() == 2
    assert "gho_" not in person.sealed_tokens + str(client.cookies)


def test_the_repo_scope_is_asked_for_only_when_it_is_needed(oauth):
    browser_of(oauth, GitHubUser(1, "ann"))
    [(_, scopes)] = oauth.tokens.values()
    assert sorted(scopes) == ["read:org", "user:email"]


def test_a_callback_works_once_and_only_in_the_browser_that_began(oauth, client):
    back = callback(oauth, client, GitHubUser(1, "ann"))
    assert Client().get(back).status_code == 403
    assert [client.get(back).status_code for _ in range(2)] == [302, 403]


@pytest.mark.parametrize(
    ("account", "admitted"),
    [
        (GitHubUser(1, "Guest", orgs={}), True),
        (GitHubUser(77, "numbered", orgs={}), True),
        (GitHubUser(1, "root", orgs={}), True),
        (GitHubUser(1, "stranger", orgs={"other": "active"}), False),
        (GitHubUser(1, "invited", orgs={"acme": "pending"}), False),
        (None, False),
    ],
)
def test_who_is_admitted(oauth, account, admitted):
    assert (status(browser_of(oauth, account)) == 200) == admitted == Person.objects.exists()


def test_a_github_failure_in_mid_sign_in_admits_nobody(oauth, github, client):
    for good_answers in range(3):
        back = callback(oauth, client, GitHubUser(1, "ann"))
        github.faults.extend([None] * good_answers + ["502"] * 3)
        assert "did not finish" in why(client.get(back))
        github.faults.clear()
    assert not Person.objects.exists()


def test_whoever_takes_an_administrators_old_login_gains_nothing(oauth):
    assert status(browser_of(oauth, GitHubUser(1, "root")), "/-/status") == 200
    assert status(browser_of(oauth, GitHubUser(2, "root")), "/-/status") == 403
    assert status(browser_of(oauth, GitHubUser(3, "root", orgs={}))) == 302
    assert status(browser_of(oauth, GitHubUser(1, "renamed")), "/-/status") == 200


def test_a_repository_that_took_the_name_grants_nothing(oauth, private, github):
    github.repo(REPO).id += 1
    assert status(browser_of(oauth, GitHubUser(1, "ann", repos={REPO})), PAGE) == 404


def test_a_repository_is_lost_and_regained_within_minutes(oauth, private, minutes_pass):
    account = GitHubUser(1, "ann", repos={REPO})
    client = browser_of(oauth, account)
    for account.repos, expected in [(set(), 404), ({REPO}, 200)]:
        minutes_pass(3)
        assert (status(client), status(client, PAGE)) == (200, expected)


@pytest.mark.parametrize("how", ["leaves", "revokes"])
def test_leaving_ends_sessions_and_api_tokens(oauth, private, minutes_pass, how):
    account = GitHubUser(1, "ann", repos={REPO})
    client = browser_of(oauth, account)
    token = credentials.new_token(Person.objects.get(github_id=1), "script")
    script, api = (
        Client(headers={"Authorization": f"Bearer {token}"}),
        f"/api/v1/repos/{REPO}/stacks",
    )
    assert status(script, api) == 200
    (account.orgs if how == "leaves" else oauth.tokens).clear()
    minutes_pass(3)
    assert (status(client), status(script, api)) == (302, 401)
    assert Person.objects.get(github_id=1).sealed_tokens == ""
    assert "no longer" in why(client.get("/-/inbox", follow=True))


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("502", "answered 502"), ("drop", "reached"), ("primary", "rate"), ("secondary", "rate")],
)
def test_the_last_good_answer_stands_for_ten_minutes(oauth, github, minutes_pass, fault, reason):
    client = browser_of(oauth, GitHubUser(1, "ann"))
    github.faults.extend([fault] * 50)
    for _ in range(3):
        minutes_pass(3)
        assert status(client) == 200
    minutes_pass(3)
    gate = client.get("/-/inbox", follow=True)
    assert reason in why(gate)
    github.faults.clear()
    minutes_pass(1)
    assert client.get(gate.wsgi_request.get_full_path())["Location"] == "/-/inbox"


@pytest.mark.parametrize("fault", ["502", Reply({"message": "Bad credentials"}, 401)])
@pytest.mark.parametrize("good_answers", [1, 2, 3])
def test_a_stray_error_is_retried(oauth, private, github, minutes_pass, fault, good_answers):
    client = Client()
    back = callback(oauth, client, GitHubUser(1, "ann", repos={REPO}))
    github.faults.extend([None] * good_answers + [fault])
    client.get(back)
    github.faults.extend([None] * (good_answers - 1) + [fault])
    minutes_pass(11)
    assert status(client, PAGE) == 200 and not github.faults


@pytest.mark.parametrize(("barrier", "advice"), [("oauth", "must approve"), ("sso", "sign-on")])
def test_an_organisation_that_blocks_the_app_is_named(oauth, private, client, barrier, advice):
    oauth.barriers["acme"] = barrier
    refusal = why(client.get(callback(oauth, client, GitHubUser(1, "ann"))))
    assert "belong to acme" in refusal and advice in refusal
    listed = browser_of(oauth, GitHubUser(2, "root", repos={REPO}))
    assert status(listed) == 200 and advice in why(listed.get(PAGE))


def test_all_of_a_persons_organisations_are_kept(oauth):
    with override_settings(ALLOWED_ORGS={"acme", "lumen", "other"}):
        browser_of(oauth, GitHubUser(1, "ann", orgs={"acme": "active", "lumen": "active"}))
    assert Person.objects.get().organisations == ["acme", "lumen"]


def test_the_first_private_repository_leads_to_signing_in_again(oauth, minutes_pass, request):
    accounts = [GitHubUser(1, "root", repos={REPO}), GitHubUser(2, "ann", repos={REPO})]
    root, ann = (browser_of(oauth, account) for account in accounts)
    request.getfixturevalue("private")
    minutes_pass(3)
    assert "again" in root.get(PAGE, headers={"HX-Request": "true"})["HX-Redirect"]
    for client, account, code in zip([root, ann], accounts, [200, 404], strict=True):
        gate = client.get(PAGE, follow=True)
        assert gate.status_code == code and "Sign in again" in why(gate)
        assert status(client, "/acme/nothing/") == status(client, PAGE)
        assert attributes(gate, ".gate [name=next]", "value") == [PAGE]
        client.get(callback(oauth, client, account, PAGE))
        assert status(client, PAGE) == 200


@pytest.mark.parametrize(("repos", "expected"), [({REPO}, 200), (set(), 404)])
def test_a_repository_that_turns_private_is_asked_about_once_and_at_once(
    oauth, private, github, repos, expected
):
    repositories.ensure("acme/older")
    repositories.update(private, private=False)
    client = browser_of(oauth, GitHubUser(1, "ann", repos=repos))
    repositories.update(private, private=True)
    github.requests.clear()
    assert [status(client, PAGE) for _ in range(3)] == [expected] * 3
    assert len(github.requests) == 1


def test_everyone_is_checked_in_turn_even_when_one_check_crashes(oauth, minutes_pass, monkeypatch):
    clients = [browser_of(oauth, GitHubUser(number, f"user{number}")) for number in range(1, 15)]
    recheck = access_checks.recheck
    monkeypatch.setattr(
        access_checks, "recheck", lambda person: recheck(person) if person.github_id > 6 else 1 / 0
    )
    minutes_pass(11, worker=False)
    for _ in range(3):
        tasks.sweep()
    assert [status(client) for client in clients] == [302] * 6 + [200] * 8


def test_access_runs_out_when_no_worker_checks(oauth, minutes_pass):
    client = browser_of(oauth, GitHubUser(1, "ann"))
    minutes_pass(11, worker=False)
    assert "worker may have stopped" in why(client.get("/-/inbox", follow=True))


def test_a_github_apps_token_is_renewed(oauth, minutes_pass):
    oauth.lifetime = 8 * 3600
    client = browser_of(oauth, GitHubUser(1, "ann"))
    for _ in range(2):
        oauth.tokens.clear()
        minutes_pass(8 * 60)
        assert status(client) == 200


def test_a_real_server_signs_people_in(installation, github):
    FakeOAuth(github).at_keyboard = GitHubUser(1, "root")
    port = free_port()
    installation.use_github(github.url)
    server = installation.start(
        "serve",
        "--port",
        port,
        STACKVIZ_URL=f"http://127.0.0.1:{port}",
        STACKVIZ_OAUTH_CLIENT_ID="client-id",
        STACKVIZ_OAUTH_CLIENT_SECRET="client-secret",
        STACKVIZ_ADMINS="Root",
    )
    browser = installation.client(server, sign_in=False)
    form = dict(re.findall(r'name="(\w+)" value="([^"]*)"', browser.get("/-/status").text))
    page = browser.post("/-/login/github", data=form)
    assert (page.status_code, page.url.path) == (200, "/-/status")
