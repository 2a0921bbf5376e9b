"""One PR in full. Everything is lazy, so a pane that is cached costs nothing to prepare."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from django.conf import settings
from django.utils.safestring import SafeString

from stackviz.rules.answers import Blocker, Event, Member, PullAnswer, Reviewer
from stackviz.rules.history.wording import without_checks
from stackviz.rules.review import wording as review_wording
from stackviz.stacks import reviews
from stackviz.stacks.models import PullRequest, Repository, Stack
from stackviz.web.board.findings import Findings, findings
from stackviz.web.board.steps import is_root_blocker
from stackviz.web.templatetags.ui import icon

EVENTS = {
    "approved": ("check", "passing", "Approved"),
    "changes_requested": ("file-diff", "muted", "Changes requested"),
    "merge_requested": ("comment", "muted", "Merge requested"),
    "merge_started": ("git-merge-queue", "landing", "Merge started"),
    "merge_failed": ("x-circle", "pending", "Merge failed"),
    "merge_cancelled": ("skip", "muted", "Merge cancelled"),
    "landed": ("git-merge", "landed", "Landed"),
    "revert_requested": ("comment", "muted", "Revert requested"),
    "revert_failed": ("x-circle", "pending", "Revert failed"),
    "reverted": ("undo", "pending", "Reverted"),
    "closed": ("git-pull-request-closed", "muted", "Closed"),
    "reopened": ("git-pull-request", "muted", "Reopened"),
}
_REVIEWS = {
    "approved": ("check", "passing"),
    "changes_requested": ("file-diff", "pending"),
    "commented": ("comment", "muted"),
    "requested": ("eye", "review"),
}


class Moment(NamedTuple):
    event: Event
    glyph: SafeString
    words: str
    reason: str | None
    follow_up: str | None


class ReviewerLine(NamedTuple):
    reviewer: Reviewer
    glyph: SafeString
    state: str
    at: datetime | None
    remarks: list[str]


@dataclass
class Pane:
    repository: Repository
    stack: Stack
    number: int
    me: str

    @cached_property
    def member(self) -> Member:
        return next(each for each in self.stack.answer.pulls if each.number == self.number)

    @property
    def is_root(self) -> bool:
        return is_root_blocker(self.member)

    @cached_property
    def row(self) -> PullRequest:
        pulls = PullRequest.objects.only("repository", "stack", "answer_json", "snapshot_json")
        return pulls.get(repository=self.repository, number=self.number)

    @property
    def pull(self) -> PullAnswer:
        return self.row.answer

    @cached_property
    def github(self) -> str:
        """The repository's URL there. The demo's leads nowhere."""
        return "" if self.repository.demo else f"{settings.GITHUB_WEB_URL}/{self.repository.name}"

    @property
    def hud(self) -> str:
        ci = self.pull.ci
        if self.github and (ci.report_sha or any(failure.hud_url for failure in ci.failures)):
            return f"https://hud.pytorch.org/pr/{self.repository.name}/{self.number}"
        return ""

    @property
    def blockers(self) -> list[tuple[Blocker, str]]:
        """Each with its tone. Failing CI is left to the CI part, which has its evidence."""
        others = [blocker for blocker in self.pull.blockers if blocker.kind != "ci_failure"]
        return [(blocker, self._tone(blocker)) for blocker in others]

    def _tone(self, blocker: Blocker) -> str:
        if blocker.inherited_from:
            return "inherited"
        if not blocker.needs_action:
            return "waiting"
        return "blocked" if self.is_root else "failing"

    @cached_property
    def findings(self) -> tuple[Findings, Findings]:
        return findings(self.stack, self.number, self.pull.ci, is_root=self.is_root)

    @property
    def reviewers(self) -> list[ReviewerLine]:
        still_open = self.pull.state == "open"
        return [_reviewer_line(each, self.me, still_open) for each in self.pull.reviewers]

    @cached_property
    def discussion(self) -> reviews.Discussion:
        return reviews.discussion(self.row)

    @property
    def incident_blocks(self) -> bool:
        return any(incident.blocking for incident in self.pull.ci.incidents)

    @property
    def review_first(self) -> bool:
        waits = any(reviewer.turn for reviewer in self.pull.reviewers) or not self.member.approved
        return self.pull.state == "open" and self.pull.ci.state != "failing" and waits

    @property
    def parts(self) -> list[str]:
        """What explains the PR's state comes first."""
        kinds = {blocker.kind for blocker in self.pull.blockers}
        if self.pull.state != "open" or kinds & {"reverted", "merge_failed"}:
            order = ["history", "ci", "review"]
        elif self.review_first:
            order = ["review", "ci", "history"]
        else:
            order = ["ci", "review", "history"]
        return [f"pull/{part}.html" for part in order]

    @cached_property
    def history(self) -> list[Moment]:
        moments = []
        # A request and its outcome carry the same words, which are told once, with the outcome.
        last_with = {text: e for e in self.pull.events for text in (e.reason, e.follow_up)}
        for event in self.pull.events:
            fallback = ("git-commit", "muted", event.kind.replace("_", " ").capitalize())
            name, tone, words = EVENTS.get(event.kind, fallback)
            follow_up = event.follow_up if last_with[event.follow_up] is event else None
            repeated = event.kind.endswith("_requested") and last_with[event.reason] is not event
            reason = None if repeated else without_checks(event)
            moments.append(Moment(event, icon(name, tone), words, reason, follow_up))
        return moments

    @property
    def list_differs(self) -> bool:
        """That ghstack drops finished PRs from an open one's list is no difference."""
        listed = self.pull.listed
        dropped = ("landed", "closed") if self.pull.state == "open" else ()
        members = self.stack.answer.pulls
        expected = [m.number for m in members if m.state not in dropped or m.number in listed]
        return bool(listed) and listed != expected


def _reviewer_line(reviewer: Reviewer, me: str, still_open: bool) -> ReviewerLine:
    asked, since = reviewer.state == "requested", review_wording.since_review(reviewer)
    at = reviewer.turn.since if asked and reviewer.turn else reviewer.reviewed_at
    mine = reviewer.includes(me)
    turn = "your turn" if mine and reviewer.is_awaited else review_wording.whose_turn(reviewer)
    remarks = [turn, since and f"{since} {'your' if mine else 'their'} review"]
    return ReviewerLine(
        reviewer,
        icon(*_REVIEWS.get(reviewer.state, ("dash", "muted"))),
        review_wording.state(reviewer),
        at,
        list(filter(None, remarks)) if still_open else [],
    )
