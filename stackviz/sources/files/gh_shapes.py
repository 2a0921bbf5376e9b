"""What `gh pr view --json` prints. The user chooses the keys, so nearly all are optional."""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

Time = Annotated[datetime, Meta(tz=True)] | None
Number = Annotated[int, Meta(ge=1, lt=10**9)]
Login = Annotated[str, Meta(max_length=100)]


class Shape(Struct, rename="camel", gc=False):
    pass


class Actor(Shape):
    login: Login | None = None  # a team has none


class Commit(Shape):
    oid: str | None = None
    committed_date: Time = None


class Label(Shape):
    name: str


class File(Shape):
    path: str


class Comment(Shape):
    body: str | None = None
    author: Actor | None = None
    author_association: str | None = None
    created_at: Time = None
    updated_at: Time = None
    url: str | None = None


class Review(Shape):
    state: str
    body: str | None = None
    author: Actor | None = None
    author_association: str | None = None
    submitted_at: Time = None


class Check(Shape):
    """A check run, or a commit status: that has `context`, `state` and `target_url`."""

    name: str | None = None
    workflow_name: str | None = None
    status: str | None = None
    conclusion: str | None = None
    details_url: str | None = None
    started_at: Time = None
    completed_at: Time = None
    summary: str | None = None
    context: str | None = None
    state: str | None = None
    target_url: str | None = None


class Pull(Shape):
    number: Number | None = None
    url: str | None = None
    title: str | None = None
    body: str | None = None
    author: Actor | None = None
    state: str | None = None
    is_draft: bool | None = None
    created_at: Time = None
    updated_at: Time = None
    closed_at: Time = None
    merged_at: Time = None
    merged_by: Actor | None = None
    merge_commit: Commit | None = None
    head_ref_name: str | None = None
    head_ref_oid: str | None = None
    base_ref_name: str | None = None
    base_ref_oid: str | None = None
    is_cross_repository: bool | None = None
    head_repository_owner: Actor | None = None
    mergeable: str | None = None
    review_decision: str | None = None
    labels: list[Label] | None = None
    comments: list[Comment] | None = None
    reviews: list[Review] | None = None
    latest_reviews: list[Review] | None = None
    review_requests: list[Actor] | None = None
    commits: list[Commit] | None = None
    files: list[File] | None = None
    changed_files: int | None = None
    status_check_rollup: list[Check] | None = None
