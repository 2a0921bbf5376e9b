"""The members of the teams that the merge rules name, and of those that are asked to review."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from stackviz.formats.merge_rules import parse_merge_rules
from stackviz.sources.github import people
from stackviz.sources.github.client import optional
from stackviz.stacks import repositories
from stackviz.stacks.models import ReviewRequest
from stackviz.stacks.rebuild import rebuild_due
from stackviz.sync.due_steps import PeriodicStep, PullStep
from stackviz.sync.session import Session


def _read_all(session: Session) -> None:
    rules = parse_merge_rules(session.repository.merge_rules) or []
    approving = {name.lower() for rule in rules for name in rule.approved_by if "/" in name}
    _read(session, approving | _teams_in(_requests(session)))


def _read_asked(session: Session, numbers: list[int]) -> None:
    asked = _teams_in(_requests(session).filter(pull__in=numbers))
    _read(session, asked - set(map(str.lower, session.repository.approver_teams)))


def _requests(session: Session) -> QuerySet[ReviewRequest]:
    return ReviewRequest.objects.filter(repository=session.repository)


def _teams_in(requests: QuerySet[ReviewRequest]) -> set[str]:
    return set(requests.filter(reviewer__contains="/").values_list("reviewer", flat=True))


def _read(session: Session, names: Iterable[str]) -> None:
    """A team that cannot be read stays as it was last seen, or unknown."""
    repository, found = session.repository, {}
    for name in sorted(names):
        org, _, slug = name.partition("/")
        with optional():
            found[name] = people.team_members(session.client, org, slug)
    if not found:
        return
    teams = {name.lower(): logins for name, logins in repository.approver_teams.items()} | found
    with transaction.atomic():
        if repositories.update(repository, approver_teams=teams) and not session.state.loaded:
            rebuild_due(quiet=True, repository=repository)


read = PeriodicStep("teams", _read_all, every_polls=60)
read_asked = PullStep("asked teams", _read_asked)
