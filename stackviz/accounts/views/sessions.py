"""Signing in and out."""

from django.conf import settings
from django.contrib import auth, messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST, require_safe

from stackviz.accounts import access, credentials, sign_in
from stackviz.accounts.access import Request
from stackviz.accounts.models import Person, new_session_salt


def _own_path(wanted: str) -> str:
    safe = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    return wanted if safe and len(wanted) < 1000 else reverse("board")


@access.public
@require_safe
@never_cache
def sign_in_page(request: Request) -> HttpResponse:
    secret = request.GET.get("token") if request.method == "GET" and not settings.HOSTED else None
    destination = _own_path(request.GET.get("next", ""))
    if secret and credentials.spend_link(secret):
        auth.login(request, Person.local())
    elif secret and not request.viewer.signed_in:
        return sign_in.page(request, destination, "That link has been used, or has expired.", 403)
    elif not request.viewer.signed_in or "again" in request.GET:
        return sign_in.page(request, destination)
    return redirect(destination)


@access.public
@require_POST
def github_start(request: Request) -> HttpResponse:
    if not settings.HOSTED:
        raise Http404
    from stackviz.accounts import oauth  # allauth is installed only when hosted

    return oauth.start(request, _own_path(request.POST.get("next", "")))


@access.public
@require_GET
@never_cache
def github_callback(request: Request) -> HttpResponse:
    if not settings.HOSTED:
        raise Http404
    from stackviz.accounts import oauth

    return oauth.finish(request)


@access.member
@require_POST
def sign_out(request: Request) -> HttpResponse:
    request.person.password = new_session_salt()
    request.person.save(update_fields=["password"])
    auth.logout(request)
    messages.success(request, "Signed out, in every browser.")
    return redirect("sign-in")
