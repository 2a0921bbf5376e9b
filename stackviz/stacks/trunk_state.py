"""The trunk's CI: each commit's state, the jobs of recent ones, and how far a stack is behind."""

from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from django.utils import timezone
from msgspec.json import decode

from stackviz.rules.ci import jobs, sightings
from stackviz.rules.ci.history import TrunkRun
from stackviz.snapshot import Checks, CommitState
from stackviz.stacks import failure_history, repositories
from stackviz.stacks.encoding import to_json
from stackviz.stacks.merging import keep_details
from stackviz.stacks.models import CauseHit, Repository, TrunkChecks, TrunkCommit

RECENT = 20  # commits whose jobs are kept by name


def behind(repository: Repository, base_sha: str | None) -> int | None:
    """How many commits the trunk has after this one. None if it is not among those stored."""
    commits = TrunkCommit.objects.filter(repository=repository)
    if not (base := base_sha and commits.filter(oid=base_sha).values("committed_at").first()):
        return None
    # A stack's commits land in the same second, and only the recent ones have a known order.
    recent = TrunkChecks.objects.filter(repository=repository, sha=base_sha)
    depth = recent.values_list("depth", flat=True).first()
    if depth is not None:
        tip = TrunkChecks.objects.filter(repository=repository, depth=0).values("committed_at")
        return depth + commits.filter(committed_at__gt=tip[:1]).count()
    return commits.filter(committed_at__gt=base["committed_at"]).count()


def failing_jobs(repository: Repository, shas: Iterable[str]) -> dict[str, list[str]]:
    """By commit, for those whose jobs were read. Shards count as one job."""
    rows = TrunkChecks.objects.filter(repository=repository, sha__in=list(shas))
    runs = rows.exclude(run_json="").values_list("sha", "run_json")
    return {sha: sorted(decode(text, type=TrunkRun).failed) for sha, text in runs}


@transaction.atomic
def save_states(repository: Repository, states: list[CommitState]) -> None:
    """Takes the trunk's latest commits, tip first."""
    repositories.lock(repository)
    commits = TrunkCommit.objects.filter(repository=repository)
    for state in {commit.state for commit in states}:
        shas = [commit.sha for commit in states if commit.state == state]
        commits.filter(oid__in=shas).exclude(ci_state=state).update(ci_state=state)
    before = failure_history.recent_trunk_runs(repository)
    TrunkChecks.objects.filter(repository=repository, depth__isnull=False).update(depth=None)
    TrunkChecks.objects.bulk_create(
        [
            TrunkChecks(
                repository=repository,
                sha=commit.sha,
                committed_at=commit.at,
                depth=depth,
                counts=commit.counts,
                running=commit.running,
                read_at=timezone.now(),
                run_json=to_json(TrunkRun(sha=commit.sha, at=commit.at)),
            )
            for depth, commit in enumerate(states[:RECENT])
        ],
        update_conflicts=True,
        unique_fields=["repository", "sha"],
        update_fields=["committed_at", "depth", "counts", "running", "read_at"],
    )
    if {run.sha for run in before} - {commit.sha for commit in states[:RECENT]}:
        _judge_again(repository, before, timezone.now())


@transaction.atomic
def save_checks(repository: Repository, commits: Iterable[Checks]) -> set[str]:
    """Store the jobs of trunk commits. Returns the commits whose results changed."""
    repositories.lock(repository)
    now, changed, failures = timezone.now(), set(), []
    before = failure_history.recent_trunk_runs(repository)
    for checks in commits:
        row, _ = TrunkChecks.objects.get_or_create(
            repository=repository, sha=checks.sha, defaults={"read_at": now}
        )
        checks = keep_details(checks, row.checks) or checks
        if (text := to_json(checks)) != row.checks_json:
            changed.add(row.sha)
            failures.append(sightings.on_trunk(checks, row.committed_at or now))
        row.checks_json, row.run_json = text, to_json(TrunkRun.of(checks, row.committed_at))
        row.listed_counts, row.read_at = row.counts, now
        row.save()
    if changed:
        failure_history.record(repository, failures, now)
        _judge_again(repository, before, now)
    return changed


def _judge_again(repository: Repository, before: list[TrunkRun], now: datetime) -> None:
    runs = before + failure_history.recent_trunk_runs(repository)
    failure_history.judge_again(repository, {key for run in runs for key in run.keys}, now)
    # Dr. CI's line for a lint failure has another key than the trunk's log gives it.
    linted = {run.sha for run in runs if any(map(jobs.is_always_called_new, run.failed))}
    hits = CauseHit.objects.filter(repository=repository, blocking=True, stack__base_sha__in=linted)
    failure_history.judge_again(repository, set(hits.values_list("key", flat=True)), now)
