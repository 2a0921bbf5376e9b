"""What `gh pr view --json` prints. The user chooses the keys, so nearly all are optional."""

from datetime import datetime
from typing import Annotated, TypeVar

from msgspec import Meta, Raw, Struct, field

Time = Annotated[datetime, Meta(tz=True)] | None
Number = Annotated[int, Meta(ge=1, lt=10**9)]
Count = Annotated[int, Meta(ge=0, lt=10**9)]
Login = Annotated[str, Meta(max_length=100)]
# Both limits are far above GitHub's own.
MAX_LINE_LENGTH = 10_000
Line = Annotated[str, Meta(max_length=MAX_LINE_LENGTH)]
_Item = TypeVar("_Item")
Items = Annotated[list[_Item], Meta(max_length=50_000)]


class Shape(Struct, rename="camel", gc=False):
    pass


class Actor(Shape):
    login: Login | None = None
    is_bot: bool = field(default=False, name="is_bot")


class RequestedReviewer(Actor):
    """A team has a slug, and no login."""

    slug: Annotated[str, Meta(max_length=200)] | None = None


class Commit(Shape):
    oid: Line | None = None
    committed_date: Time = None


class Label(Shape):
    name: Line


class File(Shape):
    path: Line


class Comment(Shape):
    body: str | None = None
    author: Actor | None = None
    author_association: Line | None = None
    created_at: Time = None
    updated_at: Time = None
    url: Line | None = None


class Review(Shape):
    state: Line
    body: str | None = None
    author: Actor | None = None
    author_association: Line | None = None
    submitted_at: Time = None
    commit: Commit | None = None


class Check(Shape):
    """A check run, or a commit status: that has `context`, `state` and `target_url`."""

    name: Line | None = None
    workflow_name: Line | None = None
    status: Line | None = None
    conclusion: Line | None = None
    details_url: Line | None = None
    started_at: Time = None
    completed_at: Time = None
    summary: str | None = None
    context: Line | None = None
    state: Line | None = None
    target_url: Line | None = None
    is_required: bool | None = None


class AutoMerge(Shape):
    enabled_at: Time = None
    enabled_by: Actor | None = None


class QueueEntry(Shape):
    position: Count | None = None
    state: Line | None = None
    enqueued_at: Time = None


class Pull(Shape):
    number: Number | None = None
    url: Line | None = None
    title: Line | None = None
    body: str | None = None
    author: Actor | None = None
    state: Line | None = None
    is_draft: bool | None = None
    created_at: Time = None
    updated_at: Time = None
    closed_at: Time = None
    merged_at: Time = None
    merged_by: Actor | None = None
    merge_commit: Commit | None = None
    head_ref_name: Line | None = None
    head_ref_oid: Line | None = None
    base_ref_name: Line | None = None
    base_ref_oid: Line | None = None
    is_cross_repository: bool | None = None
    head_repository_owner: Actor | None = None
    mergeable: Line | None = None
    merge_state_status: Line | None = None
    auto_merge_request: AutoMerge | None = None
    merge_queue_entry: QueueEntry | None = None
    is_in_merge_queue: bool | None = None
    review_decision: Line | None = None
    labels: Items[Label] | None = None
    comments: Items[Comment] | None = None
    reviews: Items[Review] | None = None
    latest_reviews: Items[Review] | None = None
    review_requests: Items[RequestedReviewer] | None = None
    commits: Items[Commit] | None = None
    files: Items[File] | None = None
    changed_files: int | None = None
    additions: Count | None = None
    deletions: Count | None = None
    status_check_rollup: Items[Check] | None = None


class Foreign(Struct):
    """Keys that GitHub's other formats have, and `gh` never prints."""

    action: Raw = Raw()
    sender: Raw = Raw()
    hook_id: Raw = Raw()
    issue: Raw = Raw()
    pull_request: Raw = Raw()
    html_url: Raw = Raw()
    head: Raw = Raw()
