"""One stack as a graph and as a timeline."""

from collections.abc import Callable

from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from stackviz.accounts.access import Request, reader
from stackviz.rules.answers import PullAnswer
from stackviz.stacks import queries
from stackviz.stacks.models import Stack
from stackviz.web.board.stack import find_stack, stack_context
from stackviz.web.live import versioned
from stackviz.web.reports import drawing, rendering, timeline
from stackviz.web.reports.page import cached_html, own_pull_url, public_pull_url


@reader
@require_safe
@versioned
def graph_page(request: Request, stack_id: int, **_: str) -> HttpResponse:
    stack = find_stack(request, stack_id)

    def draw() -> str:
        return drawing.inline(_dot(stack, own_pull_url(stack.repository)), stack.answer)

    return _render_view(request, stack, "graph", draw)


@reader
@require_safe
def graph_file(request: Request, stack_id: int, extension: str, **_: str) -> HttpResponse:
    stack = find_stack(request, stack_id)
    source = _dot(stack, public_pull_url(request))
    if extension == "svg":
        response = HttpResponse(rendering.dot_to_svg(source), content_type="image/svg+xml")
    else:
        response = HttpResponse(source, content_type="text/vnd.graphviz; charset=utf-8")
    name = f"stack-{stack.pk}.{extension}"
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


@reader
@require_safe
@versioned
def timeline_page(request: Request, stack_id: int, **_: str) -> HttpResponse:
    stack = find_stack(request, stack_id)

    def draw() -> str:
        lanes = timeline.timeline(stack.answer, _pulls(stack))
        return render_to_string("reports/lanes.html", {"timeline": lanes})

    return _render_view(request, stack, "timeline", draw)


def _render_view(
    request: Request, stack: Stack, view: str, draw: Callable[[], str]
) -> HttpResponse:
    html = cached_html((view, stack.pk, stack.repository.name), stack.version, draw)
    context = stack_context(request, stack) | {"body": html}
    return render(request, f"reports/{view}.html", context)


def _pulls(stack: Stack) -> dict[int, PullAnswer]:
    numbers = [member.number for member in stack.answer.pulls]
    return {
        row.number: row.answer
        for row in queries.answered_pulls(stack.repository).filter(number__in=numbers)
    }


def _dot(stack: Stack, pull_url: str) -> str:
    trunk = stack.repository.default_branch or "trunk"
    return drawing.dot(stack.answer, _pulls(stack).values(), trunk, pull_url)
