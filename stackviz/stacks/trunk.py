"""Which PRs each trunk commit put on the trunk, or took off it.

History arrives newest first, so a revert is often stored before the commit that it names. It is
derived again when that commit comes, and the result does not depend on the order.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from django.db import transaction
from msgspec.structs import replace

from stackviz.formats.bots import is_bot
from stackviz.formats.commits import Commit, Revert, parse_commit
from stackviz.rules.answers import Event
from stackviz.snapshot import CommitSnapshot
from stackviz.stacks import repositories, unnamed_lands
from stackviz.stacks.batching import batched
from stackviz.stacks.encoding import to_json
from stackviz.stacks.models import Repository, RepositoryAlias, TrunkCommit, TrunkEffect
from stackviz.stacks.rebuild import rebuild

_BATCH = 500
_CLOCK_SKEW = timedelta(days=1)  # commit dates come from the committers' own clocks
_WEB_COMMITTER = "web-flow"
_SHORT_OID = 7

_Parsed = tuple[TrunkCommit, Commit]


@transaction.atomic
def save_commits(
    repository: Repository,
    commits: Iterable[CommitSnapshot],
    *,
    quiet: bool = False,
    now: datetime | None = None,
) -> set[int]:
    """Store commits of the default branch. Returns the PRs whose lands or reverts changed."""
    locked = repositories.lock(repository)
    names = repositories.own_names(locked)
    incoming = list({commit.oid: commit for commit in commits}.values())
    changed: set[int] = set()
    pointing: set[int] = set()
    for batch in batched(incoming, _BATCH):
        if new := _store(locked, batch, names):
            changed |= _derive(locked, [*new, *_waiting_reverts(locked, new, names)])
            pointing |= _pointing_at(locked, new)
    rebuild(repository, changed | pointing, quiet=quiet, now=now)
    return changed


def _pointing_at(repository: Repository, new: list[_Parsed]) -> set[int]:
    """The PRs that these commits may land or revert without naming them."""
    undone_at = {
        target.committed_at
        for row, commit in new
        if commit.revert
        for target in _targets(row, commit.revert)[1]
    }
    return unnamed_lands.affected(repository, [row for row, _ in new], undone_at)


@transaction.atomic
def rederive(repository: Repository, *, quiet: bool) -> set[int]:
    """Read every stored message again, as after a former name turns out to be this repository's."""
    changed = derive_effects(repositories.lock(repository))
    rebuild(repository, changed, quiet=quiet)
    return changed


def derive_effects(locked: Repository) -> set[int]:
    """Returns the PRs whose lands or reverts changed."""
    names = repositories.own_names(locked)
    rows = TrunkCommit.objects.filter(repository=locked).order_by("committed_at", "oid")
    ids = list(rows.values_list("pk", flat=True))
    changed: set[int] = set()
    for pks in batched(ids, _BATCH):
        batch = rows.filter(pk__in=pks)
        parsed = [(row, parse_commit(row.message, names)) for row in batch]
        stale = [row for row, commit in parsed if _set_keys(row, commit)]
        TrunkCommit.objects.bulk_update(stale, ["subject", "differential_revision", "is_revert"])
        changed |= _derive(locked, parsed)
    return changed


def _store(repository: Repository, commits: list[CommitSnapshot], names: set[str]) -> list[_Parsed]:
    stored = TrunkCommit.objects.filter(repository=repository, oid__in=[c.oid for c in commits])
    known = set(stored.values_list("oid", flat=True))
    new = []
    for snapshot in commits:
        if snapshot.oid not in known:
            row = TrunkCommit(
                repository=repository,
                oid=snapshot.oid,
                committed_at=snapshot.committed_at,
                committer=snapshot.committer or "",
                message=snapshot.message,
            )
            commit = parse_commit(row.message, names)
            _set_keys(row, commit)
            new.append((row, commit))
    TrunkCommit.objects.bulk_create(row for row, _ in new)
    return new


def _set_keys(row: TrunkCommit, commit: Commit) -> bool:
    """Fill the columns by which reverts and their targets are found. Did they change?"""
    before = row.subject, row.differential_revision, row.is_revert
    revision = commit.differential_revision or commit.spr_trailer or ""
    after = commit.title, revision, commit.revert is not None
    row.subject, row.differential_revision, row.is_revert = after
    return before != after


def _waiting_reverts(
    repository: Repository, new: list[_Parsed], names: set[str]
) -> Iterator[_Parsed]:
    """The stored reverts that may mean one of the new commits, or one of those reverts."""
    keys = {key for row, commit in new for key in _keys(row, commit)}
    later = TrunkCommit.objects.filter(
        repository=repository,
        is_revert=True,
        committed_at__gte=min(row.committed_at for row, _ in new) - _CLOCK_SKEW,
        pk__lt=min(row.pk for row, _ in new),
    )
    for row in later.order_by("committed_at", "oid"):
        commit = parse_commit(row.message, names)
        if commit.revert and not keys.isdisjoint(_wanted_keys(commit.revert)):
            keys.update(_keys(row, commit))
            yield row, commit


def _keys(row: TrunkCommit, commit: Commit) -> list[str | int]:
    return [row.oid[:_SHORT_OID], row.subject, row.differential_revision, *commit.lands]


def _wanted_keys(revert: Revert) -> list[str | int]:
    oids = [oid[:_SHORT_OID] for oid in revert.oids]
    return [*revert.numbers, *oids, *revert.revisions, *revert.quoted_numbers, *revert.titles]


def _derive(repository: Repository, parsed: list[_Parsed]) -> set[int]:
    """Replace these commits' effects. Returns the PRs for which that made a difference."""
    other_names = {commit.other_name for _, commit in parsed if commit.other_name}
    RepositoryAlias.objects.bulk_create(
        [RepositoryAlias(repository=repository, key=name) for name in other_names],
        ignore_conflicts=True,
    )
    stored = TrunkEffect.objects.filter(commit__in=[row for row, _ in parsed])
    before = set(stored.values_list("commit", "number", "event_json"))
    stored.delete()
    effects = TrunkEffect.objects.bulk_create(
        effect for row, commit in parsed if not commit.revert for effect in _lands(row, commit)
    )
    # A revert reads the effects of the commit that it undoes, which can be a revert too.
    for row, commit in sorted(parsed, key=lambda pair: (pair[0].committed_at, pair[0].oid)):
        if commit.revert:
            effects += TrunkEffect.objects.bulk_create(_reverts(row, commit, commit.revert))
    after = {(effect.commit_id, effect.number, effect.event_json) for effect in effects}
    return {number for _, number, _ in before ^ after}


def _lands(row: TrunkCommit, commit: Commit, reverts: Iterable[int] = ()) -> Iterator[TrunkEffect]:
    for number in commit.lands:
        event = _event("landed", row, commit)
        event.via = commit.lands[-1] if number != commit.lands[-1] else None
        event.others = commit.dependencies
        event.reverts = sorted(reverts)
        yield _effect(row, number, event)


def _reverts(row: TrunkCommit, commit: Commit, revert: Revert) -> Iterator[TrunkEffect]:
    undone = _undone(row, revert)
    # In an unquoted `Revert Fuse (#5)`, the number may be the reverted PR's rather than its own.
    commit = replace(commit, lands=[n for n in commit.lands if undone.get(n) != "landed"])
    brings_back = "reverted" in undone.values()
    yield from _lands(row, commit, reverts=() if brings_back else undone)
    for number, kind in undone.items():
        if kind == "landed":
            event = _event("reverted", row, commit)
            event.actor = revert.actor or event.actor
            event.reason, event.url = revert.reason, revert.url
            event.via = revert.via or next(iter(commit.lands), None)
            yield _effect(row, number, event)
        elif not commit.lands:
            # Undoing a revert brings the change back. If a new PR does that, it is the reland.
            yield _effect(row, number, _event("landed", row, commit))


def _undone(row: TrunkCommit, revert: Revert) -> dict[int, str]:
    """By PR, the kind of effect that a revert undoes."""
    numbers, targets = _targets(row, revert)
    effects = TrunkEffect.objects.filter(commit__in=targets)
    in_order = effects.order_by("commit__committed_at", "commit__oid")
    by_commit: dict[int, dict[int, str]] = defaultdict(dict)
    for pk, number, kind in in_order.values_list("commit", "number", "kind"):
        by_commit[pk][number] = kind
    undone: dict[int, str] = {}
    for kinds in by_commit.values():
        # To revert one of several squashed PRs leaves the others, and the one that carried them.
        squash = len(kinds) > 2 and "reverted" not in kinds.values()
        if not (squash and numbers and max(kinds) not in numbers):
            undone |= kinds
    return undone | dict.fromkeys(numbers, "landed")


def _targets(row: TrunkCommit, revert: Revert) -> tuple[list[int], list[TrunkCommit]]:
    """The PRs and the commits that a revert means, found by the surest name that it gives."""
    others = TrunkCommit.objects.filter(repository=row.repository_id).exclude(pk=row.pk)
    earlier = others.filter(committed_at__lte=row.committed_at).order_by("-committed_at", "oid")
    targets = []
    if not revert.numbers:
        # A range, unlike a prefix, can use the index.
        targets = [others.filter(oid__range=(oid, oid + "g")).first() for oid in revert.oids]
        if not any(targets):
            targets = [earlier.filter(differential_revision=d).first() for d in revert.revisions]
    numbers = revert.numbers
    if not numbers and not any(targets):
        if revert.quoted_numbers:
            numbers = revert.quoted_numbers
        else:
            targets = [earlier.filter(subject=title).first() for title in revert.titles]
    for number in numbers:  # its commit may have carried another PR too, or have been a revert
        lands = earlier.filter(
            effects__repository=row.repository_id,
            effects__number=number,
            effects__kind="landed",
        )
        targets.append(lands.first())
    return numbers, [target for target in targets if target]


def _event(kind: str, row: TrunkCommit, commit: Commit) -> Event:
    on_the_web = row.committer == _WEB_COMMITTER
    return Event(
        kind=kind,
        at=row.committed_at,
        sha=row.oid,
        actor=None if on_the_web or is_bot(row.committer) else row.committer or None,
        method="merge button" if on_the_web and commit.lands else commit.method,
    )


def _effect(row: TrunkCommit, number: int, event: Event) -> TrunkEffect:
    return TrunkEffect(
        repository_id=row.repository_id,
        commit=row,
        number=number,
        kind=event.kind,
        event_json=to_json(event),
    )
