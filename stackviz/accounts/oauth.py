"""GitHub sign-in. allauth runs the OAuth exchange; who gets in is decided here."""

from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.github.provider import GitHubProvider
from allauth.socialaccount.providers.oauth2.views import OAuth2Adapter, OAuth2CallbackView
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from stackviz.accounts import access_checks, github, sign_in
from stackviz.accounts.models import Person
from stackviz.accounts.viewer import UNRESTRICTED
from stackviz.stacks.models import Repository

_DESTINATION = "after_sign_in"
_REPO_SCOPE = "asked_for_repo_scope"
_UNFINISHED = "Signing in with GitHub did not finish."


def _refusal(request: HttpRequest, problem: str) -> ImmediateHttpResponse:
    destination = request.session.get(_DESTINATION, "")
    return ImmediateHttpResponse(sign_in.page(request, destination, problem, status=403))


class Errors(DefaultSocialAccountAdapter):
    def on_authentication_error(self, request: HttpRequest, *args: Any, **kwargs: Any) -> NoReturn:
        raise _refusal(request, f"{_UNFINISHED} Try again.")


class GitHubAdapter(OAuth2Adapter):
    provider_id = "github"

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        self.authorize_url = f"{settings.GITHUB_WEB_URL}/login/oauth/authorize"
        self.access_token_url = github.token_url()

    def get_provider(self) -> GitHubProvider:
        app = SocialApp(
            provider="github",
            client_id=settings.OAUTH_CLIENT_ID,
            secret=settings.OAUTH_CLIENT_SECRET,
            settings={"oauth_pkce_enabled": True},
        )
        provider = GitHubProvider(self.request, app)
        provider.oauth2_adapter_class = GitHubAdapter
        return provider

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return settings.SITE_URL + reverse("github-callback")

    def complete_login(self, request: HttpRequest, *args: Any, **kwargs: Any) -> NoReturn:
        try:
            person = _admit(kwargs["response"], request.session.get(_REPO_SCOPE, False))
        except github.NoAnswer as error:
            raise _refusal(request, f"{_UNFINISHED} {error}") from None
        except github.Revoked:
            raise _refusal(request, f"{_UNFINISHED} GitHub rejected its own token.") from None
        except access_checks.NotAMember:
            problem = "That GitHub account has no access here. Ask this server's administrator."
            raise _refusal(request, problem) from None
        destination = request.session.pop(_DESTINATION, reverse("board"))
        auth.login(request, person)
        raise ImmediateHttpResponse(redirect(destination))


def start(request: HttpRequest, destination: str) -> HttpResponse:
    request.session[_DESTINATION] = destination
    # GitHub has no narrower scope that shows private repositories, so ask only when there are any.
    private = request.session[_REPO_SCOPE] = Repository.objects.exclude(UNRESTRICTED).exists()
    scope = ["read:org", "user:email", *(["repo"] if private else [])]
    return GitHubAdapter(request).get_provider().redirect(request, "login", scope=scope)


finish = OAuth2CallbackView.adapter_view(GitHubAdapter)


def _admit(grant: dict[str, Any], has_repo_scope: bool) -> Person:
    token = grant["access_token"]
    profile = github.get(token, "/user")
    if not profile:
        raise github.NoAnswer("GitHub did not show your profile.")
    known = Person.objects.filter(github_id=profile["id"]).first()
    person = known or Person(github_id=profile["id"])
    person.sealed_tokens, person.has_repo_scope = github.encrypt(grant), has_repo_scope
    login = profile["login"].lower()
    if not any(login in taken for taken in Person.objects.values_list("claimed_logins", flat=True)):
        person.claimed_logins.append(login)
    access_checks.refresh(person)
    verified = [each for each in github.get(token, "/user/emails") or [] if each["verified"]]
    verified.sort(key=lambda each: not each["primary"])
    person.email = verified[0]["email"] if verified else ""
    person.save()
    return person
