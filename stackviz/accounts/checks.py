"""Asking GitHub, with a person's own token, whether they belong here and what they may read."""

import base64
import json
import logging
import time
from datetime import timedelta
from typing import Any

import httpx
from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils import timezone
from django.utils.crypto import salted_hmac

from stackviz.accounts.models import Person
from stackviz.accounts.viewer import UNRESTRICTED
from stackviz.stacks.models import Repository

CHECK_EVERY = timedelta(minutes=2)
TRUST_FOR = timedelta(minutes=10)  # so access also ends when no worker is checking
_RENEW_SECONDS_EARLY = 600

logger = logging.getLogger(__name__)


class NoAnswer(Exception):
    """GitHub did not say yes or no."""


class Revoked(Exception):
    """The person's token no longer works."""


def token_url() -> str:
    return f"{settings.GITHUB_WEB_URL}/login/oauth/access_token"


def _cipher() -> Fernet:
    key = salted_hmac("stackviz.accounts.tokens", "", algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def seal(grant: dict[str, Any]) -> str:
    """Encrypt GitHub's answer to a token request. Only a GitHub App's tokens expire."""
    lifetime = grant.get("expires_in")
    tokens = {
        "access": grant["access_token"],
        "refresh": grant.get("refresh_token"),
        "renew_at": lifetime and time.time() + int(lifetime) - _RENEW_SECONDS_EARLY,
    }
    return _cipher().encrypt(json.dumps(tokens).encode()).decode()


def connect() -> httpx.Client:
    headers = {"Accept": "application/json", "User-Agent": "stackviz"}
    return httpx.Client(headers=headers, timeout=10, follow_redirects=True)


def _request(http: httpx.Client, method: str, url: str, **options: Any) -> Any:
    """GitHub's answer, or None for what it hides from this token."""
    try:
        response = http.request(method, url, **options)
        if response.status_code == 401:
            raise Revoked
        limited = "retry-after" in response.headers or "rate limit" in response.text.lower()
        if response.status_code in (403, 404, 451) and not limited:
            return None
        return response.raise_for_status().json()
    except (httpx.HTTPError, ValueError) as error:
        raise NoAnswer(type(error).__name__) from None


def get(http: httpx.Client, token: str, path: str) -> Any:
    headers = {"Authorization": f"Bearer {token}"}
    return _request(http, "GET", settings.GITHUB_API_URL + path, headers=headers)


def _token(http: httpx.Client, person: Person) -> str:
    try:
        tokens = json.loads(_cipher().decrypt(person.sealed_tokens))
    except InvalidToken:  # the secret key has changed
        raise Revoked from None
    if not tokens["renew_at"] or time.time() < tokens["renew_at"]:
        return tokens["access"]
    form = {
        "client_id": settings.OAUTH_CLIENT_ID,
        "client_secret": settings.OAUTH_CLIENT_SECRET,
        "grant_type": "refresh_token",
        "refresh_token": tokens["refresh"],
    }
    grant = _request(http, "POST", token_url(), data=form) or {}
    if "access_token" not in grant:
        raise Revoked
    person.sealed_tokens = seal(grant)
    return grant["access_token"]


def ask(http: httpx.Client, person: Person) -> None:
    """Bring a person's fields up to date, without saving them."""
    token = _token(http, person)
    profile = get(http, token, "/user") or {}
    if profile.get("id") != person.github_id:
        raise NoAnswer("no profile")
    person.login = profile["login"]
    person.organisation = next(
        (org for org in sorted(settings.ALLOWED_ORGS) if _is_in(http, token, org)), ""
    )
    if not person.is_member:
        raise Revoked
    restricted = Repository.objects.exclude(UNRESTRICTED)
    person.readable = [each.pk for each in restricted if _may_read(http, token, each)]
    person.verified_until = timezone.now() + TRUST_FOR
    person.check_at = timezone.now() + CHECK_EVERY


def _is_in(http: httpx.Client, token: str, org: str) -> bool:
    return (get(http, token, f"/user/memberships/orgs/{org}") or {}).get("state") == "active"


def _may_read(http: httpx.Client, token: str, repository: Repository) -> bool:
    found = get(http, token, f"/repos/{repository.name}")
    # By id, because another repository may have taken the name.
    return bool(found) and repository.github_id in (None, found.get("id"))


def recheck(http: httpx.Client, person: Person) -> None:
    # Conditional on the tokens, so that a slow check cannot undo a newer sign-in.
    row = Person.objects.filter(pk=person.pk, sealed_tokens=person.sealed_tokens)
    try:
        ask(http, person)
    except Revoked:
        row.update(sealed_tokens="", readable=[], verified_until=None, check_at=None)
    except NoAnswer as error:
        logger.warning("Access is denied to %s until GitHub answers (%s)", person.login, error)
        row.update(sealed_tokens=person.sealed_tokens, verified_until=None, check_at=timezone.now())
    else:
        fields = (
            "sealed_tokens",
            "login",
            "organisation",
            "readable",
            "verified_until",
            "check_at",
        )
        row.update(**{field: getattr(person, field) for field in fields})


def recheck_due() -> None:
    due = list(Person.objects.filter(check_at__lte=timezone.now()).order_by("check_at"))
    if not due:
        return
    with connect() as http:
        for person in due:
            unclaimed = Person.objects.filter(pk=person.pk, check_at=person.check_at)
            if unclaimed.update(check_at=timezone.now() + CHECK_EVERY):
                recheck(http, person)
