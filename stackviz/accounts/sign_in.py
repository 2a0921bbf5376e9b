"""The sign-in page, which always says why someone who had signed in sees it."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from stackviz.accounts.models import Person
from stackviz.accounts.viewer import UNRESTRICTED
from stackviz.stacks.models import Repository


def page(
    request: HttpRequest, destination: str, refusal: str = "", status: int = 200
) -> HttpResponse:
    context = {
        "hosted": settings.HOSTED,
        "next": destination,
        "refusal": refusal,  # of the attempt to sign in that this request made
        "problem": access_problem(request.user),
        "not_found": status == 404,
    }
    return render(request, "accounts/sign_in.html", context, status=status)


def needs_repo_scope(person: Person) -> bool:
    """Whether they signed in before this server had any private repository."""
    if person.is_local or person.has_repo_scope:
        return False
    return Repository.objects.exclude(UNRESTRICTED).exclude(pk__in=person.readable).exists()


def access_problem(person: object) -> str:
    """What keeps a person out of some or all of this server, if it can be put right."""
    if not settings.HOSTED or not isinstance(person, Person) or person.is_local:
        return ""
    if not person.is_member:
        return person.access_problem or "Your GitHub account no longer has access here."
    if not person.is_verified:
        why = person.access_problem or "This server's background worker may have stopped."
        return (
            f"Your access could not be confirmed for ten minutes. {why} "
            "This page goes on by itself once a check succeeds, and signing in checks at once."
        )
    if needs_repo_scope(person):
        return (
            "This server has gained a private repository since you signed in. "
            "Sign in again, so that GitHub can say whether you may read it."
        )
    return person.access_problem
