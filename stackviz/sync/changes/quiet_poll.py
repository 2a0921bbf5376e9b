"""One poll for all quiet repositories. One that has changed is then polled by itself."""

from django.db.models import Q, QuerySet
from django.utils import timezone

from stackviz.sources.github import across
from stackviz.sources.github.client import Client
from stackviz.sources.github.repository import last_issue_change, read_signature
from stackviz.stacks.models import Repository
from stackviz.sync import freshness, leases, requests
from stackviz.sync.changes import shared
from stackviz.sync.models import RepositorySync
from stackviz.sync.session import polls

_LEASE = "quiet"


def _quiet() -> QuerySet[RepositorySync]:
    return shared.healthy().exclude(signature="")


def is_due() -> bool:
    return _quiet().filter(polled_at__lte=timezone.now() - polls(1)).exists()


def run(client: Client) -> None:
    with leases.hold(_LEASE) as lease:
        if lease and is_due():
            _poll(client)


def _poll(client: Client) -> None:
    now, states = timezone.now(), _quiet().select_related("repository").in_bulk()
    fields = {}
    for pk, state in states.items():
        fields[pk, "signature"] = across.signature_field(state.repository.name)
        fields[pk, "issue"] = across.issue_field(state.repository.name)
    results = shared.look(client, across.QUIET, states, fields)
    same, seen = [], []
    for pk, state in states.items():
        found, issue = results.get((pk, "signature")), results.get((pk, "issue"))
        signature = read_signature(found) if found else None
        issue_change = last_issue_change(issue.value if issue else None)
        numbers = signature.numbers if signature else []
        unchanged = signature is not None and signature.checksum == state.signature
        if unchanged and issue_change in (None, state.last_issue_change):
            same.append(pk)
            seen += [(pk, number) for number in numbers]
        else:
            RepositorySync.objects.filter(pk=pk).update(signature="")
            requests.request_summaries(state.repository, Q(number__in=numbers))
            requests.request_poll(state.repository)
    RepositorySync.objects.filter(pk__in=same).update(polled_at=now)
    Repository.objects.filter(pk__in=same).update(synced_at=now)
    freshness.confirm(seen, now)
