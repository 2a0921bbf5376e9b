"""The board: a repository's stacks, or those of all repositories."""

from typing import Any
from urllib.parse import urlencode

from django.core.cache import cache
from django.core.cache.utils import make_template_fragment_key
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.safestring import SafeString
from django.views.decorators.http import require_http_methods, require_safe

from stackviz.accounts.access import Request, reader
from stackviz.errors import UserError
from stackviz.stacks import search
from stackviz.stacks.models import Repository
from stackviz.sync import focus
from stackviz.web.board import jump, listing, rows, suggest
from stackviz.web.board.pages import fetch_and_show, pull_url
from stackviz.web.board.scope import (
    Scope,
    address,
    login_of,
    repositories_of,
    scope_of,
    whole_number,
    with_scope,
)
from stackviz.web.board.stack import lookup, notes_in, stack_context
from stackviz.web.board.welcome import welcome_page
from stackviz.web.live import versioned

_MOST_IN_FOCUS = 15
SORT_LABELS = {
    "updated": "Recently active",
    "oldest": "Least recently active",
    "waiting": "Longest wait",
    "size": "Most open PRs",
}


@reader
@require_http_methods(["GET", "HEAD", "POST"])
@versioned
def board(request: Request, **place: str) -> HttpResponse:
    """The filter bar posts when signed in, since a pasted number can start a fetch."""
    repositories = repositories_of(request)
    if not repositories or repositories[0].refused:
        return welcome_page(request, *repositories)
    text = _filter_text(request)
    context: dict[str, Any] = {"text": text, "repositories": repositories}
    try:
        targets = jump.targets(text, repositories)
    except UserError as error:
        targets, context["error"] = [], error
    if len(targets) == 1:
        return _jump(request, *targets[0])
    if request.method == "POST":
        return redirect(address(request, q=text, author=None, sort=None))
    scope = scope_of(request, request.GET.get("scope") or _default_scope(request, text))
    context |= {
        "scope": scope,
        "targets": [(f"{name}#{number}", pull_url(name, number)) for name, number in targets],
        "suggestions_url": reverse("suggestions", kwargs=place),
        "clear_url": _refiltered(request, scope, ""),
    }
    if not targets and "error" not in context:
        try:
            context |= _results(request, repositories, scope, text)
        except UserError as error:
            context["error"] = error
    context["action"] = address(request, q=None, author=None, sort=None, scope=context["scope"].key)
    return render(request, "board/board.html", context)


@reader
@require_safe
def suggestions(request: Request, **_: str) -> HttpResponse:
    text = request.GET.get("q", "")
    found = suggest.suggestions(text, repositories_of(request), scope_of(request))
    return render(request, "board/suggestions.html", {"suggestions": found})


def _filter_text(request: Request) -> str:
    given = request.POST if request.method == "POST" else request.GET
    extra = [f"{key}:{given[key]}" for key in ("author", "sort") if given.get(key)]
    return " ".join([given.get("q", ""), *extra]).strip()


def _jump(request: Request, name: str, number: int) -> HttpResponse:
    if request.method == "POST":
        return fetch_and_show(request, name, number)
    return redirect(pull_url(name, number))


def _default_scope(request: Request, text: str) -> str:
    if text:
        return "all"
    mine = search.Query().narrowed("author", [login_of(request)])
    repositories = repositories_of(request)
    exists = search.stacks(repositories, mine).exists
    return "mine" if cache.get_or_set(_key(repositories, mine), exists) else "all"


def _key(repositories: list[Repository], subject: object) -> str:
    """A cache key that holds only for these very repositories, until one of them changes."""
    versions = [(repository.pk, repository.version) for repository in repositories]
    return make_template_fragment_key("board", [versions, subject])


def _results(
    request: Request, repositories: list[Repository], scope: Scope, text: str
) -> dict[str, Any]:
    query = scope.parse(text)
    if scope.user and query.names_people:
        scope = scope_of(request, "all")
    selection = listing.Selection(
        query,
        authors=None if scope.logins is None else tuple(scope.logins),
        me="" if query.clauses or query.finished else scope.user or scope.me,
        group=request.GET.get("group", ""),
        page=whole_number(request, "page") or 1,
    )
    show_wait = query.sort == "waiting"

    def listed() -> tuple[list[listing.Group], dict[int, SafeString], bool]:
        found = listing.groups(repositories, selection)
        outside = [] if found else listing.groups_outside(repositories, selection)
        found = found or outside
        ids = [pk for group in found for pk in group.stack_ids]
        return found, rows.draw(repositories, ids, me=scope.me, show_wait=show_wait), bool(outside)

    key = _key(repositories, (selection, scope.me))
    groups, lines, outside = cache.get_or_set(key, listed) or ([], {}, False)
    if selection.authors and not outside and any(each.followed for each in repositories):
        focus.mark(list(lines)[:_MOST_IN_FOCUS])  # the viewer's own stacks, or their team's
    page = whole_number(request, "page")
    closed_url = address(request, scope=scope.key, group=selection.group, page=page)
    context = _opened(request, scope, closed_url, lines)
    if groups and scope.me and not text and "scope" not in request.GET:
        # The default tab depends on the data, and must not change under an open page.
        context["page_url"] = with_scope(request, scope.key)
    opened = context["stack"].pk if "stack" in context else None
    return context | {
        "scope": scope,
        "closed_url": closed_url,
        "opened_id": opened,
        "shows_wait": show_wait,
        "groups": _sections(request, selection, groups, lines, opened),
        "outside": outside,
        "pager": _pager(request, selection, groups),
        "sort": SORT_LABELS[query.sort],
        "sorts": _sorts(request, scope, text),
        "everyone_url": scope.tabs[-1].url,
        "markdown_url": _markdown_url(repositories, "all" if outside else scope.key, text),
        "first_sync": any(each.followed and not each.synced_at for each in repositories),
        "sync_failing": any(each.sync_error for each in repositories),
        "overview_url": address(request) if selection.group or selection.page > 1 else None,
        "finished_url": not query.finished and _refiltered(request, scope, f"{text} is:all"),
    }


def _opened(
    request: Request, scope: Scope, closed_url: str, lines: dict[int, SafeString]
) -> dict[str, Any]:
    """The stack that is open. It stays in view even if it no longer matches."""
    stack_id = whole_number(request, "stack")
    stack = lookup(request, stack_id) if stack_id else None
    if not stack:
        return {}
    context = stack_context(request, stack, url=f"{closed_url}&stack={stack.pk}")
    if stack.pk not in lines:
        stray = rows.draw(repositories_of(request), [stack.pk], me=scope.me, show_wait=False)
        context["stray"] = [(stack.pk, line, None) for line in stray.values()]
    return context


def _sections(
    request: Request,
    selection: listing.Selection,
    groups: list[listing.Group],
    lines: dict[int, SafeString],
    opened: int | None,
) -> list[dict[str, Any]]:
    me = login_of(request)
    notes = {
        key: found for each in repositories_of(request) for key, found in notes_in(each).items()
    }
    sections = []
    for group in groups:
        items = [(pk, lines[pk], notes.get(pk)) for pk in group.stack_ids if pk in lines]
        holds_opened = any(item[0] == opened for item in items)
        crowded = len(groups) > 1
        more = crowded and group.count > len(items)
        sections.append(
            {
                "group": group,
                "label": group.label(None if selection.me == me else selection.me),
                "items": items,
                "open": group.key != "draft"
                or not crowded
                or holds_opened
                or bool(selection.query.clauses),
                "more_url": address(request, group=group.key) if more else None,
            }
        )
    return sections


def _pager(
    request: Request, selection: listing.Selection, groups: list[listing.Group]
) -> dict[str, Any] | None:
    size, page = listing.page_size([group.count for group in groups]), selection.page
    pages = -(-max((group.count for group in groups), default=0) // size)
    if not groups or (page == 1 and (pages == 1 or len(groups) > 1)):
        return None
    return {
        "page": page,
        "pages": pages,
        "previous": page > 1 and address(request, group=selection.group, page=min(page - 1, pages)),
        "next": page < pages and address(request, group=selection.group, page=page + 1),
    }


def _sorts(request: Request, scope: Scope, text: str) -> list[tuple[str, str]]:
    rest = " ".join(
        each[0] for each in search.tokens(text) if (each["key"] or "").lower() != "sort"
    )
    return [
        (label, _refiltered(request, scope, rest if key == "updated" else f"{rest} sort:{key}"))
        for key, label in SORT_LABELS.items()
    ]


def _markdown_url(repositories: list[Repository], scope: str, text: str) -> str | None:
    if len(repositories) > 1:
        return None
    return f"{repositories[0].url_for('team-markdown')}?{urlencode({'scope': scope, 'q': text})}"


def _refiltered(request: Request, scope: Scope, text: str) -> str:
    key = "all" if scope.error else scope.key
    return address(request, q=text.strip(), scope=key, author=None, sort=None)
