"""The JSON that the API, the commands and webhooks share. Other programs rely on these names.

Every key is always present, and a value that is not known is null.
"""

from datetime import datetime
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from stackviz.rules.answers import (
    ActionKind,
    Blame,
    CIState,
    OrderSource,
    SinceReview,
    State,
    Tone,
    Verdict,
    Wait,
)
from stackviz.stacks import models

MAX_PAGE = 10_000
MAX_NAMED = 40  # numbers, branches or heads in one request
TIME_HEADER = "Stackviz-Time"  # the server's clock, finer than in `Date`

Item = TypeVar("Item")


class Page(Struct, Generic[Item]):
    """`count` is the number of matches, on this page or not."""

    items: list[Item]
    count: int


class Error(Struct):
    detail: str


class Action(Struct):
    """A next step, with the command or link that takes it."""

    kind: ActionKind
    pull: int
    actor: str | None
    text: str
    command: str | None
    url: str | None


class Failure(Struct):
    """One failed job."""

    job: str
    category: str
    blocking: bool
    excerpt: str | None
    url: str | None
    hud_url: str | None
    issues: list[int]
    note: str | None
    cause: str
    other_causes: list[str]


class Cause(Struct):
    """Failures with the same error."""

    text: str
    jobs: list[str]
    blocking: bool
    infra: bool
    origin: int | None
    origin_certain: bool
    generic: bool
    fixed_by: int | None
    trend: str | None
    reproduce: str | None
    key: str
    blame: Blame
    evidence: list[str]
    log: list[str]
    telling: int | None
    log_url: str | None
    action: Action | None
    test: str | None
    consequences: list[str]


class CI(Struct):
    """What the checks and Dr. CI say about a PR's head commit."""

    state: CIState
    sha: str | None
    pending: int
    passed: int | None
    incidents: list[str]
    failures: list[Failure]
    causes: list[Cause]
    fixed: list[str]
    report_sha: str | None
    report_at: datetime | None
    report_outdated: bool
    deferred: bool
    note: str | None


class Blocker(Struct):
    """One reason why a PR cannot land. Its text is a clause that follows the PR's number."""

    kind: str
    pull: int
    text: str
    actor: str | None
    needs_action: bool
    holds_up: int
    inherited_from: int | None
    since: datetime | None


class Turn(Struct):
    """Why a reviewer must act or, for the reason "reviewed", why the author must answer them."""

    reason: str
    since: datetime | None


class Reviewer(Struct):
    """A person or team that reviews a PR, and what has changed since they last did."""

    name: str
    state: str
    since_review: SinceReview
    turn: Turn | None
    reviewed_at: datetime | None
    reviewed_sha: str | None
    changed_files: list[str]
    diff_url: str | None
    diff_command: str | None
    code_owner: bool


class Event(Struct):
    """A step in a PR's history."""

    kind: str
    at: datetime | None
    actor: str | None
    reason: str | None
    revert_class: str | None
    inferred: bool
    url: str | None
    sha: str | None
    via: int | None
    method: str | None
    flags: list[str]
    checks: list[str]
    follow_up: str | None
    others: list[int]
    reland: bool


class Push(Struct):
    """One head commit and its CI result."""

    sha: str
    at: datetime | None
    ci_state: CIState
    change: SinceReview


class RevertPreview(Struct):
    """What reverting a landed PR would do."""

    takes: list[int]
    strands: list[int]
    command: str | None


class BrokenJob(Struct):
    """A job that a reverted PR broke on the trunk."""

    name: str
    url: str | None
    ran_before: bool | None
    label: str | None
    now: str


class ChecklistItem(Struct):
    """A sentence, and whether what it asks for is done. That is null for a mere fact."""

    done: bool | None
    text: str


class RevertChecklist(Struct):
    """What to see to before a reverted PR lands again."""

    reverter: str | None
    asked: str | None
    since: SinceReview
    jobs: list[BrokenJob]
    items: list[ChecklistItem]


class Member(Struct):
    """A PR as its stack lists it."""

    number: int
    title: str | None
    author: str | None
    state: State
    parent: int | None
    ci_state: CIState
    draft: bool
    approved: bool
    reland_of: int | None
    note: str
    tone: Tone
    under: int | None
    lane: int


class Stack(Struct):
    """A tree of PRs and its verdict. Lists run from the bottom up."""

    id: int
    repo: str
    url: str
    title: str
    author: str | None
    verdict: Verdict
    summary: str
    turn: str | None
    next_step: str | None
    actions: list[Action]
    landable: list[int]
    command: str | None
    caveats: list[str]
    blockers: list[Blocker]
    incidents: list[str]
    pulls: list[Member]
    order_inferred: bool
    base_sha: str | None
    waits_on: Wait | None
    since: datetime | None
    activity_at: datetime | None
    synced_at: datetime | None

    @property
    def open_numbers(self) -> list[int]:
        return [member.number for member in self.pulls if member.state == "open"]


class Pull(Struct):
    """A PR in full. Events and pushes run from the oldest."""

    number: int
    repo: str
    url: str
    title: str | None
    author: str | None
    state: State
    draft: bool
    branch: str | None
    head_sha: str | None
    parent: int | None
    stack: int | None
    listed: list[int]
    order_source: OrderSource | None
    outdated: bool
    reland_of: int | None
    relanded_as: list[int]
    landing_through: int | None
    reverted_parent: int | None
    revert_preview: RevertPreview | None
    revert_checklist: RevertChecklist | None
    differential_revision: str | None
    labels: list[str]
    approvers: list[str]
    review_requests: list[str]
    reviewers: list[Reviewer]
    attention: list[str]
    additions: int | None
    deletions: int | None
    opened_by: str | None
    created_at: datetime | None
    blockers: list[Blocker]
    ci: CI
    events: list[Event]
    pushes: list[Push]


class Repository(Struct):
    """A stored repository, and how fresh its data is."""

    name: str
    followed: bool
    demo: bool
    restricted: bool
    synced_at: datetime | None
    sync_error: str | None
    sync_warning: str | None


def repository(row: models.Repository) -> Repository:
    return Repository(
        row.name,
        row.followed,
        row.demo,
        row.restricted,
        row.data_as_of,
        row.sync_error or None,
        row.sync_warning or None,
    )


def stack(row: models.Stack, repo: str, site: str = "") -> Stack:
    """`site` is the app's address, without a final slash. With none, `url` is a path."""
    fields = asdict(row.answer) | {
        "id": row.pk,
        "synced_at": row.data_as_of,
        "repo": repo,
        "url": f"{site}/{repo}/stack/{row.pk}",
        "incidents": [incident.title for incident in row.answer.incidents],
        "turn": row.answer.turn,
        "next_step": row.answer.next_step,
        "command": row.answer.command,
    }
    return msgspec.convert(fields, Stack, from_attributes=True)


def pull(row: models.PullRequest, repo: str, site: str = "") -> Pull:
    ci = row.answer.ci
    fields = asdict(row.answer) | {
        "repo": repo,
        "url": f"{site}/{repo}/pull/{row.number}",
        "stack": row.stack_id,
        "head_sha": row.head_sha or None,
        "ci": asdict(ci) | {"incidents": [incident.title for incident in ci.incidents]},
    }
    return msgspec.convert(fields, Pull, from_attributes=True)
