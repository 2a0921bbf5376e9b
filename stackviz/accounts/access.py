"""Marks that say who may use a view. The middleware refuses a view that has none."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails

from stackviz.accounts.models import Person
from stackviz.accounts.viewer import Viewer
from stackviz.stacks.models import Repository

View = TypeVar("View", bound=Callable[..., Any])


class Request(HttpRequest):
    """A request as the middleware hands it to a view, for annotations."""

    htmx: HtmxDetails
    viewer: Viewer
    repository: Repository  # when the address has an owner and a repo
    person: Person  # in member and admin views


def _mark(view: View, level: str) -> View:
    view.access = level  # type: ignore[attr-defined]
    return view


def public(view: View) -> View:
    """Anyone who can reach the server. The view must show no stored data unasked."""
    return _mark(view, "public")


def reader(view: View) -> View:
    """Members, and local visitors as long as they only read."""
    return _mark(view, "reader")


def member(view: View) -> View:
    return _mark(view, "member")


def admin(view: View) -> View:
    return _mark(view, "admin")
