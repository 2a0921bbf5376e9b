"""The status page's card on how each repository lands."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from stackviz.accounts import access
from stackviz.stacks.landing_settings import METHODS, describe, override
from stackviz.stacks.models import Repository


def card(repositories: list[Repository]) -> dict[str, Any]:
    rows = [(each, describe(each)) for each in repositories if not each.demo]
    return {"rows": rows, "methods": METHODS}


@access.admin
@require_POST
def set_method(request: access.Request, **_: str) -> HttpResponse:
    repository, methods = request.repository, {"auto": None} | {name: name for name in METHODS}
    if (chosen := request.POST.get("method", "")) not in methods:
        return HttpResponseBadRequest(f"The method must be one of: {', '.join(methods)}.")
    override(repository, methods[chosen])
    messages.success(request, f"{repository.name} lands by {describe(repository).method}.")
    return redirect("status")
