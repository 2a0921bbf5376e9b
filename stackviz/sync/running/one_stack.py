"""Reading one stack by itself, for a command that cannot wait for a first sync."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from django.db.models import Q

from stackviz.rules.branches import ghstack_role
from stackviz.sources.github.branches import pulls_around
from stackviz.sources.github.client import Client, optional
from stackviz.sources.github.errors import GitHubError, RateLimited
from stackviz.stacks import repositories
from stackviz.stacks.models import PullRequest, Repository
from stackviz.stacks.rebuild import rebuild_due
from stackviz.sync import requests
from stackviz.sync.budget import SharedBudget
from stackviz.sync.changes import polling
from stackviz.sync.ci import wanted
from stackviz.sync.due_steps import PullStep
from stackviz.sync.history import trunk
from stackviz.sync.models import Priority, RepositorySync
from stackviz.sync.pulls import details, merge_states
from stackviz.sync.repository import facts
from stackviz.sync.running import step
from stackviz.sync.session import Session
from stackviz.sync.steps import DOWNLOAD_STEPS, STEPS, Step

MOST_REQUESTS = 15


class Fetched(NamedTuple):
    repository: Repository
    numbers: set[int]  # the PRs that were asked for, with the branch's


class _OutOfRequests(Exception):
    """`MOST_REQUESTS` have been made."""


def fetch(name: str, numbers: Iterable[int] = (), branch: str = "") -> Fetched:
    """Read these PRs, or the branch's, and the rest of their stacks. It follows no repository.

    The PRs themselves are always read. Their logs and the like get the requests that are left,
    and the next call goes on with those.
    """
    asked = set(numbers)
    known = repositories.find(name)
    repository = known or repositories.ensure(name)
    state, _ = RepositorySync.objects.get_or_create(repository=repository)
    with Client(attempts=3, budget=SharedBudget()) as client:
        session = Session(client, repository, state, complete=True)
        try:
            with step.leased(session, wait=True):
                session.reload()
                asked |= _read_pulls(session, asked, branch)
                _read_extras(session)
                session.save_limits()
        except GitHubError:
            if not known and not repository.pulls.exists():
                repository.delete()
            raise
    rebuild_due(quiet=not state.loaded, repository=repository)
    return Fetched(repository, asked)


def _read_pulls(session: Session, numbers: set[int], branch: str) -> set[int]:
    """Returns the branch's PRs."""
    repository = session.repository
    poll = polling.read_repository(session, [])
    facts.read(session)
    if poll.trunk_tip != session.state.trunk_tip:  # it shows what has landed, and how
        with optional():
            trunk.read_newest(session)
        repository.refresh_from_db()
    merge_states.follow_policy(session)
    of_branch = pulls_around(session.remote, [branch], repository.default_branch)
    numbers = numbers | of_branch.keys()
    stacks = repository.pulls.filter(number__in=numbers).values("stack")
    members = PullRequest.objects.filter(stack__in=stacks, state="open")
    requests.request_pulls(repository, numbers | set(members.values_list("number", flat=True)))
    _read_requested(session)
    if not branch:
        heads = members.all().values_list("head_ref", flat=True)
        plain = [head for head in heads if not ghstack_role(head)]
        around = pulls_around(session.remote, plain, repository.default_branch)
        requests.request_pulls(
            repository, around.keys() - set(members.values_list("number", flat=True))
        )
        _read_requested(session)
    if not repository.followed:
        repositories.update(repository, synced_at=session.began_at)
    return {number for number, head in of_branch.items() if head == branch}


def _read_requested(session: Session) -> None:
    while details.fetch_due(session, lowest=Priority.NEWS):
        pass


def _read_extras(session: Session) -> None:
    client = session.client

    def within_budget() -> None:
        if client.requests >= MOST_REQUESTS:
            raise _OutOfRequests

    client.before_request = within_budget
    pull_steps = [each for each in STEPS + DOWNLOAD_STEPS if isinstance(each, PullStep)]
    steps: list[Step] = [partial(wanted.fetch_due, only=Q()), *pull_steps]
    with suppress(_OutOfRequests, RateLimited):
        while any(each(session) for each in steps):
            pass
