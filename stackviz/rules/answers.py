"""The stored answers that pages, the API, the terminal and notifications read."""

from datetime import datetime
from typing import Literal

from stackviz.snapshot import Incident, Record

State = Literal["open", "landed", "closed", "unknown"]
CIState = Literal["failing", "pending", "passing", "unknown"]
Verdict = Literal["blocked", "ready", "landing", "waiting", "draft", "landed", "closed"]
# The most pressing first.
BlockerKind = Literal[
    "reverted", "merge_failed", "ci_failure", "conflict", "out_of_sync", "changes_requested",
    "too_many_unrelated", "missing_label", "merge_gate", "incident", "draft", "review",
    "unresolved_conversations", "out_of_date", "ci_pending", "ci_unknown", "branch_rule",
    "release_branch",
]  # fmt: skip
ActionKind = Literal[
    "land", "fix", "rerun", "rebase", "resubmit", "review", "respond", "request_review", "label",
    "close", "wait",
]  # fmt: skip
Blame = Literal["this_pr", "lower_pr", "trunk", "flaky", "infrastructure", "unknown"]
SinceReview = Literal["same", "rebased", "changed", "unknown"]
Wait = Literal["review", "ci", "merge", "revert", "author"]
OrderSource = Literal["git", "branch", "list"]

# How a PR looks at a glance. Only "blocked" and "reverted" are red: they mark a root blocker.
Tone = Literal[
    "blocked", "reverted", "inherited", "failing", "landing", "pending", "passing", "unknown",
    "landed", "closed",
]  # fmt: skip

# One cause on one PR. "absent" means that its jobs did not run there, or that nothing is known.
Cell = Literal["origin", "inherited", "failed", "fixed", "passed", "absent"]


class Action(Record, kw_only=True):
    """A next step, with the exact command or link that takes it."""

    kind: ActionKind
    pull: int
    text: str  # "Fix #102 and push again"
    actor: str | None = None  # a login, or a team as "org/team"
    command: str | None = None
    url: str | None = None


class Failure(Record, kw_only=True):
    job: str
    category: str
    blocking: bool
    cause: str  # Cause.key
    excerpt: str | None = None
    url: str | None = None
    hud_url: str | None = None
    id: int | None = None
    issues: list[int] = []
    note: str | None = None
    other_causes: list[str] = []  # where one job failed in several ways

    @property
    def causes(self) -> list[str]:
        return [self.cause, *self.other_causes]


class Cause(Record, kw_only=True):
    key: str  # the same on every PR that fails this way
    text: str
    jobs: list[str]
    blocking: bool
    infra: bool = False
    generic: bool = False  # no usable error line, so a match with another PR proves nothing
    own: bool = False  # about the PR itself (labels, CLA), so never inherited
    origin: int | None = None
    origin_certain: bool = False
    fixed_by: int | None = None  # a PR above on which these jobs pass again
    trend: Literal["new", "still"] | None = None  # since the previous push
    reproduce: str | None = None  # a shell command
    blame: Blame = "unknown"  # it explains; only the landing policy lets a failure through
    evidence: list[str] = []  # short sentences that support the blame
    log: list[str] = []  # the lines that explain it
    telling: int | None = None  # the index of the most telling one
    log_url: str | None = None  # the job that they are from, or else the first
    test: str | None = None
    consequences: list[str] = []  # jobs that were cancelled by it, or only pass it on
    origin_waits_for: list[int] = []  # PRs under the origin that may yet turn out to have it
    action: Action | None = None  # what its blame calls for, if it blocks


class CI(Record, kw_only=True):
    state: CIState = "unknown"
    sha: str | None = None
    pending: int = 0
    passed: int | None = None
    incidents: list[Incident] = []
    failures: list[Failure] = []
    causes: list[Cause] = []  # blocking first, then the largest
    fixed: list[str] = []  # causes of the previous push whose jobs now pass
    report_sha: str | None = None  # the commit that Dr. CI last reported on
    report_at: datetime | None = None
    report_outdated: bool = False
    note: str | None = None  # why the state is unknown or incomplete
    deferred: bool = False  # CI was held back on purpose, so there is nothing to fix


class Blocker(Record, kw_only=True):
    kind: BlockerKind
    pull: int
    text: str  # a clause that follows "#N": "has a merge conflict"
    needs_action: bool
    action: Action  # the step that clears it
    note: str  # a few words for the PR's row: "merge conflict"
    waits_on: Wait
    actor: str | None = None
    quotation: str = ""  # a person's own words for it, such as the reason for a revert
    holds_up: int = 0  # open PRs above
    inherited_from: int | None = None  # set when a lower PR is the one to fix
    reasons: list[str] = []  # stable ids, such as cause keys: a push that fails alike keeps them
    since: datetime | None = None


class Event(Record, kw_only=True):
    kind: str
    at: datetime | None = None
    actor: str | None = None
    reason: str | None = None
    revert_class: str | None = None
    inferred: bool = False
    url: str | None = None
    sha: str | None = None
    via: int | None = None  # the PR that carried the command, the land or the revert
    method: str | None = None  # "merge bot", "ghstack land", "merge button", "Phabricator"
    flags: list[str] = []  # "force", "ignore-current", "rebase"
    checks: list[str] = []  # ignored by a merge, or that failed it
    follow_up: str | None = None  # the reverter's next comment
    others: list[int] = []  # PRs under a land, taken by a revert, or concerned by a move
    reland: bool = False
    reverts: list[int] = []  # of a land that is no new work, and only takes these PRs off again


class Push(Record, kw_only=True):
    """What CI said about one head commit."""

    sha: str
    at: datetime | None = None
    ci_state: CIState = "unknown"
    causes: list[Cause] = []
    change: SinceReview = "unknown"  # against the push before it


class RevertPreview(Record, kw_only=True):
    takes: list[int]  # landed PRs above, top first
    strands: list[int]  # open PRs above
    command: str | None


class BrokenJob(Record, kw_only=True):
    """A job that a PR broke on the trunk."""

    name: str
    url: str | None = None
    ran_before: bool | None = None  # on the head that landed
    label: str | None = None  # the label that runs it on a PR
    now: Literal["passed", "failed", "running", "not_run", "unknown"] = "unknown"


class ChecklistItem(Record):
    done: bool | None  # None for a mere fact
    text: str


class RevertChecklist(Record, kw_only=True):
    """What to see to before a reverted PR lands again."""

    reverter: str | None = None
    asked: str | None = None  # in the reverter's own words
    jobs: list[BrokenJob] = []
    since: SinceReview = "unknown"  # what the pushes since the revert did to its change
    items: list[ChecklistItem] = []  # all that in sentences


class Turn(Record, kw_only=True):
    """Who must act next between a reviewer and the author, and why."""

    reason: Literal["asked", "asked_again", "answered", "dismissed", "reviewed"]
    since: datetime | None = None

    @property
    def is_authors(self) -> bool:
        return self.reason == "reviewed"


class Reviewer(Record, kw_only=True):
    name: str  # a login, or a team as "org/team"
    state: str  # requested, approved, changes_requested, commented or dismissed
    since_review: SinceReview = "unknown"
    turn: Turn | None = None  # None when neither they nor the author owe the other anything
    reviewed_at: datetime | None = None
    reviewed_sha: str | None = None
    changed_files: list[str] = []  # since their review
    diff_url: str | None = None  # shows only what the author changed since; or else:
    diff_command: str | None = None
    code_owner: bool = False
    is_bot: bool = False
    members: list[str] = []  # of a team, where they are known

    @property
    def is_awaited(self) -> bool:
        return self.turn is not None and not self.turn.is_authors

    @property
    def is_unanswered(self) -> bool:
        return self.turn is not None and self.turn.is_authors

    def includes(self, login: str) -> bool:
        return login.lower() in map(str.lower, [self.name, *self.members])


class Member(Record, kw_only=True):
    """One PR as its stack shows it."""

    number: int
    title: str | None
    author: str | None
    state: State
    parent: int | None
    ci_state: CIState
    tone: Tone
    note: str  # a few words for the rail: "inherits from #102"
    under: int | None = None  # the member drawn below it, finished ones included
    lane: int = 0  # 0 on the main line, more on a fork's side branches
    draft: bool = False
    approved: bool = False
    asked: list[str] = []  # who still owes it a review, a team's members too, in lower case
    reviewers: list[Reviewer] = []  # only while it is open
    additions: int | None = None
    deletions: int | None = None
    open_threads: int | None = None
    head_sha: str | None = None
    reland_of: int | None = None


class PullAnswer(Record, kw_only=True):
    number: int
    title: str | None
    author: str | None
    state: State
    draft: bool
    parent: int | None
    ci: CI
    blockers: list[Blocker] = []
    events: list[Event] = []  # oldest first
    pushes: list[Push] = []  # oldest first
    order_source: OrderSource | None = None  # "list" is only inferred
    listed: list[int] = []  # the stack list that the PR itself holds, bottom first
    outdated: bool = False  # sits on an old revision of its parent
    reland_of: int | None = None
    relanded_as: list[int] = []
    landing_through: int | None = None
    reverted_parent: int | None = None  # still landed, though this PR under it was reverted
    revert_preview: RevertPreview | None = None
    revert_checklist: RevertChecklist | None = None
    differential_revision: str | None = None  # "D123"
    labels: list[str] = []
    approvers: list[str] = []
    review_requests: list[str] = []
    reviewers: list[Reviewer] = []
    attention: list[str] = []  # the logins and teams whose turn it is
    additions: int | None = None
    deletions: int | None = None
    branch: str | None = None  # its head; from a fork, "author:name"
    opened_by: str | None = None  # the bot that opened it for its author
    discussion_checksum: int = 0  # makes the answer change with the texts shown beside it
    created_at: datetime | None = None


class GridRow(Record, kw_only=True):
    """One cause across a stack."""

    key: str
    text: str
    blocking: bool
    infra: bool
    cells: dict[int, Cell]  # by PR number, for open members
    test: str | None = None  # its short name


class StackAnswer(Record, kw_only=True):
    title: str
    author: str | None
    verdict: Verdict
    summary: str  # one sentence
    pulls: list[Member]  # bottom first
    landable: list[int] = []
    blockers: list[Blocker] = []  # the root blocker first
    actions: list[Action] = []  # the most important first
    caveats: list[str] = []  # what could not be checked, or may still go wrong
    incidents: list[Incident] = []
    grid: list[GridRow] = []
    order_inferred: bool = False
    base_sha: str | None = None  # the trunk commit under it
    waits_on: Wait | None = None
    since: datetime | None = None  # when the wait began, where the data says
    activity_at: datetime | None = None
    look_again_at: datetime | None = None  # when time alone changes the verdict

    @property
    def turn(self) -> str | None:
        """Who acts next."""
        return self.actions[0].actor if self.actions else None

    @property
    def next_step(self) -> str | None:
        return self.actions[0].text if self.actions else None

    @property
    def command(self) -> str | None:
        """The command that lands everything landable."""
        lands = (a for a in self.actions if a.kind == "land" and a.pull in self.landable)
        return next((action.command for action in lands), None)
