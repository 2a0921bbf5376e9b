"""Choosing what to follow: a repository, or the demo."""

import re

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from stackviz.accounts.access import Request, admin, reader
from stackviz.accounts.models import Person
from stackviz.errors import UserError
from stackviz.stacks.models import Repository
from stackviz.sync import requests
from stackviz.web.board.forms import FollowForm
from stackviz.web.board.pages import fetch_and_show


@reader
@require_safe
def welcome(request: Request) -> HttpResponse:
    return welcome_page(request)


def welcome_page(request: Request, refused: Repository | None = None) -> HttpResponse:
    """`refused` is a repository that was to be followed, and that GitHub does not know."""
    form = FollowForm({"repository": refused.name} if refused else None)
    if refused:
        form.add_error("repository", refused.sync_error)
    return render(request, "welcome/welcome.html", {"form": form})


@admin
@require_POST
def follow(request: Request) -> HttpResponse:
    form = FollowForm(request.POST)
    if form.is_valid():
        try:
            return _follow(request, form.cleaned_data["repository"])
        except UserError as error:
            form.add_error("repository", str(error))
    return render(request, "welcome/welcome.html", {"form": form}, status=400)


def _follow(request: Request, text: str) -> HttpResponse:
    repository = requests.follow(text)
    if not request.person.is_local:  # so that GitHub is soon asked whether they may read it
        Person.objects.filter(pk=request.person.pk).update(check_at=timezone.now())
    if pull := re.search(r"/pull/([1-9][0-9]{0,8})\b", text):
        return fetch_and_show(request, repository.name, int(pull[1]))
    return redirect(repository)


@admin
@require_POST
def unfollow(request: Request, **_: str) -> HttpResponse:
    requests.unfollow(request.repository)
    return redirect("status")


@admin
@require_POST
def load_demo(request: Request) -> HttpResponse:
    from stackviz.stacks import demo  # brings its stories and the store, which no page needs

    return redirect(demo.load())
