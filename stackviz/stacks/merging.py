"""Combining what two sources, or two moments, saw of one PR."""

from datetime import datetime

from msgspec.structs import asdict, replace

from stackviz.rules.history.events import EARLIEST
from stackviz.snapshot import Checks, Comment, PullSnapshot

# These describe one head commit, or one time that the PR was closed.
_OF_THE_HEAD = ("pushed_at", "files", "additions", "deletions", "mergeable")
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
        _forget_outdated(merged, newer)
    if newer.state == "OPEN":
        merged = replace(merged, **dict.fromkeys(_OF_A_CLOSE))
    if newer.title is not None and newer.observed_at:
        merged.missing = newer.missing
    if merged.state != "OPEN" and older.ancestry and older.ancestry.commits:
        merged.ancestry = older.ancestry  # its branch is deleted now, or another PR's
    merged.checks = _keep_details(merged.checks, older.checks)
    merged.trunk_checks = _keep_details(merged.trunk_checks, older.trunk_checks)
    return merged


def _forget_outdated(merged: PullSnapshot, newer: PullSnapshot) -> None:
    """A gap is not filled with what the newer snapshot's other keys may contradict."""
    if newer.reviews is not None:
        merged.review_decision = newer.review_decision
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
        return (incoming.observed_at or EARLIEST) >= (stored.observed_at or EARLIEST)
    if incoming.updated_at or stored.updated_at:
        return incoming.updated_at is not None
    if incoming.comments is None or stored.comments is None:
        return True
    # Of two undated files, the one with less of the thread was saved first.
    return _thread_reach(incoming.comments) >= _thread_reach(stored.comments)


def _thread_reach(comments: list[Comment]) -> tuple[datetime, int]:
    latest = max((comment.created_at or EARLIEST for comment in comments), default=EARLIEST)
    return latest, len(comments)


def _keep_details(checks: Checks | None, older: Checks | None) -> Checks | None:
    """An excerpt costs a log download, so it is kept for as long as its job is."""
    if not checks or not checks.failed or not older or not older.failed:
        return checks
    excerpts = {check.id: check.excerpt for check in older.failed if check.id}
    failed = [
        replace(check, excerpt=excerpts.get(check.id or 0)) if check.excerpt is None else check
        for check in checks.failed
    ]
    return replace(checks, failed=failed)
