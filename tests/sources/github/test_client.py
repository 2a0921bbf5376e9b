import time

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.utils import timezone

from stackviz.settings.github import _addresses
from stackviz.sources.github import people
from stackviz.sources.github.client import Client
from stackviz.sources.github.errors import GitHubError, RateLimited, Unauthorized, Unreadable
from tests.fake_github import FakeGitHub, Reply
from tests.fake_github.fixtures import github  # noqa: F401

# ruff: noqa: F811

DOT_COM = ("https://api.github.com", "https://api.github.com/graphql", "https://github.com")
SERVER = ("https://g.example/api/v3", "https://g.example/api/graphql", "https://g.example")
RESIDENT = ("https://api.x.ghe.com", "https://api.x.ghe.com/graphql", "https://x.ghe.com")


@pytest.mark.parametrize("addresses", [DOT_COM, SERVER, RESIDENT])
@pytest.mark.parametrize("given", range(3))
def test_one_address_implies_the_others(addresses, given):
    assert _addresses(*(url * (i == given) for i, url in enumerate(addresses))) == addresses


def test_the_default_is_github_com():
    assert _addresses("", "", "") == DOT_COM


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [
        (Reply({"message": "You have exceeded a secondary rate limit"}, 403), 60),
        (Reply({"errors": [{"message": "a secondary rate limit"}]}), 60),
        (Reply({}, 429, {"Retry-After": 90}), 90),
        (Reply({"errors": [{"type": "RATE_LIMIT"}]}, 200, {"X-RateLimit-Remaining": 7}), 600),
        (Reply({}, 403, {"X-RateLimit-Remaining": 0}), 600),
    ],
)
def test_rate_limits_say_when_to_come_back(github, reply, seconds):
    reply.headers["X-RateLimit-Reset"] = int(time.time()) + 600
    github.route("POST", "/graphql", lambda request: reply)
    with Client() as client, pytest.raises(RateLimited) as raised:
        people.viewer_login(client)
    assert (raised.value.until - timezone.now()).total_seconds() == pytest.approx(seconds, abs=10)
    assert len(github.requests) == 1


def test_errors_are_one_line_without_the_token(github):
    github.route("POST", "/graphql", lambda r: {"errors": [{"message": f"no\n\x1b {r.token}"}]})
    with Client() as client, pytest.raises(GitHubError) as raised:
        people.viewer_login(client)
    assert str(raised.value) == "GitHub refused a query: no  [token]"


def test_the_token_follows_a_redirect_only_on_the_same_host(github):
    with FakeGitHub() as elsewhere, Client() as client:
        for name, server in (("near", github), ("far", elsewhere)):
            moved = Reply(status=301, headers={"Location": f"{server.url}/echo"})
            github.route("GET", f"/{name}", lambda request, moved=moved: moved)
            server.route("GET", "/echo", lambda request: [request.token])
        assert (client.rest("/near"), client.rest("/far")) == ([github.token], [""])


def test_an_invisible_team(github):
    with Client() as client, pytest.raises(Unreadable, match="read:org"):
        people.team_members(client, "example", "secret")


def test_app_credentials(github, settings, tmp_path):
    key = rsa.generate_private_key(65537, 2048)
    pem = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    settings.GITHUB_APP_ID, settings.GITHUB_APP_INSTALLATION_ID = "12", 34
    settings.GITHUB_APP_KEY_FILE, settings.GITHUB_TOKEN = tmp_path / "app.pem", ""

    def trade(request):
        assert (
            jwt.decode(request.token, jwt.Key.load(key.public_key(), "RS256"), ["RS256"])["iss"]
            == "12"
        )
        return Reply({"token": github.token}, 201)

    github.route("POST", "/app/installations/34/access_tokens", trade)
    github.teams["example/core"] = ["bob"]
    with Client() as client:
        with pytest.raises(Unauthorized, match="GITHUB_APP_KEY_FILE"):
            people.team_members(client, "example", "core")
        settings.GITHUB_APP_KEY_FILE.write_bytes(
            key.private_bytes(*pem, serialization.NoEncryption())
        )
        assert people.team_members(client, "example", "core") == ["bob"]
        github.token = "the next hour's"
        assert people.team_members(client, "example", "core") == ["bob"]
