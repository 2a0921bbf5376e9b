"""The members of the teams that the merge rules name."""

from django.db import transaction

from stackviz.formats.merge_rules import parse_merge_rules
from stackviz.sources.github import people
from stackviz.sources.github.client import optional
from stackviz.stacks import repositories
from stackviz.stacks.rebuild import rebuild_due
from stackviz.sync.due_steps import PeriodicStep
from stackviz.sync.session import Session


def _read(session: Session) -> None:
    """A team that cannot be read stays as it was last seen, or unknown."""
    repository = session.repository
    rules = parse_merge_rules(repository.merge_rules) or []
    names = {name for rule in rules for name in rule.approved_by if "/" in name}
    teams = {name: logins for name, logins in repository.approver_teams.items() if name in names}
    for name in sorted(names):
        org, _, slug = name.partition("/")
        with optional():
            teams[name] = people.team_members(session.client, org, slug)
    with transaction.atomic():
        if repositories.update(repository, approver_teams=teams) and not session.state.loaded:
            rebuild_due(quiet=True, repository=repository)


read = PeriodicStep("teams", _read, every_polls=60)
