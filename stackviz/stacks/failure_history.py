"""The history of failures by cause: what the rules read of it, and how it grows."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import asdict, fields
from datetime import datetime, timedelta
from functools import cached_property

from django.db.models import Exists, OuterRef
from msgspec.json import decode

from stackviz.rules.ci.history import CommitFailures, FailureHistory, Sighting, TrunkRun
from stackviz.stacks.batching import batched
from stackviz.stacks.models import (
    CauseHit,
    FailureSighting,
    PullRequest,
    Repository,
    Stack,
    TrunkChecks,
)

KEEP = timedelta(days=30)
_LATEST = 40  # sightings of one cause, so that a common one costs no more than a rare one
_PAGE = 5 * _LATEST
_FIELDS = [field.name for field in fields(Sighting)]
_LENGTHS = {"sha": 64, "author": 100}


class StoredHistory(FailureHistory):
    """For one rebuild. It reads nothing until it is asked, and nothing twice."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        self.covers_every_stack = repository.followed or repository.demo
        self._sightings: dict[str, list[Sighting]] = {}

    def sightings(self, keys: Collection[str]) -> dict[str, list[Sighting]]:
        unread = sorted(set(keys) - self._sightings.keys())
        while unread:
            asked = unread[:_PAGE]
            rows = FailureSighting.objects.filter(repository=self.repository, key__in=asked)
            pulls = PullRequest.objects.filter(repository=self.repository, number=OuterRef("pull"))
            rows = rows.annotate(pushed_since=Exists(pulls.exclude(head_sha=OuterRef("sha"))))
            page = list(rows.order_by("key", "-at").values_list(*_FIELDS)[:_PAGE])
            found = defaultdict(list)
            for values in page:
                found[values[0]].append(Sighting(*values))
            if len(page) == _PAGE:
                # The page cut the last key short. Ask for it again, unless it has enough already.
                last = page[-1][0]
                enough = len(found[last]) >= _LATEST
                asked = [key for key in asked if key < last or (key == last and enough)]
            self._sightings |= {key: found[key][:_LATEST] for key in asked}
            unread = unread[len(asked) :]
        return self._sightings

    @cached_property
    def _trunk(self) -> list[TrunkRun]:
        return recent_trunk_runs(self.repository)

    def trunk(self) -> list[TrunkRun]:
        return self._trunk


def recent_trunk_runs(repository: Repository) -> list[TrunkRun]:
    """Oldest first."""
    recent = TrunkChecks.objects.filter(repository=repository, depth__isnull=False)
    texts = recent.order_by("-depth").values_list("run_json", flat=True)
    return [decode(text, type=TrunkRun) for text in texts]


def record(repository: Repository, commits: list[CommitFailures], now: datetime) -> None:
    """Needs the repository's lock. Other stacks with these causes become due to be judged again."""
    by_commit = {(commit.sha[:64], commit.pull): commit for commit in commits}
    rows = FailureSighting.objects.filter(repository=repository)
    known_rows = rows.filter(sha__in={sha for sha, _ in by_commit}).values_list(
        "pk", "sha", "pull", "key", "job", "passed_on_rerun", "called_flaky", named=True
    )
    stored = {
        (row.sha, row.pull, row.key): row for row in known_rows if (row.sha, row.pull) in by_commit
    }
    new, reran, called_flaky = [], {}, []
    for place, commit in by_commit.items():
        for seen in commit.sightings:
            if not (known := stored.pop((*place, seen.key), None)):
                new += [seen] if commit.open or seen.at >= now - KEEP else []
            elif seen.passed_on_rerun and not known.passed_on_rerun:
                reran[known.pk] = seen.key
            elif seen.called_flaky and not known.called_flaky:
                called_flaky.append(known.pk)
    # What the commit no longer shows at all, as Dr. CI drops a job that has passed.
    for gone in stored.values():
        if not gone.passed_on_rerun and gone.job in by_commit[gone.sha, gone.pull].passed:
            reran[gone.pk] = gone.key
    FailureSighting.objects.bulk_create((_row(repository, seen) for seen in new), batch_size=500)
    rows.filter(pk__in=reran).update(passed_on_rerun=True)
    rows.filter(pk__in=called_flaky).update(called_flaky=True)
    telling = {seen.key for seen in new if not seen.called_flaky} | set(reran.values())
    judge_again(repository, telling, now)
    judge_again(repository, {seen.key for seen in new} - telling, now, blocked_only=True)


def _row(repository: Repository, seen: Sighting) -> FailureSighting:
    values = asdict(seen)
    del values["pushed_since"]
    values |= {name: values[name][:length] for name, length in _LENGTHS.items()}
    return FailureSighting(repository=repository, **values)


def judge_again(
    repository: Repository, keys: Iterable[str], now: datetime, *, blocked_only: bool = False
) -> None:
    """Later, so that one PR's change does not wait for every stack that shares a cause with it."""
    for batch in batched(sorted(keys), 500):
        hits = CauseHit.objects.filter(repository=repository, key__in=batch)
        hits = hits.filter(blocking=True) if blocked_only else hits
        stacks = Stack.objects.filter(pk__in=hits.values("stack"))
        stacks.exclude(look_again_at__lte=now).update(look_again_at=now)


def prune(now: datetime) -> None:
    FailureSighting.objects.filter(at__lt=now - KEEP).delete()
    TrunkChecks.objects.filter(depth=None, read_at__lt=now - KEEP).delete()
