"""What every view of one stack needs: the stack, its next step, its table and the pane."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.core.cache import cache
from django.db import DatabaseError
from django.http import Http404

from stackviz.accounts.access import Request
from stackviz.notify import mutes
from stackviz.rules.answers import Action, StackAnswer
from stackviz.stacks import trunk_state
from stackviz.stacks.models import PullRequest, Repository, Stack
from stackviz.stacks.reviews import review_queue
from stackviz.sync import requests
from stackviz.sync.lock_timeout import PAGE_SECONDS, lock_timeout
from stackviz.web.board import folds, table
from stackviz.web.board.pane import Pane
from stackviz.web.board.scope import address, login_of, repositories_of
from stackviz.web.board.steps import Step, next_step
from stackviz.web.live import keep_fresh

_VIEWS = {"stack": "Stack", "graph": "Graph", "timeline": "Timeline"}


@dataclass
class OpenStack:
    """Everything is lazy, so that what the templates have cached costs nothing to prepare."""

    stack: Stack
    me: str
    chosen: int | None  # the PR that the viewer asked for
    url: str  # of this page with no PR chosen

    def pull_url(self, number: int) -> str:
        """Of this page with that PR in the pane. The stack's own page uses GitHub's URLs."""
        if self._is_own_page:
            return self.stack.repository.url_for("pull", number)
        return f"{self.url}{'&' if '?' in self.url else '?'}pull={number}"

    @cached_property
    def _is_own_page(self) -> bool:
        return self.url == self.stack.get_absolute_url()

    @cached_property
    def step(self) -> Step | None:
        return next_step(self.stack.answer, self.me)

    @property
    def shown(self) -> int:
        """The PR in the pane."""
        return self.chosen or (self.step.action.pull if self.step else _foremost(self.stack.answer))

    @property
    def step_url(self) -> str:
        return self.pull_url(self.step.action.pull) if self.step else self.url

    @cached_property
    def land(self) -> Action | None:
        """The step that lands what can land, if it has a command."""
        answer = self.stack.answer
        lands = (a for a in answer.actions if a.kind == "land" and a.pull in answer.landable)
        return next((action for action in lands if action.command), None)

    @property
    def page_title(self) -> str:
        answer = self.stack.answer
        titles = (f"#{m.number} {m.title or ''}" for m in answer.pulls if m.number == self.chosen)
        return next(titles, answer.title)

    @cached_property
    def other_steps(self) -> list[Step]:
        """Without the land, which the table has, and with one review for each reviewer."""
        answer, seen = self.stack.answer, set()
        steps: list[Step] = []
        for action in [self.step.action, *answer.actions] if self.step else []:
            key = action.kind, action.actor, None if action.kind == "review" else action.pull
            if key not in seen and (action.kind != "wait" or action == answer.actions[0]):
                seen.add(key)
                steps.append(Step(answer, action))
        return [step for step in steps[1:] if step.action != self.land]

    @cached_property
    def table(self) -> table.Table:
        queue = review_queue(self.stack.answer, self.me)
        return table.table(self.stack.answer, self.pull_url, queue.changed if queue else [])

    @cached_property
    def behind(self) -> int | None:
        """How many commits the trunk has that the stack lacks."""
        base = self.stack.answer.base_sha if self.stack.open else None
        return trunk_state.behind(self.stack.repository, base)

    @cached_property
    def base_failures(self) -> list[str]:
        """The jobs that fail on the trunk commit under it."""
        base = self.stack.answer.base_sha
        if not (base and self.stack.open):
            return []
        return trunk_state.failing_jobs(self.stack.repository, [base]).get(base, [])

    @cached_property
    def open_fold(self) -> str:
        return folds.fold_of(self.stack.answer, self.shown)

    @property
    def notes(self) -> list[tuple[str, str]] | None:
        return notes_in(self.stack.repository).get(self.stack.pk)


def lookup(request: Request, stack_id: int) -> Stack | None:
    return Stack.by_any_id(stack_id, repositories_of(request))


def find_stack(request: Request, stack_id: int) -> Stack:
    if stack := lookup(request, stack_id):
        return stack
    raise Http404


def stack_context(
    request: Request, stack: Stack, pull: PullRequest | None = None, url: str = ""
) -> dict[str, Any]:
    """The pane shows `pull`, else the one in the URL, else the one of the next step."""
    keep_fresh(request, stack)
    answer = stack.answer
    wanted = str(pull.number if pull else request.GET.get("pull"))
    chosen = next((each.number for each in answer.pulls if str(each.number) == wanted), None)
    opened = OpenStack(stack, login_of(request), chosen, url or address(request))
    pane = Pane(stack.repository, stack, opened.shown, opened.me)
    if pull and pull.number == pane.number:
        pane.row = pull
    if request.viewer.signed_in and stack.repository.followed:
        _request_missing_logs(pane)
    route = request.resolver_match.url_name if request.resolver_match else None
    query = f"?pull={chosen}" if chosen else ""
    return {
        "repository": stack.repository,
        "stack": stack,
        "answer": answer,
        "opened": opened,
        "views": lambda: [
            (label, stack.repository.url_for(name, stack.pk) + query, name == _view_of(route))
            for name, label in _VIEWS.items()
        ],
        "pane": pane,
    }


def notes_in(repository: Repository) -> dict[int, list[tuple[str, str]]]:
    """Who muted a stack and why, by stack. A change to a note moves its repository's version."""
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


def _request_missing_logs(pane: Pane) -> None:
    """Log lines cost requests to GitHub, so some are fetched only for a PR that someone opens."""
    first_look = f"logs:{pane.stack.pk}:{pane.stack.version}:{pane.number}"
    if pane.member.ci_state != "failing" or not cache.add(first_look, True):
        return
    if all(cause.log for cause in pane.pull.ci.causes if cause.blocking):
        return
    try:
        with lock_timeout(PAGE_SECONDS):
            requests.request_logs(pane.repository, pane.number)
    except DatabaseError:
        cache.delete(first_look)  # the page is drawn again within a minute, and asks again


def _view_of(route: str | None) -> str | None:
    return "stack" if route == "pull" else route


def _foremost(answer: StackAnswer) -> int:
    still_open = (member.number for member in answer.pulls if member.state == "open")
    seen = [member for member in answer.pulls if member.state != "unknown"] or answer.pulls
    return next(still_open, seen[-1].number)
