"""Requests to GitHub with a person's own token, and keeping that token."""

import base64
import json
import time
from functools import cache
from typing import Any

import httpx
from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac

from stackviz.accounts.models import Person

# GitHub sends stray 401s and 502s, so a request is tried again after each of these pauses.
RETRY_PAUSES = (0.5, 4.0)
_RENEW_SECONDS_EARLY = 600


class NoAnswer(Exception):
    """GitHub did not say yes or no. The text says why, to the person concerned."""


class AppBlocked(NoAnswer):
    """An organisation does not let this app ask about it."""


class Revoked(Exception):
    """The person's token no longer works."""


def token_url() -> str:
    return f"{settings.GITHUB_WEB_URL}/login/oauth/access_token"


def _cipher() -> Fernet:
    key = salted_hmac("stackviz.accounts.tokens", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def encrypt(grant: dict[str, Any]) -> str:
    """Encrypt GitHub's answer to a token request. Only a GitHub App's tokens expire."""
    lifetime = grant.get("expires_in")
    tokens = {
        "access": grant["access_token"],
        "refresh": grant.get("refresh_token"),
        "renew_at": lifetime and time.time() + int(lifetime) - _RENEW_SECONDS_EARLY,
    }
    return _cipher().encrypt(json.dumps(tokens).encode()).decode()


def _decrypt(person: Person) -> dict[str, Any]:
    try:
        return json.loads(_cipher().decrypt(person.sealed_tokens))
    except InvalidToken:  # the secret key has changed
        raise Revoked from None


def access_token(person: Person) -> str:
    return _decrypt(person)["access"]


def renew_token(person: Person) -> None:
    """Replace a token that is about to expire. The caller must save the person."""
    tokens = _decrypt(person)
    if not tokens["renew_at"] or time.time() < tokens["renew_at"]:
        return
    form = {
        "client_id": settings.OAUTH_CLIENT_ID,
        "client_secret": settings.OAUTH_CLIENT_SECRET,
        "grant_type": "refresh_token",
        "refresh_token": tokens["refresh"],
    }
    grant = _request("POST", token_url(), data=form) or {}
    if grant.get("error") == "bad_refresh_token":
        raise Revoked
    if "access_token" not in grant:
        raise NoAnswer(
            "GitHub did not renew your token. "
            "This server's administrator should check STACKVIZ_OAUTH_CLIENT_SECRET."
        )
    person.sealed_tokens = encrypt(grant)


def get(token: str, path: str) -> Any:
    """GitHub's answer, or None for what it hides from this token."""
    headers = {"Authorization": f"Bearer {token}"}
    return _request("GET", settings.GITHUB_API_URL + path, headers=headers)


@cache
def _client() -> httpx.Client:
    headers = {"Accept": "application/json", "User-Agent": "stackviz"}
    return httpx.Client(headers=headers, timeout=10, follow_redirects=True)


def _request(method: str, url: str, **options: Any) -> Any:
    try:
        response = _client().request(method, url, **options)
        for pause in RETRY_PAUSES:
            if response.status_code == 401 or response.is_server_error:
                time.sleep(pause)
                response = _client().request(method, url, **options)
        return _read(response)
    except (httpx.HTTPError, ValueError) as error:
        raise NoAnswer(f"GitHub could not be reached ({type(error).__name__}).") from None


def _read(response: httpx.Response) -> Any:
    if response.is_success:
        return response.json()
    status, text = response.status_code, response.text.lower()
    if status == 401:
        raise Revoked
    if status in (403, 429) and ("retry-after" in response.headers or "rate limit" in text):
        raise NoAnswer("Your GitHub account has reached its rate limit.")
    if status == 403 and "oauth app access restrictions" in text:
        raise AppBlocked(
            "The organisation restricts OAuth apps, and one of its owners must approve this one."
        )
    if status == 403 and "x-github-sso" in response.headers:
        raise AppBlocked(
            "The organisation needs single sign-on. Complete that on GitHub, then sign in again."
        )
    if status in (403, 404, 451):
        return None
    raise NoAnswer(f"GitHub answered {status}.")
