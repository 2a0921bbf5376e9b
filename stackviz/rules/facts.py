"""What the rules know about a PR and its repository, once the text is parsed."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

import msgspec

from stackviz.formats.bots import MERGE_BOT, Message
from stackviz.formats.drci import Report, ReportedJob
from stackviz.formats.merge_rules import MergeRule
from stackviz.formats.pr_status import Stage
from stackviz.formats.references import References
from stackviz.formats.stack_list import StackList
from stackviz.rules.answers import Event, OrderSource, Push
from stackviz.rules.branches import ghstack_role, same_commit
from stackviz.rules.ci.history import FailureHistory
from stackviz.rules.review.remarks import Remark
from stackviz.snapshot import (
    BranchRules,
    Checks,
    Incident,
    MergeState,
    NativeStack,
    PullSnapshot,
    QueueEntry,
    Record,
)

LandingMethod = Literal["merge_bot", "ghstack_land", "github"]

_WIP = re.compile(r"\[wip\]|^\s*wip\b", re.IGNORECASE)


class BotComment(Record, kw_only=True):
    """A command to the merge bot, a bot's reply, or a removal from the merge queue."""

    message: Message
    author: str | None
    at: datetime | None = None
    url: str | None = None
    follow_up: str | None = None


class Ancestor(Record, kw_only=True):
    """Another PR's commit under this PR's own."""

    number: int
    tree: str


class FollowUp(Record, kw_only=True):
    """A bot opened the PR to take another PR's change further."""

    original: int
    author: str | None = None  # as the bot names them


class PullFacts(Record, kw_only=True):
    pull: PullSnapshot  # without the long texts, which the fields below replace
    seen: bool = True  # False for a PR that was only named
    own_list: StackList | None = None
    list_too_deep: bool = False
    ancestors: list[Ancestor] | None = None  # nearest first; None without git's word
    tree: str | None = None  # of its own `orig` commit
    orig_sha: str | None = None
    trunk: str | None = None  # the branch that its `orig` commit is built on
    head_edited: bool = False  # its head has a change that its `orig` commit lacks
    stray_commits: int = 0  # under its `orig` commit, in no PR and not on that branch
    trunk_sha: str | None = None  # the commit under its stack, by git's word
    references: References = msgspec.field(default_factory=References)
    report: Report | None = None
    report_at: datetime | None = None
    summary: list[ReportedJob] | None = None  # from the `Dr.CI` check run
    bot_comments: list[BotComment] = []
    remarks: list[Remark] = []
    discussion_checksum: int = 0
    stage: Stage | None = None  # Dr. CI's "PR Status"
    follow_up: FollowUp | None = None
    opened_by: str | None = None  # the bot, once a follow-up has been given to its author

    @classmethod
    def placeholder(cls, number: int) -> "PullFacts":
        return cls(pull=PullSnapshot(number=number), seen=False)

    @property
    def number(self) -> int:
        return self.pull.number

    @property
    def rows(self) -> list[int]:
        return self.own_list.rows if self.own_list else []

    @property
    def ancestry(self) -> list[int]:
        """Itself and the PRs under it according to git, bottom first."""
        return [*(ancestor.number for ancestor in reversed(self.ancestors or [])), self.number]

    @property
    def named(self) -> set[int]:
        """The PRs that it claims to share a stack with."""
        return {
            *self.rows,
            *self.ancestry,
            *(self.native_stack.pulls if self.native_stack else []),
        } - {self.number}

    @property
    def mentioned(self) -> set[int]:
        """Every PR whose answer depends on this one, or the reverse, by this one's text."""
        original = {self.follow_up.original} if self.follow_up else set()
        return self.named | self.references.numbers | original

    @property
    def ghstack(self) -> bool:
        if self.pull.head_ref is None:
            return bool(self.own_list and self.own_list.tool == "ghstack") or not self.seen
        return ghstack_role(self.pull.head_ref) == "head" and not self.pull.from_fork

    @property
    def sapling(self) -> bool:
        """Every PR of a Sapling stack points at the trunk, and holds the commits under it."""
        return bool(self.own_list and self.own_list.tool == "sapling")

    def may_sit_on(self, lower: "PullFacts") -> bool:
        """Anyone can open a PR from a fork, so those form only one author's Sapling stacks."""
        if not (self.pull.from_fork or lower.pull.from_fork):
            return True
        same_author = self.pull.author is not None and self.pull.author == lower.pull.author
        return (self.sapling or not self.seen) and (same_author or not (self.seen and lower.seen))

    @property
    def classic(self) -> bool:
        """A ghstack PR on its own `base` branch, which reveals neither parent nor trunk."""
        base = self.pull.base_ref
        return self.ghstack and (base is None or ghstack_role(base) == "base")

    @property
    def draft(self) -> bool:
        return bool(self.pull.draft or _WIP.search(self.pull.title or ""))

    @property
    def open_threads(self) -> int | None:
        """How many review threads are not resolved. None if they have not been read."""
        threads = self.pull.threads
        return None if threads is None else sum(not thread.resolved for thread in threads)

    @property
    def head_sha(self) -> str | None:
        """A saved page does not give its head, so there Dr. CI's commit stands in."""
        checked = self.pull.checks.sha if self.pull.checks else None
        return self.pull.head_sha or (self.report.sha if self.report else None) or checked

    @property
    def checks(self) -> Checks | None:
        """The checks, if they are this head's."""
        checks = self.pull.checks
        if not checks or checks.unavailable:
            return None
        return checks if checks.sha is None or same_commit(checks.sha, self.head_sha) else None

    @property
    def merge_state(self) -> MergeState | None:
        """GitHub's word on merging it, if that is about this head."""
        state = self.pull.merge_state
        return state if state and state.sha in (None, self.pull.head_sha) else None

    @property
    def queue_entry(self) -> QueueEntry | None:
        return self.merge_state.queue_entry if self.merge_state else None

    @property
    def native_stack(self) -> NativeStack | None:
        return self.pull.merge_state.stack if self.pull.merge_state else None

    @property
    def knows_merge_bot(self) -> bool:
        return any(comment.author == MERGE_BOT for comment in self.bot_comments)

    @property
    def has_release_label(self) -> bool:
        labels = (label.lower() for label in self.pull.labels or [])
        return any(
            name.startswith("release notes:") or name == "topic: not user facing" for name in labels
        )

    def has_label(self, name: str) -> bool:
        return any(label.lower() == name for label in self.pull.labels or [])


class Observations(Record, kw_only=True):
    """What GitHub forgets about a PR. It is stored for good: no rebuild can derive it."""

    seen_open: bool = False
    parents: list[int] = []  # every parent it has had, the latest last
    order_source: OrderSource | None = None
    placed_at: datetime | None = None  # the PR's `updated_at` when its parent was last decided
    shape_events: list[Event] = []
    pushes: list[Push] = []
    draft: bool = False
    ready_at: datetime | None = None  # when it was last seen to stop being a draft
    requested_at: dict[str, datetime | None] | None = None  # when each request was first seen
    head_was_known: bool = False  # else Dr. CI's commit stood in for it
    ci_frozen: bool = False  # its checks were pruned, so its last push's result stands
    setbacks: int = 0  # failed merges and reverts so far
    setbacks_before_push: int = 0  # those that the latest push came after


class LandingHabits(Record, kw_only=True):
    """What a repository's latest lands show. None where they are too few."""

    method: LandingMethod | None = None
    ghstack: LandingMethod | None = None  # of its ghstack PRs, the merge bot aside
    follow_ups: bool = False  # a ghstack PR is merged into its own base, and a bot takes it on
    lands_unreviewed: bool = False


@dataclass(frozen=True)
class RepositoryFacts:
    name: str
    url: str
    default_branch: str = ""
    landing_override: LandingMethod | None = None
    habits: LandingHabits = field(default_factory=LandingHabits)
    branch_rules: BranchRules | None = None  # of the default branch
    merge_bot: bool | None = None  # what the bots' configuration file says
    merge_rules: list[MergeRule] | None = None
    teams: dict[str, list[str]] = field(default_factory=dict)
    incidents: list[Incident] | None = None
    ci_labels: list[str] = field(default_factory=list)  # those that start a workflow
    failure_history: FailureHistory = field(default_factory=FailureHistory)
