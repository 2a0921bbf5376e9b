"""What reviewers ask of the stored data: where to start, what was said, who has how much to do."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Min, QuerySet, Sum
from msgspec.structs import replace

from stackviz.formats.stack_list import without_stack_lists
from stackviz.rules.answers import Member, Reviewer, StackAnswer
from stackviz.rules.history.events import EARLIEST
from stackviz.rules.review.remarks import is_discussion
from stackviz.snapshot import Comment, ReviewThread
from stackviz.stacks.models import PullRequest, ReviewRequest, Stack

LATEST_COMMENTS = 5


@dataclass(frozen=True)
class ReviewQueue:
    """The PRs of one stack that wait for one person's review."""

    start: int
    pulls: list[int]  # bottom first
    changed: list[int]  # those of them that changed since this person's review
    additions: int | None
    deletions: int | None
    since: datetime | None  # the longest wait


def review_queue(stack: StackAnswer, login: str) -> ReviewQueue | None:
    """They start at the lowest PR that holds something new to them."""
    owed = [(member, reviewer) for member in stack.pulls if (reviewer := _awaited(member, login))]
    if not owed:
        return None
    unread = (member for member, reviewer in owed if not _has_nothing_new(reviewer))
    times = (reviewer.turn.since for _, reviewer in owed if reviewer.turn)
    return ReviewQueue(
        start=next(unread, owed[0][0]).number,
        pulls=[member.number for member, _ in owed],
        changed=[member.number for member, reviewer in owed if reviewer.since_review == "changed"],
        additions=_total([member.additions for member, _ in owed]),
        deletions=_total([member.deletions for member, _ in owed]),
        since=min(filter(None, times), default=None),
    )


def _awaited(member: Member, login: str) -> Reviewer | None:
    """The person themselves if they were asked, or else their team."""
    if login.lower() not in member.asked:
        return None
    found = [each for each in member.reviewers if each.is_awaited and each.includes(login)]
    return min(found, key=lambda reviewer: bool(reviewer.members), default=None)


def _has_nothing_new(reviewer: Reviewer) -> bool:
    only_moved = reviewer.since_review in ("same", "rebased")
    return only_moved and reviewer.state in ("approved", "dismissed")


def _total(sizes: list[int | None]) -> int | None:
    return None if None in sizes else sum(size or 0 for size in sizes)


@dataclass(frozen=True)
class ReviewLoad:
    reviewer: str  # a login or a team, in lower case
    pulls: int
    stacks: int
    lines: int
    since: datetime | None  # the longest wait


def review_load(stacks: QuerySet[Stack]) -> list[ReviewLoad]:
    """Who owes these stacks how much review, the busiest first."""
    rows = (
        ReviewRequest.objects.filter(stack__in=stacks.order_by().values("pk"))
        .values_list("reviewer")
        .annotate(pulls=Count("pk"), stacks=Count("stack", distinct=True))
        .annotate(size=Sum("lines"), oldest=Min("since"))
        .order_by("-pulls", "reviewer")
    )
    return [ReviewLoad(*row) for row in rows]


@dataclass(frozen=True)
class Discussion:
    """The texts of a PR's Review part. They are Markdown, as their authors wrote it."""

    description: str  # without the stack list
    files: list[str] | None
    threads: list[ReviewThread] | None  # the open ones
    comments: list[Comment]  # the latest by people, oldest first


def discussion(pull: PullRequest) -> Discussion:
    if not (snapshot := pull.snapshot):
        return Discussion("", None, None, [])
    said = [comment for comment in snapshot.comments or [] if is_discussion(comment)]
    said += [
        Comment(author=each.author, body=each.body, created_at=each.submitted_at, url=each.url)
        for each in snapshot.reviews or []
        if each.state != "PENDING" and is_discussion(each)
    ]
    said.sort(key=lambda comment: comment.created_at or EARLIEST)
    return Discussion(
        description=without_stack_lists(snapshot.body or ""),
        files=snapshot.files,
        threads=snapshot.threads and [thread for thread in snapshot.threads if not thread.resolved],
        comments=[replace(c, body=without_stack_lists(c.body)) for c in said[-LATEST_COMMENTS:]],
    )
