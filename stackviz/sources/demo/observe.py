"""What GitHub would have said about an invented PR at a given moment."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from stackviz.snapshot import (
    Ancestry,
    Checks,
    Comment,
    FailedCheck,
    Incident,
    OrigCommit,
    Patch,
    PullSnapshot,
    ReviewEvent,
    ReviewThread,
    StateChange,
    TrunkBreak,
)
from stackviz.sources.checks import set_errors
from stackviz.sources.demo import NAME, changes, jobs, logs, text
from stackviz.sources.demo.pulls import Pull, Push, sha
from stackviz.sources.demo.text import Fail

_FIRST_RESULTS = timedelta(minutes=15)
_HISTORY_DEPTH = 10


def last_change(pull: Pull, at: datetime) -> datetime | None:
    """None while the PR does not exist."""
    times = [
        *(push.at for push in pull.pushes),
        *(comment.created_at for comment in pull.comments),
        *(review.submitted_at for review in pull.reviews),
        *(request.at for request in pull.requests),
        *(said.created_at for thread in pull.threads for said in thread.comments),
        *(change.at for change in pull.changes),
    ]
    return max((time for time in times if time and time <= at), default=None)


def snapshot(pull: Pull, at: datetime, incidents: Sequence[Incident]) -> PullSnapshot:
    push = pull.head(at)
    closed = pull.closed_by(at)
    state_changes = [change for change in pull.changes if change.at <= at]
    comments = [c for c in pull.comments if c.created_at and c.created_at <= at]
    listing = text.stack_list(push.listed, pull.number)
    if pull.mode == "direct":
        comments.insert(0, Comment(author=pull.author, body=listing, created_at=pull.pushes[0].at))
    additions, deletions = changes.size(pull, push)
    seen = PullSnapshot(
        number=pull.number,
        observed_at=at,
        title=pull.title,
        body=f"{listing}\n{pull.body}" if pull.mode == "classic" else pull.body,
        author=pull.author,
        state="CLOSED" if closed else "OPEN",
        draft=pull.draft,
        created_at=pull.pushes[0].at,
        updated_at=last_change(pull, at),
        closed_at=state_changes[-1].at if closed else None,
        head_ref=pull.head_ref,
        head_sha=push.sha,
        pushed_at=push.at,
        base_ref=_base_ref(pull),
        from_fork=False,
        mergeable="CONFLICTING" if pull.conflicts else "MERGEABLE",
        labels=[*pull.labels, "ciflow/trunk", *["Merged", "Reverted"][: len(state_changes)]],
        comments=[_drci(pull, push, at, [] if closed else incidents), *comments],
        state_changes=state_changes,
        files=changes.files(pull),
        additions=additions,
        deletions=deletions,
        patches=[_patch(pull, each) for each in pull.pushes if each.at <= at],
        checks=checks(push, jobs.EVERY_PUSH),
        trunk_break=_trunk_break(pull, state_changes),
        ancestry=_ancestry(pull, push) if pull.ancestry_known and pull.mode != "branches" else None,
    )
    _add_reviews(seen, pull, at)
    return seen


def _add_reviews(seen: PullSnapshot, pull: Pull, at: datetime) -> None:
    seen.reviews = [
        replace(review, commit=pull.head(review.submitted_at).sha)
        for review in pull.reviews
        if review.submitted_at and review.submitted_at <= at
    ]
    verdicts = [review.state for review in seen.reviews if review.state != "COMMENTED"]
    seen.review_decision = verdicts[-1] if verdicts else "REVIEW_REQUIRED"
    first = [ReviewEvent(kind="requested", at=pull.pushes[0].at, reviewer=n) for n in pull.asked]
    seen.review_events = [event for event in first + pull.requests if event.at <= at]
    reviewed_at = seen.reviews[-1].submitted_at if seen.reviews else None
    standing = [e for e in seen.review_events if not reviewed_at or e.at > reviewed_at]
    seen.review_requests = [event.reviewer for event in standing if event.reviewer]
    seen.code_owners = [name for name in seen.review_requests if "/" in name]
    seen.threads = [
        ReviewThread(path=changes.files(pull)[0], line=line, resolved=resolved, comments=said)
        for line, comments, resolved in pull.threads
        if (said := [each for each in comments if each.created_at and each.created_at <= at])
    ]


def _patch(pull: Pull, push: Push) -> Patch:
    parent = pull.open_parent(push.at)
    return changes.patch(pull, push, parent.head(push.at) if parent else None)


def _trunk_break(pull: Pull, state_changes: list[StateChange]) -> TrunkBreak | None:
    if not pull.broke or len(state_changes) < 2:
        return None
    landed, reverted = state_changes[:2]
    job = _failed_check(Push(landed.at, landed.commit or "", [], []), pull.broke[0])
    ran_before = [job.name] if job.name in jobs.EVERY_PUSH else []
    return TrunkBreak(reverted_at=reverted.at, jobs=[job], ran_before=ran_before)


def _base_ref(pull: Pull) -> str:
    if pull.mode == "classic":
        return pull.head_ref.replace("/head", "/base")
    return pull.under.head_ref if pull.under else "main"


def _drci(pull: Pull, push: Push, at: datetime, incidents: Sequence[Incident]) -> Comment:
    reported = push.sha if at - push.at > _FIRST_RESULTS else None
    failures = [failure for failure in push.failures if failure.category != "retried"]
    return Comment(
        author="pytorch-bot",
        body=text.drci_comment(NAME, pull.number, reported, failures, push.running, incidents),
        created_at=pull.pushes[0].at,
        updated_at=min(at, push.at + timedelta(hours=2)),
    )


def checks(push: Push, job_names: Sequence[str]) -> Checks:
    failed = [_failed_check(push, each) for each in push.failures if each.category != "retried"]
    failed_names = {check.name for check in failed}
    rest = [job for job in job_names if job not in failed_names]
    finished = len(rest) - push.running
    return Checks(
        sha=push.sha,
        passed_count=finished,
        failed_count=len(failed),
        running_count=push.running,
        passed=rest[:finished],
        failed=failed,
        running=rest[finished:],
        earlier=[_failed_check(push, each) for each in push.failures if each.category == "retried"],
    )


def _failed_check(push: Push, failure: Fail) -> FailedCheck:
    check = FailedCheck(
        name=failure.job,
        outcome="cancelled" if failure.category == "cancelled" else "failed",
        id=text.job_id(push.sha, failure.job),
        url=text.job_url(NAME, push.sha, failure.job),
        finished_at=push.at + _FIRST_RESULTS,
    )
    if failure.log:
        set_errors(check, logs.read(failure.log, failure.job.partition(" (")[0]))
    return check


def _ancestry(pull: Pull, push: Push) -> Ancestry:
    """The PRs under this one, as they were when it was last pushed."""
    commits: list[OrigCommit] = []
    lower: Pull | None = pull
    while lower and len(commits) < _HISTORY_DEPTH and not lower.closed_by(push.at):
        head = lower.head(push.at).sha
        message = f"{lower.title}\n\nPull-Request: {text.pull_url(NAME, lower.number)}"
        commits.append(OrigCommit(oid=sha("orig", head), tree=sha("tree", head), message=message))
        lower = lower.under
    return Ancestry(commits=commits, trunk="main", base_sha=push.base or sha("main"))
