"""What the report pages share. Each renders its body once for each version of the data."""

import hashlib
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.cache import cache
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import mark_safe

from stackviz.accounts.access import Request
from stackviz.stacks import search
from stackviz.stacks.models import Repository, Stack
from stackviz.web.board.scope import Scope, address, whole_number


def render_report(
    request: Request,
    title: str,
    scope: Scope,
    template: str,
    context: Callable[[], dict[str, Any]],
    version: object = None,
) -> HttpResponse:
    """`version` is whatever the body shows that can change while the repository's stays."""
    repository = request.repository
    shared = {"repository": repository, "scope": scope}

    def body() -> str:
        return render_to_string(f"reports/{template}.html", shared | context())

    page = address(request), whole_number(request, "page")
    subject = repository.pk, page, scope.key, scope.label, scope.logins
    # Waits grow, and weeks turn, without a new version.
    version = version, repository.version, f"{timezone.now():%F %R}"
    html = "" if scope.error else cached_html(subject, version, body)
    return render(request, "reports/report.html", shared | {"title": title, "body": html})


def cached_html(subject: object, version: object, make: Callable[[], str]) -> str:
    """A new version replaces the old one, so a busy repository does not fill the cache."""
    key = f"report:{hashlib.blake2s(ascii(subject).encode()).hexdigest()}"
    cached_version, html = cache.get(key, (None, ""))
    if cached_version != version:
        html = make()
        cache.set(key, (version, html))
    return mark_safe(html)


def open_stacks(repository: Repository, scope: Scope) -> QuerySet[Stack]:
    query = search.Query()
    return search.stacks(
        [repository], query if scope.logins is None else query.narrowed("author", scope.logins)
    )


def pager(request: Request, next_offset: int | None) -> dict[str, Any]:
    return {
        "first_url": address(request) if whole_number(request, "page") else None,
        "next_url": address(request, page=next_offset) if next_offset else None,
    }


def own_pull_url(repository: Repository) -> str:
    """A PR's URL without its number."""
    return repository.url_for("pull", 0).removesuffix("0")


def public_pull_url(request: Request) -> str:
    """What leaves the app links to GitHub, which all its readers can reach. The demo cannot."""
    path = own_pull_url(request.repository)
    if request.repository.demo:
        return request.build_absolute_uri(path)
    return f"{settings.GITHUB_WEB_URL}{path}"
