"""Access control for every request, denying by default."""

import ipaddress
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from stackviz.accounts import credentials, sign_in
from stackviz.accounts.access import Request
from stackviz.accounts.models import Person
from stackviz.accounts.viewer import Viewer
from stackviz.stacks import repositories

Handler = Callable[[Request], HttpResponse]

_LEVELS = {"public", "reader", "member", "admin"}


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def loopback_only(get_response: Handler) -> Handler:
    """Without GitHub sign-in, serve this machine alone, wherever the WSGI server listens."""

    def middleware(request: Request) -> HttpResponse:
        if settings.HOSTED or is_loopback(request.META.get("REMOTE_ADDR", "")):
            return get_response(request)
        refusal = "This stackviz serves only its own machine. Set up GitHub sign-in to share it.\n"
        return HttpResponse(refusal, status=403, content_type="text/plain")

    return middleware


class AccessMiddleware:
    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: Request) -> HttpResponse:
        request.viewer = Viewer(_person(request))
        response = self.get_response(request)
        if _is_api(request) and response.status_code == 404 and not request.resolver_match:
            response = _refuse(request, 404, "No such URL. See /api/v1/openapi.json.")
        response.setdefault("Cache-Control", "private, no-cache")
        return response

    def process_view(
        self, request: Request, view: Callable[..., Any], args: Any, kwargs: dict[str, Any]
    ) -> HttpResponse | None:
        level = getattr(view, "access", None)
        if level == "public":
            return None
        if refusal := _check_level(request, level):
            return refusal
        if request.viewer.user:
            request.person = request.viewer.user
        if "owner" in kwargs and "repo" in kwargs:
            return _check_repository(request, f"{kwargs['owner']}/{kwargs['repo']}")
        return None


def _is_api(request: Request) -> bool:
    return request.path_info.startswith("/api/v1/")


def _bearer(request: Request) -> str | None:
    scheme, _, secret = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return secret.strip() if _is_api(request) and scheme.lower() in ("bearer", "token") else None


def _person(request: Request) -> Person | None:
    if (secret := _bearer(request)) is not None:
        return credentials.token_holder(secret)
    return request.user if request.user.is_authenticated else None


def _check_level(request: Request, level: str | None) -> HttpResponse | None:
    if level not in _LEVELS:
        return _refuse(request, 403, "Nobody has access to this URL.")
    if not request.viewer.signed_in:
        only_reads = level == "reader" and request.method in ("GET", "HEAD")
        if settings.HOSTED or not only_reads or _bearer(request) is not None:
            return _ask_to_sign_in(request)
    if level == "admin" and not request.viewer.is_admin:
        return _refuse(request, 403, "Only an administrator can do this.")
    return None


def _check_repository(request: Request, name: str) -> HttpResponse | None:
    """A repository that is hidden from the viewer answers like one that does not exist."""
    # Every page lists the viewer's repositories anyway, so the usual case costs no second query.
    listed = (each for each in request.viewer.repositories() if each.key == name.lower())
    repository = next(listed, None) or (repositories.find(name) if name.isprintable() else None)
    person = request.viewer.user
    if repository and person and person.has_repo_scope and person.access_is_unknown(repository):
        from stackviz.accounts import access_checks  # slow to load, and only for a hosted server

        access_checks.check_repository(person, repository)
        request.viewer = Viewer(person)
    if repository and request.viewer.can_read(repository):
        request.repository = repository
        return None
    if _is_api(request):
        return _refuse(request, 404, "No such repository, or you may not read it.")
    if person and person.is_admin and sign_in.needs_repo_scope(person):
        return _ask_to_sign_in(request, again="")
    if person and not sign_in.access_problem(person):
        raise Http404
    return sign_in.page(request, request.get_full_path(), status=404)


def _ask_to_sign_in(request: Request, **query: str) -> HttpResponse:
    if _is_api(request):
        response = _refuse(request, 401, _api_refusal(request))
        response["WWW-Authenticate"] = "Bearer"
        return response
    reads = request.method in ("GET", "HEAD")
    destination = request.get_full_path() if reads else request.htmx.current_url_abs_path
    page = reverse("sign-in", query={"next": destination or reverse("board"), **query})
    if request.htmx:
        return HttpResponse(status=401, headers={"HX-Redirect": page})
    return redirect(page) if reads else sign_in.page(request, reverse("board"), status=403)


def _api_refusal(request: Request) -> str:
    if (person := _person(request)) and settings.HOSTED and not person.is_local:
        return f"GitHub has not confirmed your access. {person.access_problem}".strip()
    return f"Send a valid personal token, made at {reverse('tokens')}."


def _refuse(request: Request, status: int, reason: str) -> HttpResponse:
    if _is_api(request):
        return JsonResponse({"detail": reason}, status=status)
    return render(request, "accounts/refused.html", {"reason": reason}, status=status)
