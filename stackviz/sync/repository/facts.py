"""Storing what the `RepositoryPart`s say."""

from django.utils import timezone

from stackviz.sources.github.repository import fetch_facts
from stackviz.stacks import repositories
from stackviz.sync.due_steps import PeriodicStep
from stackviz.sync.repository import teams
from stackviz.sync.session import Session


def _read(session: Session) -> None:
    repository = session.repository
    facts = fetch_facts(session.remote)
    if facts.get("merge_rules", repository.merge_rules) != repository.merge_rules:
        session.open_rows.update(context_at=timezone.now())
        teams.read.request(session)
    repositories.update(repository, **facts)


read = PeriodicStep("facts", _read, every_polls=5)
