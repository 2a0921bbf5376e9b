"""What GitHub would have said about an invented PR at a given moment."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from stackviz.snapshot import (
    Ancestry,
    Checks,
    Comment,
    FailedCheck,
    Incident,
    OrigCommit,
    PullSnapshot,
)
from stackviz.sources.demo import NAME, jobs, text
from stackviz.sources.demo.builder import Pull, Push, sha

_FIRST_RESULTS = timedelta(minutes=15)
_HISTORY_DEPTH = 10


def last_change(pull: Pull, at: datetime) -> datetime | None:
    """None while the PR does not exist."""
    times = [
        *(push.at for push in pull.pushes),
        *(comment.created_at for comment in pull.comments),
        *(review.submitted_at for review in pull.reviews),
        *(change.at for change in pull.changes),
    ]
    return max((time for time in times if time and time <= at), default=None)


def snapshot(pull: Pull, at: datetime, incidents: Sequence[Incident]) -> PullSnapshot:
    push = _head(pull, at)
    closed = pull.closed_by(at)
    changes = [change for change in pull.changes if change.at <= at]
    reviews = [r for r in pull.reviews if r.submitted_at and r.submitted_at <= at]
    comments = [c for c in pull.comments if c.created_at and c.created_at <= at]
    listing = text.stack_list(push.listed, pull.number)
    if pull.mode == "direct":
        comments.insert(0, Comment(author=pull.author, body=listing, created_at=pull.pushes[0].at))
    return PullSnapshot(
        number=pull.number,
        observed_at=at,
        title=pull.title,
        body=f"{listing}\n{pull.body}" if pull.mode == "classic" else pull.body,
        author=pull.author,
        state="CLOSED" if closed else "OPEN",
        draft=pull.draft,
        created_at=pull.pushes[0].at,
        updated_at=last_change(pull, at),
        closed_at=changes[-1].at if closed else None,
        head_ref=pull.head_ref,
        head_sha=push.sha,
        pushed_at=push.at,
        base_ref=_base_ref(pull),
        from_fork=False,
        mergeable="CONFLICTING" if pull.conflicts else "MERGEABLE",
        review_decision=reviews[-1].state if reviews else "REVIEW_REQUIRED",
        labels=[*pull.labels, "ciflow/trunk", *["Merged", "Reverted"][: len(changes)]],
        comments=[_drci(pull, push, at, [] if closed else incidents), *comments],
        reviews=reviews,
        review_requests=[] if reviews else pull.asked,
        state_changes=changes,
        files=["lumen/__init__.py"],
        checks=_checks(push),
        ancestry=_ancestry(pull, push) if pull.ancestry_known and pull.mode != "branches" else None,
    )


def _head(pull: Pull, at: datetime) -> Push:
    return [push for push in pull.pushes if push.at <= at][-1]


def _base_ref(pull: Pull) -> str:
    if pull.mode == "classic":
        return pull.head_ref.replace("/head", "/base")
    return pull.under.head_ref if pull.under else "main"


def _drci(pull: Pull, push: Push, at: datetime, incidents: Sequence[Incident]) -> Comment:
    reported = push.sha if at - push.at > _FIRST_RESULTS else None
    return Comment(
        author="pytorch-bot",
        body=text.drci_comment(NAME, pull.number, reported, push.failures, push.running, incidents),
        created_at=pull.pushes[0].at,
        updated_at=min(at, push.at + timedelta(hours=2)),
    )


def _checks(push: Push) -> Checks:
    failed = [
        FailedCheck(
            name=failure.job,
            outcome="cancelled" if failure.category == "cancelled" else "failed",
            id=text.job_id(push.sha, failure.job),
            url=text.job_url(NAME, push.sha, failure.job),
            finished_at=push.at + _FIRST_RESULTS,
        )
        for failure in push.failures
    ]
    failed_names = {check.name for check in failed}
    rest = [job for job in jobs.EVERY_PUSH if job not in failed_names]
    finished = len(rest) - push.running
    return Checks(
        sha=push.sha,
        passed_count=finished,
        failed_count=len(failed),
        running_count=push.running,
        passed=rest[:finished],
        failed=failed,
        running=rest[finished:],
    )


def _ancestry(pull: Pull, push: Push) -> Ancestry:
    """The PRs under this one, as they were when it was last pushed."""
    commits: list[OrigCommit] = []
    lower: Pull | None = pull
    while lower and len(commits) < _HISTORY_DEPTH and not lower.closed_by(push.at):
        head = _head(lower, push.at).sha
        message = f"{lower.title}\n\nPull-Request: {text.pull_url(NAME, lower.number)}"
        commits.append(OrigCommit(oid=sha("orig", head), tree=sha("tree", head), message=message))
        lower = lower.under
    return Ancestry(commits=commits, trunk="main", base_sha=sha("main", push.at.date()))
