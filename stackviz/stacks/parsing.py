"""Store snapshots with the facts parsed from them. All of it needs the repository's lock."""

from stackviz.rules.facts import PullFacts
from stackviz.rules.parsing import read_facts
from stackviz.snapshot import PullSnapshot
from stackviz.stacks import repositories
from stackviz.stacks.encoding import to_json
from stackviz.stacks.models import Mention, PullRequest, Repository

_SOURCE_FIELDS = [
    "snapshot_json",
    "facts_json",
    "head_ref",
    "base_ref",
    "head_sha",
    "landed_as",
    "ci_detail_until",
]


def source_rows(repository: Repository, numbers: list[int]) -> dict[int, PullRequest]:
    rows = repository.pulls.filter(number__in=numbers).only("repository", "number", *_SOURCE_FIELDS)
    return {row.number: row for row in rows}


def parse_again(repository: Repository, numbers: list[int]) -> None:
    rows = source_rows(repository, numbers)
    parse_and_store(repository, rows, [row.snapshot for row in rows.values() if row.snapshot])


def parse_and_store(
    repository: Repository, rows: dict[int, PullRequest], snapshots: list[PullSnapshot]
) -> tuple[set[int], set[int]]:
    """Returns the PRs whose facts changed, and those that these no longer name."""
    if not snapshots:
        return set(), set()
    names = repositories.own_names(repository)
    written, changed, mentions = [], set(), {}
    for snapshot in snapshots:
        facts, stored = read_facts(snapshot, names), rows[snapshot.number]
        has_synced_checks = snapshot.checks and snapshot.observed_at
        row = PullRequest(
            repository=repository,
            number=snapshot.number,
            snapshot_json=to_json(snapshot),
            facts_json=to_json(facts),
            head_ref="" if snapshot.from_fork else (snapshot.head_ref or "")[:255],
            base_ref=(snapshot.base_ref or "")[:255],
            head_sha=(snapshot.head_sha or "")[:64],
            landed_as=(facts.references.landed_as or "")[:64],
            ci_detail_until=snapshot.closed_at if has_synced_checks else None,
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
