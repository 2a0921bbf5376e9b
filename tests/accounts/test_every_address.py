"""Every URL pattern of the app, whoever wrote it, as every kind of visitor."""

import re
from contextlib import nullcontext

import pytest
import time_machine
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, resolve
from django.utils import timezone

from stackviz.accounts import teams
from stackviz.accounts.models import Person, Team
from stackviz.notify import channels, mutes, news
from stackviz.notify.models import Message
from stackviz.snapshot import CommitSnapshot
from stackviz.sources.demo import text
from stackviz.stacks import repositories, store, trunk
from stackviz.stacks.models import Stack
from tests.accounts.people import hosted, member, sign_in
from tests.factories import checks, pull, sha

pytestmark = pytest.mark.django_db

OPEN, HIDDEN = "acme/widgets", "acme/skunkworks"
NUMBER = 7654321
SECRETS = re.compile(rf"zanzibar|{NUMBER // 10}\d|skunkworks", re.IGNORECASE)
QUERIES = ["", "?scope=team:core&q=is:all", "?q=zanzi", "?q=author:"]
PUBLIC = {
    "-/login", "-/login/github", "-/login/github/callback", "-/unsubscribe", "healthz",
    "webhooks/github",
}  # fmt: skip


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route, getattr(pattern.callback, "access", None)


def address(route, name, stack_id, number=NUMBER):
    owner, repo = name.split("/")
    values = {"owner": owner, "repo": repo, "number": number}
    if "stack" not in route:
        stack_id = Message.objects.values_list("pk", flat=True).first() or 1

    def fill(match):
        return str(values.get(match[2], stack_id if match[1] == "int:" else "x"))

    return "/" + re.sub(r"<(\w+:)?(\w+)>", fill, route)


def store_repository(name, first, word, **fields):
    repository = repositories.ensure(name, followed=True, github_id=first, **fields)
    failing = checks(failed={"pull / linux / test": "test/test_shared.py::test_shared"})
    own = checks(failed={f"pull / {word} / test": f"test/test_{word}.py::test_{word}"})
    details = {"title": word, "labels": [word], "reviews": []}
    rows = [first, first + 1]
    store.save_pulls(
        repository,
        [
            pull(first, rows, checks=failing, **details),
            pull(first + 1, rows, checks=own, **details),
            pull(first + 2, state="CLOSED", author=word, **details),
        ],
    )
    message = text.land_message(name, first + 2, word, "rev", [])
    commit = CommitSnapshot(oid=sha(1), message=message, committed_at=timezone.now())
    trunk.save_commits(repository, [commit])
    news.settle(timezone.now())
    return repository


@pytest.fixture
def public(settings):
    settings.NOTIFY_DELAY_SECONDS = 0
    teams.save(Team(), "Core", ["ann"])
    with time_machine.travel(timezone.now(), tick=False):
        yield store_repository(OPEN, 1, "plain", private=False)


def store_secret(*readers):
    """Everyone hears of it and watches it, and then all but `readers` lose their access."""
    repository = repositories.ensure(HIDDEN, followed=True, github_id=NUMBER)
    Person.objects.update(readable=[repository.pk])
    store_repository(HIDDEN, NUMBER, "zanzibar")
    stack = repository.pulls.get(number=NUMBER).stack
    for person in Person.objects.all():
        mutes.watch(person, stack)
        mutes.mute(person, stack, "ann", "zanzibar", None)
    Person.objects.exclude(pk__in=[person.pk for person in readers]).update(
        readable=[], unreadable=[repository.pk]
    )
    return stack


def visit(client, method, url, **options):
    """What a visitor learns from one request, which is then undone."""
    cookies = dict(client.cookies)
    with transaction.atomic():
        response = getattr(client, method)(url, **options)
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.update(cookies)
    # Not secrets: CSRF tokens, and the address that was asked for.
    body = re.sub(r'csrfmiddlewaretoken" value="\w+', "", response.getvalue().decode())
    seen = f"{response.status_code} {response.get('Location')} {body}"
    for echo in (HIDDEN, HIDDEN.replace("/", "%2F"), str(NUMBER)):
        seen = seen.replace(echo, "") if echo.replace("%2F", "/") in url else seen
    return seen


def walk(client, names, stack_id, only_get=False):
    seen = {}
    for route, _ in routes():
        for url in {address(route, name, stack_id) for name in names}:
            for query in QUERIES if route.endswith(("/", "suggestions")) or not route else [""]:
                seen["GET", url + query] = visit(client, "get", url + query)
            if only_get:
                continue
            seen["HTMX", url] = visit(client, "get", url, headers={"HX-Request": "true"})
            seen["POST", url] = visit(client, "post", url)
    return seen


def test_every_route_has_an_access_mark():
    assert [route for route, level in routes() if level is None] == []


@pytest.mark.parametrize("url", [f"/{OPEN}/waits", "/api/v1/repos", "/-/welcome"])
def test_a_view_without_a_mark_is_refused(public, client, monkeypatch, url):
    assert client.get(url).status_code == 200
    monkeypatch.delattr(resolve(url).func, "access")

    assert client.get(url).status_code == 403


def test_only_the_expected_addresses_are_public():
    assert {route for route, level in routes() if level == "public"} <= PUBLIC


@pytest.mark.parametrize(
    "kind", ["local visitor", "anonymous", "outsider", "member", "administrator"]
)
def test_a_private_repository_changes_nothing_for_those_without_access(public, kind):
    """The pages are the same before and after it is stored, so not even a count leaks."""
    with nullcontext() if kind == "local visitor" else hosted():
        visitor = {
            "outsider": lambda: member("ann", organisations=["elsewhere"]),
            "member": lambda: member("ann"),
            "administrator": lambda: member("root"),
        }.get(kind, lambda: None)()
        insider = Person.local() if kind == "local visitor" else member("bob")
        for person in Person.objects.all():
            channels.subscribe(channels.inbox_of(person))
        client = sign_in(Client(), visitor) if visitor else Client()
        stack = store_secret(insider)

        # The insider goes first, which fills every cache.
        inside = walk(sign_in(Client(), insider), [OPEN, HIDDEN], stack.pk, only_get=True)
        assert "zanzibar" in str(inside)
        with_secret = walk(client, [OPEN, HIDDEN], stack.pk)
        assert [request for request, seen in with_secret.items() if SECRETS.search(seen)] == []

        stack.repository.delete()
        without = walk(client, [OPEN, HIDDEN], stack.pk, only_get=True)
        for request in with_secret.keys() & without.keys():
            assert with_secret[request] == without[request], request


@pytest.mark.parametrize("outsider", [False, True])
def test_a_hosted_server_shows_nothing_before_sign_in(public, client, outsider):
    with hosted():
        if outsider:
            sign_in(client, member("ann", organisations=["elsewhere"]))
        for route, level in routes():
            url = address(route, OPEN, Stack.objects.first().pk, 1)
            for method in ("get", "post"):
                seen = visit(client, method, url)
                assert "plain<" not in seen
                assert level == "public" or re.match(r"302 /-/login|40[13] ", seen), (method, url)


def test_a_local_visitor_changes_nothing(public, client):
    for route, level in routes():
        url = address(route, OPEN, Stack.objects.first().pk, 1)
        with CaptureQueriesContext(connection) as queries:
            client.get(url)
            assert level == "public" or client.post(url).status_code in (401, 403), url
        writes = [q["sql"] for q in queries if q["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
        # Looking at a stack only makes it be polled sooner.
        assert [sql for sql in writes if "sync_focus" not in sql] == [], url


def test_members_reach_every_page_but_the_administrators(public):
    with hosted():
        ann, root = (sign_in(Client(), member(login)) for login in ("ann", "root"))
        reserved = {route for route, level in routes() if level == "admin"}
        assert {"-/status", "-/follow"} <= reserved
        for route, _ in routes():
            url = address(route, OPEN, Stack.objects.first().pk, 1)
            assert (
                visit(ann, "get", url).startswith("403") == (route in reserved) or route in PUBLIC
            ), url
            assert not visit(root, "get", url).startswith(("403", "401")) or route in PUBLIC, url
