"""Combining what two sources, or two moments, saw of one PR."""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import asdict, replace

from stackviz.formats.skipped_jobs import SkippedJobs
from stackviz.rules.history.events import EARLIEST
from stackviz.snapshot import Checks, Comment, FailedCheck, PullSnapshot

# These describe one head commit, or one time that the PR was closed.
_OF_THE_HEAD = ("trunk_checks", "pushed_at", "files", "additions", "deletions", "mergeable")
_OF_A_CLOSE = ("closed_at", "merged_at")


def merge_snapshots(stored: PullSnapshot | None, incoming: PullSnapshot) -> PullSnapshot:
    """The newer one wins, and the older one fills its gaps."""
    if incoming.checks and incoming.checks.sha is None:
        incoming = replace(incoming, checks=replace(incoming.checks, sha=incoming.head_sha))
    if stored is None:
        return incoming
    newer, older = (incoming, stored) if _supersedes(incoming, stored) else (stored, incoming)
    merged = replace(older, **{k: v for k, v in asdict(newer).items() if v is not None})
    if newer.head_sha and older.head_sha and newer.head_sha != older.head_sha:
        merged = replace(merged, **{name: getattr(newer, name) for name in _OF_THE_HEAD})
    elif newer.mergeable == "UNKNOWN":  # GitHub is only working it out again
        merged.mergeable = older.mergeable or newer.mergeable
    if newer.updated_at and older.updated_at and newer.updated_at > older.updated_at:
        _forget_outdated(merged, newer, older)
    if newer.state == "OPEN":
        merged = replace(merged, **dict.fromkeys(_OF_A_CLOSE))
    if newer.title is not None and newer.observed_at:
        merged.missing = newer.missing
    if merged.state != "OPEN" and older.ancestry and older.ancestry.commits:
        merged.ancestry = older.ancestry  # its branch is deleted now, or another PR's
    merged.checks = keep_details(merged.checks, older.checks)
    merged.trunk_checks = keep_details(merged.trunk_checks, older.trunk_checks)
    return merged


def _forget_outdated(merged: PullSnapshot, newer: PullSnapshot, older: PullSnapshot) -> None:
    """A gap is not filled with what the newer snapshot's other keys may contradict."""
    if newer.reviews is not None:
        merged.review_decision = newer.review_decision
    if newer.reviews and newer.review_requests is None and older.review_requests:
        # A review ends its author's request.
        done = {review.author for review in newer.reviews if review not in (older.reviews or [])}
        merged.review_requests = [name for name in older.review_requests if name not in done]
    if merged.merge_state and not newer.merge_state:
        merged.merge_state = replace(
            merged.merge_state, status=None, queue_entry=None, auto_merge=None
        )
    if newer.checks:
        merged.head_sha = newer.head_sha
    elif newer.head_sha and merged.checks and merged.checks.sha is None:
        merged.checks = None
    elif not newer.head_sha and newer.comments is not None:
        merged.head_sha = None  # Dr. CI's commit, or else the checks', stands in


def _supersedes(incoming: PullSnapshot, stored: PullSnapshot) -> bool:
    if incoming.updated_at and stored.updated_at and incoming.updated_at != stored.updated_at:
        return incoming.updated_at > stored.updated_at
    if incoming.observed_at or stored.observed_at:
        # Live reads are stored in the order in which they were made, whatever the clock says.
        return incoming.observed_at is not None
    if incoming.updated_at or stored.updated_at:
        return incoming.updated_at is not None
    if incoming.comments is None or stored.comments is None:
        return True
    # Of two undated files, the one with less of the thread was saved first.
    return _thread_reach(incoming.comments) >= _thread_reach(stored.comments)


def _thread_reach(comments: list[Comment]) -> tuple[datetime, int]:
    latest = max((comment.created_at or EARLIEST for comment in comments), default=EARLIEST)
    return latest, len(comments)


def keep_details(checks: Checks | None, older: Checks | None) -> Checks | None:
    """What an older list of the same commit's checks knew, and this one does not."""
    if not checks or not older or checks is older or checks.sha != older.sha:
        return checks
    return _keep_logs(_keep_failures(checks, older), older)


def _keep_failures(checks: Checks, older: Checks) -> Checks:
    """A failure stands until its job runs again, but GitHub may list only a run that skips it."""
    ran = {*checks.started_names, *checks.neutral}
    gone = {
        check.name: check
        for check in [*older.unlisted, *(older.failed or [])]
        if check.name not in ran and check.outcome != "awaiting_approval"
    }
    if not gone:
        return checks
    skipped = SkippedJobs(name for name in checks.skipped if name not in ran)
    standing = [
        replace(check, superseded=check.superseded or check.outcome == "cancelled")
        for name, check in gone.items()
        if name in skipped
    ]
    if checks.failed is None or checks.running_count:  # a job is listed only when its turn comes
        checks = replace(checks, unlisted=[gone[name] for name in gone if name not in skipped])
    if not standing:
        return checks
    return replace(
        checks,
        failed=sorted([*(checks.failed or []), *standing], key=lambda check: check.name),
        failed_count=checks.failed_count + len(standing),
        skipped=[name for name in checks.skipped if name not in gone],
    )


def _keep_logs(checks: Checks, older: Checks) -> Checks:
    """What a job's log said costs a download, so it is kept for as long as its commit is."""
    known = {check.id: check for check in [*older.earlier, *(older.failed or [])] if check.id}
    if not known:
        return checks

    def filled(check: FailedCheck) -> FailedCheck:
        if not (old := known.get(check.id or 0)):
            return check
        read = old if check.errors is None else check
        excerpt = check.excerpt or old.excerpt
        return replace(check, excerpt=excerpt, errors=read.errors, more_errors=read.more_errors)

    earlier = {check.id: check for check in [*_run_again(older, checks), *checks.earlier]}
    return replace(
        checks,
        failed=checks.failed and [*map(filled, checks.failed)],
        earlier=[*map(filled, earlier.values())],
    )


def _run_again(older: Checks, checks: Checks) -> Iterator[FailedCheck]:
    """GitHub may list only a job's last attempt."""
    failing = {check.name: check for check in checks.failed or []}
    others = {*(checks.passed or []), *(checks.running or [])}
    current = {check.id for check in failing.values()}
    yield from (old for old in older.earlier if old.id not in current)
    for old in older.failed or []:
        new = failing.get(old.name)
        ended_later = (
            new and new.finished_at and old.finished_at and new.finished_at > old.finished_at
        )
        if old.errors and old.id not in current and (ended_later or old.name in others):
            yield old
