"""Former names of a repository, which old commits still use."""

from django.db import transaction

from stackviz.sources.github.errors import Unreadable
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.repository import (
    fetch_identity,
)
from stackviz.stacks import store
from stackviz.stacks.models import Mention, RepositoryAlias, TrunkEffect
from stackviz.sync.models import Priority
from stackviz.sync.session import Session


def resolve_alias(session: Session) -> bool:
    """Ask whether a name in a trailer is this repository's former one."""
    repository = session.repository
    unasked = RepositoryAlias.objects.filter(repository=repository, same=None)
    if not (alias := unasked.first()):
        return False
    try:
        github_id, name = fetch_identity(Remote(session.client, alias.key))
        alias.same = name == repository.name or (github_id or 0) == repository.github_id
    except Unreadable:
        alias.same = False
    with transaction.atomic():
        alias.save()
        if alias.same:
            store.rederive(repository)
            effects = TrunkEffect.objects.filter(repository=repository)
            session.request_unseen(effects, "number", Priority.HISTORY)
            mentions = Mention.objects.filter(repository=repository)
            session.request_unseen(mentions, "target", Priority.HISTORY)
    return True
