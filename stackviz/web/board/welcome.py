"""Choosing what to follow: a repository, or the demo."""

import re

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from stackviz.accounts.access import Request, admin, reader
from stackviz.accounts.models import Person
from stackviz.errors import UserError
from stackviz.sync import requests
from stackviz.web.board.pages import fetch_and_show


@reader
@require_safe
def welcome(request: Request) -> HttpResponse:
    return render(request, "welcome/welcome.html")


@admin
@require_POST
def follow(request: Request) -> HttpResponse:
    text = request.POST.get("repository", "")
    try:
        repository = requests.follow(text)
    except UserError as error:
        return render(request, "welcome/welcome.html", {"text": text, "error": error}, status=400)
    if not request.person.is_local:  # so that GitHub is soon asked whether they may read it
        Person.objects.filter(pk=request.person.pk).update(check_at=timezone.now())
    if pull := re.search(r"/pull/([1-9][0-9]{0,8})\b", text):
        return fetch_and_show(request, repository.name, int(pull[1]))
    return redirect(f"/{repository.name}/")


@admin
@require_POST
def unfollow(request: Request, **_: str) -> HttpResponse:
    requests.unfollow(request.repository)
    return redirect("status")


@admin
@require_POST
def load_demo(request: Request) -> HttpResponse:
    from stackviz.stacks import demo  # brings the rules and networkx, which no page needs

    return redirect(f"/{demo.load().name}/")
