"""The pages of a stack and of a PR, and GitHub's other addresses for them."""

from urllib.parse import urlencode

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.common import no_append_slash
from django.views.decorators.http import require_POST, require_safe

from stackviz.accounts.access import Request, member, reader
from stackviz.accounts.redirects import back
from stackviz.stacks import repositories
from stackviz.stacks.models import PullRequest
from stackviz.sync import requests
from stackviz.web.board.stack import find_stack, stack_context
from stackviz.web.live import versioned

_SHOWN = ("answer_json", "stack__answer_json", "stack__version")


@reader
@require_safe
@versioned
def stack(request: Request, stack_id: int, **_: str) -> HttpResponse:
    found = find_stack(request, stack_id)
    if found.pk != stack_id:
        return redirect(f"/{request.repository.name}/stack/{found.pk}")
    return render(request, "stack/stack.html", stack_context(request, found))


@reader
@require_safe
@versioned
def pull(request: Request, number: int, **_: str) -> HttpResponse:
    repository = request.repository
    pulls = PullRequest.objects.filter(repository=repository, number=number)
    row = next(iter(pulls.select_related("stack").only(*_SHOWN)), None)
    if not row or not row.stack:
        return _not_stored(request, number)
    row.stack.repository = repository
    context = stack_context(request, row.stack, number)
    context["pane"].pull = row.answer
    return render(request, "stack/stack.html", context)


def _not_stored(request: Request, number: int) -> HttpResponse:
    if not 0 < number <= requests.MAX_NUMBER:
        raise Http404
    request.page_version = ""  # type: ignore[attr-defined]  # learning that it is no PR moves none
    row = PullRequest.objects.filter(repository=request.repository, number=number).first()
    missing = bool(row and row.snapshot and row.snapshot.missing)
    fetching = "fetching" in request.GET and request.repository.followed and not missing
    context: dict[str, object] = {"number": number, "missing": missing, "fetching": fetching}
    if request.repository.refused:
        return redirect(f"/{request.repository.name}/")
    if not (missing or request.repository.demo):
        context["github_url"] = f"{settings.GITHUB_WEB_URL}/{request.repository.name}/pull/{number}"
    return render(request, "pull/not_stored.html", context, status=202 if fetching else 404)


def fetch_and_show(request: Request, name: str, number: int) -> HttpResponse:
    """Go to a PR, first asking the sync for it if it has not brought it yet."""
    repository, url = repositories.find(name), f"/{name}/pull/{number}"
    if not (repository and repository.followed and request.viewer.can_read(repository)):
        return redirect(url)
    if repository.pulls.filter(number=number).exclude(state="unknown").exists():
        return redirect(url)
    requests.request_pulls(repository, [number])
    return redirect(f"{url}?fetching")


@member
@require_POST
def fetch(request: Request, number: int, **_: str) -> HttpResponse:
    if not 0 < number <= requests.MAX_NUMBER:
        raise Http404
    return fetch_and_show(request, request.repository.name, number)


@member
@require_POST
def refresh(request: Request, stack_id: int, **_: str) -> HttpResponse:
    found = find_stack(request, stack_id)
    if request.repository.followed:
        requests.request_pulls(request.repository, [each.number for each in found.answer.pulls])
        messages.info(request, "Asking GitHub about this stack. Any change will show by itself.")
    return back(request, f"/{request.repository.name}/stack/{found.pk}")


@reader
@require_safe
def pull_tab(request: Request, number: int, **_: str) -> HttpResponse:
    return redirect(f"/{request.repository.name}/pull/{number}")


@reader
@require_safe
def pull_list(request: Request, login: str = "", **_: str) -> HttpResponse:
    text = f"author:{login}" if login else request.GET.get("q")
    return redirect(f"/{request.repository.name}/{'?' + urlencode({'q': text}) if text else ''}")


@reader
@no_append_slash
@require_safe
def without_slash(request: Request, **_: str) -> HttpResponse:
    path, mark, query = request.get_full_path().partition("?")
    return redirect(path.rstrip("/") + mark + query)
