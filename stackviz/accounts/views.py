"""Signing in and out, and personal tokens."""

from django.conf import settings
from django.contrib import auth, messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from stackviz.accounts import access, credentials
from stackviz.accounts.access import Request
from stackviz.accounts.models import Person, new_session_salt


@access.public
@require_GET
@never_cache
def sign_in(request: Request) -> HttpResponse:
    secret = "" if settings.HOSTED else request.GET.get("token", "")
    wanted = request.GET.get("next", "")
    destination = (
        wanted if wanted[:1] == "/" and url_has_allowed_host_and_scheme(wanted, None) else "/"
    )
    if secret and credentials.spend_link(secret):
        auth.login(request, Person.local())
    elif not request.viewer.signed_in:
        context = {"hosted": settings.HOSTED, "next": destination, "spent": bool(secret)}
        return render(request, "accounts/sign_in.html", context, status=403 if secret else 200)
    return redirect(destination)


@access.member
@require_POST
def sign_out(request: Request) -> HttpResponse:
    request.person.password = new_session_salt()
    request.person.save(update_fields=["password"])
    auth.logout(request)
    messages.success(request, "Signed out, in every browser.")
    return redirect("sign-in")
