from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme


def back(request: HttpRequest, otherwise: str) -> HttpResponse:
    """Return to the page of ours that sent this form."""
    origin = request.headers.get("Referer", "")
    ours = "://" in origin and url_has_allowed_host_and_scheme(origin, request.get_host())
    return redirect(origin if ours else otherwise)
