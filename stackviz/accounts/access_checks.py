"""Asking GitHub whether a person belongs here, and which private repositories they may read."""

import logging
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.utils import timezone

from stackviz.accounts import github
from stackviz.accounts.github import AppBlocked, NoAnswer, Revoked
from stackviz.accounts.models import Person
from stackviz.accounts.viewer import UNRESTRICTED
from stackviz.stacks.models import Repository

CHECK_EVERY = timedelta(minutes=2)
RETRY_AFTER = timedelta(seconds=30)
TRUST_FOR = timedelta(minutes=10)  # so access also ends when no worker is checking
_REQUESTS_AT_ONCE = 10

_CHECKED_FIELDS = [
    "sealed_tokens", "login", "organisations", "readable", "unreadable", "access_problem",
    "verified_until", "check_at",
]  # fmt: skip

logger = logging.getLogger(__name__)


class NotAMember(Exception):
    """The person is in none of the organisations and lists that this server admits."""


def refresh(person: Person) -> None:
    """Bring a person's fields up to date, without saving them."""
    github.renew_token(person)
    token = github.access_token(person)
    profile = github.get(token, "/user") or {}
    if profile.get("id") != person.github_id:
        raise NoAnswer("GitHub did not show your profile.")
    person.login, person.access_problem = profile["login"], ""
    _check_membership(person, token)
    person.readable, person.unreadable = [], []
    _check_repositories(person, token, list(Repository.objects.exclude(UNRESTRICTED)))
    person.verified_until = timezone.now() + TRUST_FOR
    person.check_at = timezone.now() + CHECK_EVERY


def _check_membership(person: Person, token: str) -> None:
    person.organisations, blocked = [], []
    for organisation in sorted(settings.ALLOWED_ORGS):
        try:
            membership = github.get(token, f"/user/memberships/orgs/{organisation}") or {}
        except AppBlocked as error:
            blocked.append(f"GitHub will not say whether you belong to {organisation}. {error}")
            continue
        if membership.get("state") == "active":
            person.organisations.append(organisation)
    if not person.is_member:
        raise NoAnswer(blocked[0]) if blocked else NotAMember


def _check_repositories(person: Person, token: str, repositories: list[Repository]) -> None:
    with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as requests:
        answers = list(requests.map(partial(_may_read, token), repositories))
    for repository, answer in zip(repositories, answers, strict=True):
        if isinstance(answer, AppBlocked):
            person.access_problem = f"GitHub hides a private repository from stackviz. {answer}"
        if answer is True:
            person.readable.append(repository.pk)
        elif person.has_repo_scope:  # without it, GitHub hides what they can read too
            person.unreadable.append(repository.pk)


def _may_read(token: str, repository: Repository) -> bool | AppBlocked:
    try:
        found = github.get(token, f"/repos/{repository.name}")
    except AppBlocked as error:
        return error
    # By id, because another repository may have taken the name.
    return bool(found) and repository.github_id in (None, found.get("id"))


def recheck(person: Person) -> None:
    """While GitHub gives no answer, the last one stands until it is too old."""
    # Conditional on the tokens, so that a slow check cannot undo a newer sign-in.
    row = Person.objects.filter(pk=person.pk, sealed_tokens=person.sealed_tokens)
    ended: dict[str, object] = {
        "sealed_tokens": "",
        "readable": [],
        "verified_until": None,
        "check_at": None,
    }
    try:
        refresh(person)
    except Revoked:
        row.update(**ended, access_problem="GitHub no longer accepts your sign-in.")
    except NotAMember:
        row.update(**ended, access_problem="Your GitHub account no longer has access here.")
    except NoAnswer as error:
        logger.warning("Could not check the access of %s. %s", person.login, error)
        row.update(
            sealed_tokens=person.sealed_tokens,  # they may have been renewed
            access_problem=str(error),
            check_at=timezone.now() + RETRY_AFTER,
        )
    else:
        row.update(**{field: getattr(person, field) for field in _CHECKED_FIELDS})


def check_repository(person: Person, repository: Repository) -> None:
    """Ask now about one repository that was added, or turned private, since the last check."""
    try:
        _check_repositories(person, github.access_token(person), [repository])
    except (NoAnswer, Revoked):
        return  # the next full check deals with it
    # Not over a newer check.
    Person.objects.filter(pk=person.pk, verified_until=person.verified_until).update(
        readable=person.readable, unreadable=person.unreadable, access_problem=person.access_problem
    )
