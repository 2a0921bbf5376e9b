"""What a source saw, before anything is parsed or judged.

None always means "not known", never "empty". Snapshots are stored as JSON, so a new field needs a
default and no field may be renamed without a migration. Times are timezone-aware.
"""

from datetime import datetime
from typing import Literal

from msgspec import Struct


class Record(Struct, kw_only=True, omit_defaults=True):
    """A value that is stored as compact JSON."""


class Comment(Record, kw_only=True):
    author: str | None  # without "[bot]"
    body: str
    id: int | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    association: str | None = None  # OWNER, MEMBER, COLLABORATOR, NONE, ...
    url: str | None = None
    by_bot: bool = False  # GitHub says that the author is an app


class Review(Record, kw_only=True):
    author: str | None
    state: str  # APPROVED, CHANGES_REQUESTED, DISMISSED, COMMENTED, PENDING
    body: str = ""
    submitted_at: datetime | None = None
    association: str | None = None
    commit: str | None = None  # the head that it judged
    url: str | None = None
    by_bot: bool = False


class ReviewEvent(Record, kw_only=True):
    kind: Literal["requested", "request_removed", "dismissed", "ready"]
    at: datetime
    actor: str | None = None
    reviewer: str | None = None  # a login, or a team as "org/team"


class ReviewThread(Record, kw_only=True):
    """A conversation about some lines of a PR."""

    path: str
    line: int | None = None
    resolved: bool = False
    outdated: bool = False  # its lines have changed since
    comments: list[Comment] = []  # oldest first


class FilePatch(Record, kw_only=True):
    lines: str | None = None  # a hash of the added and removed lines; None if GitHub gave none
    blob: str | None = None  # the start of the id of the file's new content


class Patch(Record, kw_only=True):
    """What one head commit changes against its own base."""

    head_sha: str
    base_sha: str | None = None
    files: dict[str, FilePatch] | None = None  # by path; None if GitHub could not give them all
    own_base: bool = True  # False if the base branch may have been rewritten since that push


class StateChange(Record, kw_only=True):
    kind: Literal["closed", "reopened"]
    at: datetime
    actor: str | None = None
    commit: str | None = None  # the commit that closed the PR


class LoggedError(Record, kw_only=True):
    """One reason why a job failed, as `formats.logs` found it."""

    headline: str
    identity: str  # what to compare between jobs
    kind: str = "error"
    generic: bool = False
    test: str | None = None
    reproduce: str | None = None
    lines: list[str] = []  # of the jobs that fail alike, only one keeps them
    telling: int | None = None  # an index into `lines`


Outcome = Literal["failed", "cancelled", "timed_out", "not_started", "awaiting_approval"]


class FailedCheck(Record, kw_only=True):
    name: str  # "workflow / job", as Dr. CI spells it
    outcome: Outcome = "failed"
    id: int | None = None
    url: str | None = None
    finished_at: datetime | None = None
    excerpt: str | None = None  # one line, from a source that has no more
    run_id: int | None = None  # of its workflow
    started_at: datetime | None = None
    errors: list[LoggedError] | None = None  # None until its log is read
    more_errors: bool = False  # the log has more than are listed
    superseded: bool = False  # it counts, though its workflow has a newer run


class Checks(Record, kw_only=True):
    """One commit's check runs and statuses, without superseded or re-run attempts.

    The counts are always known. A list is None when the source did not spend a request on it.
    Skipped and neutral runs are in neither.
    """

    sha: str | None
    passed_count: int = 0
    failed_count: int = 0
    running_count: int = 0
    passed: list[str] | None = None
    failed: list[FailedCheck] | None = None
    running: list[str] | None = None
    skipped: list[str] = []  # they satisfy a mandatory check, and prove nothing else
    neutral: list[str] = []  # those of `skipped` that did run
    unlisted: list[FailedCheck] = []  # they failed, and a newer run may yet run or skip them
    earlier: list[FailedCheck] = []  # failed attempts of jobs that were then run again
    drci_summary: str | None = None  # the JSON in the `Dr.CI` check run
    unavailable: bool = False  # the token may not read checks

    @property
    def total(self) -> int:
        return self.passed_count + self.failed_count + self.running_count

    @property
    def failed_names(self) -> list[str]:
        return [check.name for check in self.failed or []]

    @property
    def started_names(self) -> list[str]:
        return [*(self.passed or []), *self.failed_names, *(self.running or [])]


class CommitState(Record, kw_only=True):
    """A trunk commit's CI at a glance."""

    sha: str
    at: datetime | None = None
    state: Literal["failing", "pending", "passing", "unknown"] = "unknown"
    running: bool = False
    counts: str = ""  # differs whenever a job starts or ends


class TrunkBreak(Record, kw_only=True):
    """The trunk's jobs for which a PR was reverted."""

    reverted_at: datetime | None = None
    jobs: list[FailedCheck] = []
    ran_before: list[str] | None = None  # those of them that ran on the head that landed


class OrigCommit(Record, kw_only=True):
    oid: str
    tree: str
    message: str


class Ancestry(Record, kw_only=True):
    """The commits of `gh/USER/N/orig` that are not on a trunk."""

    commits: list[OrigCommit] | None  # tip first; None when the branch does not exist
    trunk: str | None = None
    base_sha: str | None = None  # the trunk commit under them


class QueueEntry(Record, kw_only=True):
    position: int | None = None  # 1 is merged next
    state: str | None = None  # QUEUED, AWAITING_CHECKS, MERGEABLE, UNMERGEABLE, LOCKED
    at: datetime | None = None


class QueueRemoval(Record, kw_only=True):
    at: datetime
    reason: str | None = None
    sha: str | None = None  # the queue's own commit
    failed: list[FailedCheck] = []  # on that commit


class AutoMerge(Record, kw_only=True):
    at: datetime | None = None
    actor: str | None = None


class NativeStack(Record, kw_only=True):
    """A stack that GitHub itself keeps."""

    trunk: str
    pulls: list[int]  # bottom first


class MergeState(Record, kw_only=True):
    """What GitHub says about merging a PR. It is read whole, so here None means "none"."""

    sha: str | None = None  # the head that the next two fields are about
    status: str | None = None  # CLEAN, HAS_HOOKS, UNSTABLE, BLOCKED, BEHIND, DIRTY, UNKNOWN
    required_checks: list[str] = []  # of those that have reported
    queue_entry: QueueEntry | None = None
    queue_removals: list[QueueRemoval] = []  # oldest first
    auto_merge: AutoMerge | None = None
    stack: NativeStack | None = None


class BranchRules(Record, kw_only=True):
    """All that a branch's rulesets and classic protection ask for."""

    checks: list[str] = []  # named without their workflow
    approvals: int = 0
    code_owners: bool = False
    resolved_conversations: bool = False
    up_to_date: bool = False
    linear_history: bool = False
    merge_queue: bool = False
    refuses_pushes: bool = False  # so `ghstack land` fails, unless its user may bypass the rules
    others: list[str] = []  # rules that only GitHub can judge, such as "required signatures"


class PullSnapshot(Record, kw_only=True):
    number: int
    observed_at: datetime | None = None  # when GitHub was asked; None for a saved file
    missing: bool | None = None  # GitHub has no PR with this number
    node_id: str | None = None
    title: str | None = None
    body: str | None = None
    author: str | None = None
    state: Literal["OPEN", "CLOSED", "MERGED"] | None = None
    draft: bool | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    closed_at: datetime | None = None
    merged_at: datetime | None = None
    merged_by: str | None = None
    merge_commit: str | None = None
    head_ref: str | None = None
    head_sha: str | None = None
    pushed_at: datetime | None = None  # the head commit's date
    base_ref: str | None = None
    base_sha: str | None = None
    from_fork: bool | None = None
    mergeable: str | None = None  # MERGEABLE, CONFLICTING, UNKNOWN
    review_decision: str | None = None  # APPROVED, CHANGES_REQUESTED, REVIEW_REQUIRED, or ""
    labels: list[str] | None = None
    comments: list[Comment] | None = None  # oldest first
    reviews: list[Review] | None = None  # oldest first
    review_requests: list[str] | None = None  # logins, and teams as "org/team"
    unnamed_requests: int | None = None  # to teams that the token may not see
    code_owners: list[str] | None = None  # those of `review_requests` that CODEOWNERS chose
    review_events: list[ReviewEvent] | None = None  # oldest first
    threads: list[ReviewThread] | None = None
    reviews_in_threads: int | None = None  # how many reviews it had when `threads` were read
    patches: list[Patch] | None = None  # of the latest heads, and those that were reviewed
    additions: int | None = None
    deletions: int | None = None
    by_bot: bool | None = None  # GitHub says that the author is an app
    state_changes: list[StateChange] | None = None  # oldest first
    files: list[str] | None = None
    checks: Checks | None = None
    trunk_checks: Checks | None = None  # of the trunk commit under the stack
    trunk_break: TrunkBreak | None = None
    ancestry: Ancestry | None = None
    head_commit: OrigCommit | None = None  # only of a ghstack PR
    merge_state: MergeState | None = None
    unread: list[str] | None = None  # what GitHub refused and landing depends on, such as "reviews"


class CommitSnapshot(Record, kw_only=True):
    """A commit on the default branch."""

    oid: str
    message: str
    committed_at: datetime
    committer: str | None = None  # a login


class Incident(Record, kw_only=True):
    """An open `ci: sev` issue."""

    title: str
    url: str | None = None
    blocking: bool = False
