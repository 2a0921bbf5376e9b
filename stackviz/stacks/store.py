"""The one way in for what sources saw: merge, parse, store, and rebuild what it touches."""

from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from msgspec.structs import replace

from stackviz.rules.facts import PullFacts
from stackviz.rules.parsing import read_facts
from stackviz.snapshot import PullSnapshot
from stackviz.stacks import repositories, trunk
from stackviz.stacks.encoding import to_json
from stackviz.stacks.merging import merge_snapshots
from stackviz.stacks.models import Mention, PullRequest, Repository
from stackviz.stacks.rebuild import rebuild

BATCH = 200
_SOURCE_FIELDS = [
    "snapshot_json",
    "facts_json",
    "head_ref",
    "base_ref",
    "head_sha",
    "ci_detail_until",
]


@transaction.atomic
def save_pulls(
    repository: Repository,
    snapshots: Iterable[PullSnapshot],
    *,
    quiet: bool = False,
    now: datetime | None = None,
) -> set[int]:
    """Returns the numbers of the PRs about which something new was learnt."""
    incoming = list(snapshots)
    locked = repositories.lock(repository)
    rows = _rows(locked, [snapshot.number for snapshot in incoming])
    merged: dict[int, PullSnapshot] = {}
    for snapshot in incoming:
        row = rows.setdefault(
            snapshot.number, PullRequest(repository=locked, number=snapshot.number)
        )
        known = merged.get(snapshot.number) or row.snapshot
        merged[snapshot.number] = merge_snapshots(known, snapshot)
    news = [snapshot for number, snapshot in merged.items() if _differs(snapshot, rows[number])]
    changed, forgotten = _store(locked, rows, news)
    rebuild(repository, changed | forgotten, quiet=quiet, now=now)
    return changed


def overwrite(repository: Repository, snapshots: list[PullSnapshot]) -> None:
    """Store snapshots as they are, unmerged. Needs the repository's lock."""
    numbers = [snapshot.number for snapshot in snapshots]
    _store(repository, _rows(repository, numbers), snapshots)
    rebuild(repository, numbers, quiet=True)


def _rows(repository: Repository, numbers: list[int]) -> dict[int, PullRequest]:
    rows = repository.pulls.filter(number__in=numbers).only("repository", "number", *_SOURCE_FIELDS)
    return {row.number: row for row in rows}


def _differs(snapshot: PullSnapshot, row: PullRequest) -> bool:
    stored = row.snapshot
    if not stored or not stored.observed_at:
        return snapshot != stored
    return replace(snapshot, observed_at=stored.observed_at) != stored


def _store(
    repository: Repository, rows: dict[int, PullRequest], snapshots: list[PullSnapshot]
) -> tuple[set[int], set[int]]:
    """Returns the PRs whose facts changed, and those that these no longer name."""
    if not snapshots:
        return set(), set()
    names = repositories.own_names(repository)
    written, changed, mentions = [], set(), {}
    for snapshot in snapshots:
        facts, stored = read_facts(snapshot, names), rows[snapshot.number]
        row = PullRequest(
            repository=repository,
            number=snapshot.number,
            snapshot_json=to_json(snapshot),
            facts_json=to_json(facts),
            head_ref="" if snapshot.from_fork else (snapshot.head_ref or "")[:255],
            base_ref=(snapshot.base_ref or "")[:255],
            head_sha=(snapshot.head_sha or "")[:64],
            ci_detail_until=snapshot.closed_at
            if snapshot.checks and snapshot.observed_at
            else None,
        )
        written.append(row)
        if row.facts_json != stored.facts_json:
            changed.add(row.number)
            mentions[row.number] = facts
    PullRequest.objects.bulk_create(
        written,
        update_conflicts=True,
        unique_fields=["repository", "number"],
        update_fields=_SOURCE_FIELDS,
    )
    return changed, _replace_mentions(repository, mentions)


def _replace_mentions(repository: Repository, pulls: dict[int, PullFacts]) -> set[int]:
    """Returns the PRs that have lost a mention."""
    stored = Mention.objects.filter(repository=repository, source__in=pulls)
    known = {row[1:]: row[0] for row in stored.values_list("pk", "source", "target", "only_listed")}
    wanted = {
        (source, target, target not in facts.references.numbers)
        for source, facts in pulls.items()
        for target in facts.mentioned
    }
    dropped = known.keys() - wanted
    Mention.objects.filter(pk__in=[known[mention] for mention in dropped]).delete()
    Mention.objects.bulk_create(
        Mention(repository_id=repository.pk, source=source, target=target, only_listed=only_listed)
        for source, target, only_listed in wanted - known.keys()
    )
    return {target for _, target, _ in dropped}


def rederive(repository: Repository) -> None:
    """Parse and judge everything again from the stored text. Nothing of it is news."""
    numbers = list(repository.pulls.order_by("number").values_list("number", flat=True))
    batches = [numbers[start : start + BATCH] for start in range(0, len(numbers), BATCH)]
    for batch in batches:
        with transaction.atomic():
            locked = repositories.lock(repository)
            rows = _rows(locked, batch)
            _store(locked, rows, [row.snapshot for row in rows.values() if row.snapshot])
    trunk.rederive(repository, quiet=True)
    for batch in batches:
        rebuild(repository, batch, quiet=True)
