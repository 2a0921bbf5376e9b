"""What every view of one stack needs: the stack, its rail and the pane beside it."""

from collections import defaultdict
from functools import partial
from typing import Any

from django.core.cache import cache
from django.http import Http404

from stackviz.accounts.access import Request
from stackviz.notify import mutes
from stackviz.rules.answers import StackAnswer
from stackviz.stacks.models import Repository, Stack
from stackviz.web.board import rail
from stackviz.web.board.pane import Pane
from stackviz.web.board.scope import address, repositories_of

_VIEWS = {"Stack": "", "Graph": "/graph", "Timeline": "/timeline"}


def lookup(request: Request, stack_id: int) -> Stack | None:
    return Stack.by_any_id(stack_id, repositories_of(request))


def find_stack(request: Request, stack_id: int) -> Stack:
    if stack := lookup(request, stack_id):
        return stack
    raise Http404


def stack_context(request: Request, stack: Stack, number: int | None = None) -> dict[str, Any]:
    """The pane shows PR `number`, else the one in the address, else the one that matters most."""
    repository: Repository = stack.repository
    answer = stack.answer
    wanted = str(number or request.GET.get("pull"))
    chosen = next((each.number for each in answer.pulls if str(each.number) == wanted), None)
    url = f"/{repository.name}/stack/{stack.pk}"
    view = max(filter(request.path.endswith, _VIEWS.values()))
    on_own_page = request.path == url or number is not None
    here = url if on_own_page else address(request, **_place(request))
    joined = f"{here}{'&' if '?' in here else '?'}pull="
    pane_url = f"/{repository.name}/pull/" if on_own_page else joined
    return {
        "here": here,
        "pane_url": pane_url,
        "repository": repository,
        "stack": stack,
        "answer": answer,
        "root": f"/{repository.name}/",
        "stack_url": url,
        "views": [(label, url + page, page == view) for label, page in _VIEWS.items()],
        "rail": partial(rail.draw, answer.pulls),
        "notes": lambda: notes_in(repository).get(stack.pk),
        "pane": Pane(repository, stack, chosen or _foremost(answer), chosen is not None),
    }


def _place(request: Request) -> dict[str, str | None]:
    return {name: request.GET.get(name) for name in ("page", "group", "stack")}


def notes_in(repository: Repository) -> dict[int, list[tuple[str, str]]]:
    """Who muted a stack and why, by stack. Any change to a mute moves its repository's version."""
    key = f"notes:{repository.pk}:{repository.version}"
    if (notes := cache.get(key)) is None:
        notes = defaultdict(list)
        # Sifted here, since a filter on the repository makes SQLite walk all of its stacks.
        noted = mutes.active().exclude(note="").order_by("pk")
        for owner, stack, *note in noted.values_list("stack__repository", "stack", "by", "note"):
            if owner == repository.pk:
                notes[stack].append(tuple(note))
        cache.set(key, notes)
    return notes


def _foremost(answer: StackAnswer) -> int:
    if answer.blockers and answer.verdict != "ready":
        return answer.blockers[0].pull
    if answer.landable:
        return answer.landable[-1]
    still_open = (member.number for member in answer.pulls if member.state == "open")
    seen = [member for member in answer.pulls if member.state != "unknown"] or answer.pulls
    return next(still_open, seen[-1].number)
