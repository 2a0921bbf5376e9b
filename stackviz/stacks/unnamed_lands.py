"""Closed PRs that landed as a trunk commit whose message does not give their number.

It is the PR that points to the commit: by its head, its spr branch or a closing comment. The two
are matched at each rebuild, so either can be stored first.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import reduce
from operator import or_

from django.db.models import Func, Q, Subquery

from stackviz.formats.commits import SPR_TRAILER, Commit, Revert, parse_commit
from stackviz.rules.answers import Event
from stackviz.rules.branches import is_trunk
from stackviz.rules.facts import PullFacts
from stackviz.stacks import repositories
from stackviz.stacks.batching import batched
from stackviz.stacks.models import Landing, Repository, TrunkCommit

_BATCH = 200  # SQLite limits the number of ORs


def find(repository: Repository, pulls: Iterable[PullFacts]) -> Iterator[tuple[int, Event]]:
    """The lands of those that are closed, and the reverts of these lands, by PR."""
    closed = [facts for facts in pulls if any(_signs(repository, facts))]
    for batch in batched(closed, _BATCH):
        if not (rows := _commits_and_later_reverts(repository, batch)):
            continue
        names = repositories.own_names(repository)
        parsed = [(row, parse_commit(row.message, names)) for row in rows]
        for facts in batch:
            head, named, spr_id = _signs(repository, facts)
            for index, (row, commit) in enumerate(parsed):
                if (
                    # The head of an emptied PR is somebody else's commit.
                    (row.oid == head and not commit.lands)
                    or (named and row.oid.startswith(named))
                    or row.differential_revision == spr_id
                ):
                    events = _events(row, commit, parsed[index + 1 :])
                    yield from ((facts.number, event) for event in events)


def affected(repository: Repository, new: list[TrunkCommit], undone_at: set[datetime]) -> set[int]:
    """The PRs that may point to new commits, or to the commits of these times that they revert."""
    pulls = repository.pulls.values_list("number", flat=True)
    oids = [row.oid for row in new]
    branches = [
        _spr_prefix(repository) + row.differential_revision.removeprefix(SPR_TRAILER)
        for row in new
        if row.differential_revision.startswith(SPR_TRAILER)
    ]
    found = {*pulls.filter(head_sha__in=oids), *pulls.filter(head_ref__in=branches)}
    commented = repository.pulls.filter(landed_as__gt="").values_list("number", "landed_as")
    found |= {number for number, named in commented if any(oid.startswith(named) for oid in oids)}
    landings = Landing.objects.filter(repository=repository, at__in=undone_at)
    return found | set(landings.values_list("pull__number", flat=True))


def _spr_prefix(repository: Repository) -> str:
    return f"spr/{repository.default_branch}/"


def _signs(repository: Repository, facts: PullFacts) -> tuple[str | None, str | None, str | None]:
    """Its head, the commit that its closing comment names, and spr's trailer for it."""
    pull, trunk = facts.pull, repository.default_branch
    base, branch = pull.base_ref or trunk, "" if pull.from_fork else pull.head_ref or ""
    # A backport can be made of the default branch's own commits.
    if pull.state != "CLOSED" or (base != trunk and is_trunk(base, trunk)):
        return None, None, None
    spr_id = branch.removeprefix(_spr_prefix(repository))
    return (
        None if pull.head_sha == pull.base_sha or branch == trunk else pull.head_sha,
        facts.references.landed_as,
        SPR_TRAILER + spr_id if spr_id != branch else None,
    )


def _commits_and_later_reverts(repository: Repository, pulls: list[PullFacts]) -> list[TrunkCommit]:
    """In one query, oldest first. It finds no reverts unless it finds a commit."""
    heads, named, spr_ids = (
        list(filter(None, each))
        for each in zip(*(_signs(repository, facts) for facts in pulls), strict=True)
    )
    terms = [Q(oid__in=heads), Q(differential_revision__in=spr_ids)]
    terms += [Q(oid__range=(oid, oid + "g")) for oid in named]
    # With the repository in each term, each can use its own index.
    commits = TrunkCommit.objects.filter(reduce(or_, (Q(repository=repository) & q for q in terms)))
    first = commits.annotate(first=Func("committed_at", function="MIN")).values("first")
    reverts = TrunkCommit.objects.filter(
        repository=repository, is_revert=True, committed_at__gte=Subquery(first)
    )
    rows = set(commits.union(reverts, all=True))
    return sorted(rows, key=lambda row: (row.committed_at, row.is_revert, row.oid))


def _events(
    row: TrunkCommit, commit: Commit, later: list[tuple[TrunkCommit, Commit]]
) -> Iterator[Event]:
    """The land, its revert, the revert of that, and so on."""
    kind = "landed"
    yield Event(kind=kind, at=row.committed_at, sha=row.oid, via=next(iter(commit.lands), None))
    for next_row, next_commit in later:
        if next_commit.revert and _undoes(next_commit.revert, row, commit):
            row, commit = next_row, next_commit
            kind = "reverted" if kind == "landed" else "landed"
            yield Event(kind=kind, at=row.committed_at, sha=row.oid)


def _undoes(revert: Revert, row: TrunkCommit, commit: Commit) -> bool:
    if revert.oids and not revert.numbers:
        return row.oid.startswith(tuple(revert.oids))
    if numbers := revert.numbers or revert.quoted_numbers:
        return not set(numbers).isdisjoint(commit.lands)
    return row.differential_revision in revert.revisions or row.subject in revert.titles
