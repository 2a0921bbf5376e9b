"""GitHub's sign-in, and what it tells a user's own token, added to the fake."""

import base64
import hashlib
import secrets
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode

from tests.fake_github import Reply

_BARRIERS = {
    "oauth": Reply({"message": "The organization has enabled OAuth App access restrictions"}, 403),
    "sso": Reply(
        {"message": "Resource protected by organization SAML enforcement."},
        403,
        {"X-GitHub-SSO": "required; url=https://github.example/orgs/acme/sso"},
    ),
}


@dataclass
class GitHubUser:
    id: int
    login: str
    orgs: dict = field(default_factory=lambda: {"acme": "active"})
    repos: set = field(default_factory=set)  # the private ones that it can read


class FakeOAuth:
    """`at_keyboard` is the account that approves the next authorization."""

    def __init__(self, github):
        self.github = github
        self.at_keyboard = None
        self.tokens = {}  # to (account, scopes)
        self.lifetime = None  # set, as for a GitHub App, to issue tokens that expire
        self.barriers = {}  # organisations that keep the app out, with "oauth" or "sso"
        self._codes = {}
        github.route("GET", "/login/oauth/authorize", self._authorize)
        github.route("POST", "/login/oauth/access_token", self._exchange)
        for pattern, answer in {
            "/user": lambda account, scopes: {"id": account.id, "login": account.login},
            "/user/emails": self._emails,
            r"/user/memberships/orgs/([^/]+)": self._membership,
            r"/repos/([^/]+/[^/]+)": self._repository,
        }.items():
            github.route("GET", pattern, self._as_user(answer))

    def _authorize(self, request):
        query = request.query
        assert (query["client_id"], query["code_challenge_method"]) == ("client-id", "S256")
        result = {"error": "access_denied"}
        if self.at_keyboard:
            result = {"code": secrets.token_hex(8)}
            self._codes[result["code"]] = (self.at_keyboard, query)
        back = f"{query['redirect_uri']}?{urlencode(result | {'state': query['state']})}"
        return Reply(status=302, headers={"Location": back})

    def _exchange(self, request):
        form = dict(parse_qsl(request.body.decode()))
        account, asked = self._codes.pop(form.get("code") or form["refresh_token"], (None, None))
        if not account or form["client_secret"] != "client-secret":
            return {"error": "bad_verification_code" if "code" in form else "bad_refresh_token"}
        if "code" in form:
            digest = hashlib.sha256(form["code_verifier"].encode()).digest()
            assert base64.urlsafe_b64encode(digest).decode().rstrip("=") == asked["code_challenge"]
            assert form["redirect_uri"] == asked["redirect_uri"]
        grant = {"access_token": f"gho_{secrets.token_hex(8)}", "token_type": "bearer"}
        self.tokens[grant["access_token"]] = (account, asked["scope"].split())
        if self.lifetime:
            grant |= {"expires_in": self.lifetime, "refresh_token": secrets.token_hex(8)}
            self._codes[grant["refresh_token"]] = (account, asked)
        return grant

    def _as_user(self, answer):
        def handler(request, *groups):
            if request.token not in self.tokens:
                return Reply({"message": "Bad credentials"}, 401)
            if barrier := groups and self.barriers.get(groups[0].partition("/")[0]):
                return _BARRIERS[barrier]
            return answer(*self.tokens[request.token], *groups) or Reply({}, 404)

        return handler

    def _emails(self, account, scopes):
        return "user:email" in scopes and [
            {"email": "unproven@example.com", "primary": True, "verified": False},
            {"email": f"{account.login}@example.com", "primary": False, "verified": True},
        ]

    def _membership(self, account, scopes, org):
        return "read:org" in scopes and org in account.orgs and {"state": account.orgs[org]}

    def _repository(self, account, scopes, name):
        return "repo" in scopes and name in account.repos and {"id": self.github.repo(name).id}
