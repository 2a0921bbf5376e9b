"""The pages of a stack and of a PR, and GitHub's other URLs for them."""

from urllib.parse import urlencode

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.common import no_append_slash
from django.views.decorators.http import require_POST, require_safe

from stackviz.accounts.access import Request, member, reader
from stackviz.accounts.redirects import back
from stackviz.stacks import renaming, repositories
from stackviz.stacks.models import PullRequest
from stackviz.sync import requests
from stackviz.web.board.forms import RenameForm
from stackviz.web.board.stack import find_stack, stack_context
from stackviz.web.live import unversion, versioned


@reader
@require_safe
@versioned
def stack(request: Request, stack_id: int, **_: str) -> HttpResponse:
    found = find_stack(request, stack_id)
    if found.pk != stack_id:
        return redirect(found)
    context = stack_context(request, found, url=found.get_absolute_url())
    return render(request, "stack/stack.html", context)


@reader
@require_safe
@versioned
def pull(request: Request, number: int, **_: str) -> HttpResponse:
    pulls = PullRequest.objects.filter(repository=request.repository, number=_checked(number))
    row = pulls.select_related("stack").defer("facts_json", "observations_json").first()
    if not row or not row.stack:
        return _not_stored(request, number, row)
    row.repository = row.stack.repository = request.repository
    context = stack_context(request, row.stack, row, row.stack.get_absolute_url())
    return render(request, "stack/stack.html", context)


def _checked(number: int) -> int:
    if not 0 < number <= requests.MAX_NUMBER:
        raise Http404
    return number


def _not_stored(request: Request, number: int, row: PullRequest | None) -> HttpResponse:
    repository = request.repository
    if repository.refused:
        return redirect(repository)
    unversion(request)  # no stack changes when GitHub says that the number is no PR
    missing = bool(row and row.snapshot and row.snapshot.missing)
    fetching = "fetching" in request.GET and repository.followed and not missing
    context: dict[str, object] = {"number": number, "missing": missing, "fetching": fetching}
    if not (missing or repository.demo):
        context["github_url"] = f"{settings.GITHUB_WEB_URL}/{repository.name}/pull/{number}"
    return render(request, "pull/not_stored.html", context, status=202 if fetching else 404)


def pull_url(name: str, number: int) -> str:
    """Also in a repository that is not stored."""
    return reverse("pull", args=[*name.split("/"), number])


def fetch_and_show(request: Request, name: str, number: int) -> HttpResponse:
    """Go to a PR, first asking the sync for it if it has not brought it yet."""
    repository, url = repositories.find(name), pull_url(name, number)
    if not (repository and repository.followed and request.viewer.can_read(repository)):
        return redirect(url)
    if repository.pulls.filter(number=number).exclude(state="unknown").exists():
        return redirect(url)
    requests.request_pulls(repository, [number])
    return redirect(f"{url}?fetching")


@member
@require_POST
def fetch(request: Request, number: int, **_: str) -> HttpResponse:
    return fetch_and_show(request, request.repository.name, _checked(number))


@member
@require_POST
def refresh(request: Request, stack_id: int, **_: str) -> HttpResponse:
    found = find_stack(request, stack_id)
    if request.repository.followed:
        requests.request_pulls(request.repository, [each.number for each in found.answer.pulls])
        messages.info(request, "Asking GitHub about this stack. Any change will show by itself.")
    return back(request, found.get_absolute_url())


@member
@require_POST
def rename(request: Request, stack_id: int, **_: str) -> HttpResponse:
    found, form = find_stack(request, stack_id), RenameForm(request.POST)
    if form.is_valid():
        renaming.rename(found, form.cleaned_data["name"])
    else:
        messages.error(request, f"The stack was not renamed. {form.errors['name'][0]}")
    return back(request, found.get_absolute_url())


@reader
@require_safe
def pull_tab(request: Request, number: int, **_: str) -> HttpResponse:
    return redirect(request.repository.url_for("pull", number))


@reader
@require_safe
def pull_list(request: Request, login: str = "", **_: str) -> HttpResponse:
    text = f"author:{login}" if login else request.GET.get("q")
    query = f"?{urlencode({'q': text})}" if text else ""
    return redirect(request.repository.get_absolute_url() + query)


@reader
@no_append_slash
@require_safe
def without_slash(request: Request, **_: str) -> HttpResponse:
    path, mark, query = request.get_full_path().partition("?")
    return redirect(path.rstrip("/") + mark + query)
