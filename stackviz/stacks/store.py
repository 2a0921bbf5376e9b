"""The one way in for what sources saw: merge, parse, store, and rebuild what it touches."""

from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from msgspec.structs import replace

from stackviz.snapshot import PullSnapshot
from stackviz.stacks import repositories, trunk
from stackviz.stacks.batching import batched
from stackviz.stacks.merging import merge_snapshots
from stackviz.stacks.models import PullRequest, Repository
from stackviz.stacks.parsing import parse_again, parse_and_store, source_rows
from stackviz.stacks.rebuild import rebuild

BATCH = 200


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
    rows = source_rows(locked, [snapshot.number for snapshot in incoming])
    merged: dict[int, PullSnapshot] = {}
    for snapshot in incoming:
        row = rows.setdefault(
            snapshot.number, PullRequest(repository=locked, number=snapshot.number)
        )
        known = merged.get(snapshot.number) or row.snapshot
        merged[snapshot.number] = merge_snapshots(known, snapshot)
    news = [snapshot for number, snapshot in merged.items() if _differs(snapshot, rows[number])]
    changed, forgotten = parse_and_store(locked, rows, news)
    rebuild(repository, changed | forgotten, quiet=quiet, now=now)
    return changed


def overwrite(repository: Repository, snapshots: list[PullSnapshot]) -> None:
    """Store snapshots as they are, unmerged. Needs the repository's lock."""
    numbers = [snapshot.number for snapshot in snapshots]
    parse_and_store(repository, source_rows(repository, numbers), snapshots)
    rebuild(repository, numbers, quiet=True)


def _differs(snapshot: PullSnapshot, row: PullRequest) -> bool:
    stored = row.snapshot
    if not stored or not stored.observed_at:
        return snapshot != stored
    return replace(snapshot, observed_at=stored.observed_at) != stored


def rederive(repository: Repository) -> None:
    """Parse and judge everything again from the stored text. Nothing of it is news."""
    numbers = list(repository.pulls.order_by("number").values_list("number", flat=True))
    batches = list(batched(numbers, BATCH))
    for batch in batches:
        with transaction.atomic():
            parse_again(repositories.lock(repository), batch)
    trunk.rederive(repository, quiet=True)
    for batch in batches:
        rebuild(repository, batch, quiet=True)
