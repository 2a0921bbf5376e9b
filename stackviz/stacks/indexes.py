"""Rows that repeat parts of the answers so that they can be searched and counted."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Model, QuerySet

from stackviz.rules.ci.wording import failing_test
from stackviz.stacks.encoding import to_json
from stackviz.stacks.models import (
    CauseHit,
    Landing,
    PullRequest,
    Repository,
    ReviewRequest,
    StackTerm,
)
from stackviz.stacks.signals import StackChange
from stackviz.stacks.terms import terms_of

Values = tuple[Any, ...]

_CAUSE_FIELDS = (
    "stack_id", "key", "text", "pull", "author", "jobs", "blocking", "infra", "generic", "test",
    "blame",
)  # fmt: skip


def update(repository: Repository, changes: list[StackChange], pulls: list[PullRequest]) -> None:
    stacks = [change.stack.pk for change in changes if change.former_pulls]
    _replace(
        repository,
        StackTerm.objects.filter(stack__in=stacks),
        ("stack_id", "open", "term", "unblocks"),
        {
            (change.stack.pk, change.stack.open, term, unblocks)
            for change in changes
            for term, unblocks in terms_of(change.after, change.pulls.values()).items()
        },
    )
    _replace(
        repository,
        CauseHit.objects.filter(stack__in=stacks),
        _CAUSE_FIELDS,
        {hit for change in changes for hit in _cause_hits(change)},
    )
    _replace(
        repository,
        ReviewRequest.objects.filter(stack__in=stacks),
        ("stack_id", "pull", "reviewer", "since", "lines"),
        {request for change in changes for request in _review_requests(change)},
    )
    _replace(
        repository,
        Landing.objects.filter(pull__in=[pull.pk for pull in pulls]),
        ("pull_id", "kind", "at", "author", "revert_class", "seconds_open", "event_json"),
        {landing for pull in pulls for landing in _landings(pull)},
    )


def _replace(
    repository: Repository, stored: QuerySet[Any], fields: tuple[str, ...], wanted: set[Values]
) -> None:
    model: type[Model] = stored.model
    known = {values[1:]: values[0] for values in stored.values_list("pk", *fields)}
    if obsolete := [known[values] for values in known.keys() - wanted]:
        model._default_manager.filter(pk__in=obsolete).delete()
    model._default_manager.bulk_create(
        model(repository_id=repository.pk, **dict(zip(fields, values, strict=True)))
        for values in wanted - known.keys()
    )


def _cause_hits(change: StackChange) -> Iterator[Values]:
    pulls = [pull for pull in change.pulls.values() if pull.state == "open"]
    blocking = {row.key for row in change.after.grid if row.blocking}
    counted = set()
    for pull in pulls:
        for cause in pull.ci.causes:
            if cause.key not in counted:
                counted.add(cause.key)
                yield (
                    change.stack.pk,
                    cause.key,
                    cause.text,
                    pull.number,
                    (pull.author or "").lower()[:100],
                    len(cause.jobs),
                    cause.key in blocking,
                    cause.infra,
                    cause.generic,
                    failing_test(cause) or "",
                    cause.blame,
                )


def _review_requests(change: StackChange) -> Iterator[Values]:
    for member in change.after.pulls:
        lines = (member.additions or 0) + (member.deletions or 0)
        for reviewer in member.reviewers:
            name = reviewer.name.lower()
            if reviewer.turn and reviewer.is_awaited and name in member.asked:
                yield change.stack.pk, member.number, name[:200], reviewer.turn.since, lines


def _landings(pull: PullRequest) -> Iterator[Values]:
    """A PR that only reverts others shows as their revert, and not as a land of its own."""
    answer = pull.answer
    if any(event.reverts for event in answer.events):
        return
    for event in answer.events:
        if event.kind in ("landed", "reverted") and event.at:
            first_land = event.kind == "landed" and not event.reland
            opened = answer.created_at if first_land else None
            yield (
                pull.pk,
                event.kind,
                event.at,
                (answer.author or "").lower()[:100],
                (event.revert_class or "")[:40],
                max(int((event.at - opened).total_seconds()), 0) if opened else None,
                to_json(event),
            )
