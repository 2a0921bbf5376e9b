"""Choosing what to follow: a repository, or the demo."""

import re

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from stackviz.accounts.access import Request, admin, reader
from stackviz.errors import UserError
from stackviz.sync import requests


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
    if pull := re.search(r"/pull/([1-9][0-9]{0,8})\b", text):
        requests.request_pulls(repository, [int(pull[1])])
        return redirect(f"/{repository.name}/pull/{pull[1]}?fetching")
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
