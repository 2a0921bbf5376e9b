"""One PR's story. Everything is lazy, so a pane that is cached costs nothing to prepare."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from stackviz.rules.answers import Cause, Event, Failure, Member, PullAnswer
from stackviz.stacks.models import CauseHit, PullRequest, Repository, Stack
from stackviz.web.templatetags.ui import icon

CATEGORIES = {
    "awaiting_approval": "awaiting approval",
    "broken_trunk": "broken trunk",
    "ai_suppressed": "AI-suppressed",
    "crcr": "CRCR",
    "unjudged": "not judged yet",
}
CELLS = {
    "origin": ("x-circle-fill", "blocked", "starts here"),
    "inherited": ("circle-slash", "muted", "inherited"),
    "failed": ("x-circle", "muted", "failed"),
    "fixed": ("check-circle", "passing", "fixed"),
    "passed": ("check", "passing", "passed"),
    "absent": ("dash", "muted", "did not run"),
}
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
_GRID_ROWS = 12


class Finding(NamedTuple):
    cause: Cause
    failures: list[tuple[Failure, str, bool]]  # with the category, and whether to show the excerpt
    categories: str
    tone: str
    origin: str  # words that `cause.origin` follows, unless it is this PR
    elsewhere: int  # other stacks


class Moment(NamedTuple):
    event: Event
    glyph: SafeString
    words: str


@dataclass
class Pane:
    repository: Repository
    stack: Stack
    number: int
    chosen: bool  # by the viewer, not as the stack's default

    @cached_property
    def member(self) -> Member:
        return next(each for each in self.stack.answer.pulls if each.number == self.number)

    @property
    def is_root(self) -> bool:
        return self.member.tone in ("blocked", "reverted")

    @cached_property
    def pull(self) -> PullAnswer:
        pulls = PullRequest.objects.only("answer_json")
        return pulls.get(repository=self.repository, number=self.number).answer

    @cached_property
    def github(self) -> str:
        """The repository's address there. The demo's leads nowhere."""
        return "" if self.repository.demo else f"{settings.GITHUB_WEB_URL}/{self.repository.name}"

    @property
    def hud(self) -> str:
        ci = self.pull.ci
        if self.github and (ci.report_sha or any(failure.hud_url for failure in ci.failures)):
            return f"https://hud.pytorch.org/pr/{self.repository.name}/{self.number}"
        return ""

    @cached_property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self._findings if finding.cause.blocking]

    @cached_property
    def unrelated(self) -> list[Finding]:
        return [finding for finding in self._findings if not finding.cause.blocking]

    @property
    def unrelated_count(self) -> int:
        return sum(len(finding.failures) for finding in self.unrelated)

    @cached_property
    def _findings(self) -> list[Finding]:
        failures = defaultdict(list)
        for failure in self.pull.ci.failures:
            failures[failure.cause].append(failure)
        return [self._finding(cause, failures[cause.key]) for cause in self.pull.ci.causes]

    def _finding(self, cause: Cause, failures: list[Failure]) -> Finding:
        categories = [CATEGORIES.get(each.category, each.category) for each in failures]
        counts = Counter(categories)
        told = {None, "", cause.text}
        jobs = []
        for failure, category in zip(failures, categories, strict=True):
            jobs.append((failure, category if len(counts) > 1 else "", failure.excerpt not in told))
            told.add(failure.excerpt)
        here = cause.origin in (None, self.number)
        root = here and cause.blocking and self.is_root
        return Finding(
            cause,
            jobs,
            ", ".join(f"{n} {name}" if len(counts) > 1 else name for name, n in counts.items()),
            "blocked" if root else "failing" if here or not cause.blocking else "inherited",
            _origin(cause, here=here),
            self._elsewhere.get(cause.key, 0),
        )

    @cached_property
    def _elsewhere(self) -> dict[str, int]:
        keys = [cause.key for cause in self.pull.ci.causes if not (cause.generic or cause.own)]
        hits = CauseHit.objects.filter(repository=self.repository, key__in=keys)
        return dict(hits.exclude(stack=self.stack).values_list("key").annotate(Count("*")))

    @cached_property
    def grid(self) -> dict[str, object] | None:
        rows = [row for row in self.stack.answer.grid if row.blocking]
        if not rows or len(rows[0].cells) < 2:
            return None
        numbers = [each.number for each in self.stack.answer.pulls if each.number in rows[0].cells]
        shown = rows[:_GRID_ROWS]
        used = {cell for row in shown for cell in row.cells.values()}
        return {
            "heads": mark_safe("".join(map(self._column_head, numbers))),
            "rows": [
                (row.text, mark_safe("".join(_cell(row.cells[number]) for number in numbers)))
                for row in shown
            ],
            "more": len(rows) - len(shown),
            "legend": [(icon(*CELLS[cell][:2]), CELLS[cell][2]) for cell in CELLS if cell in used],
        }

    def _column_head(self, number: int) -> str:
        current = ' aria-current="true"' if number == self.number else ""
        return f'<th scope="col"{current}>#{number:d}</th>'

    @cached_property
    def history(self) -> list[Moment]:
        moments = []
        for event in self.pull.events:
            fallback = ("git-commit", "muted", event.kind.replace("_", " ").capitalize())
            name, tone, words = EVENTS.get(event.kind, fallback)
            moments.append(Moment(event, icon(name, tone), words))
        return moments

    @property
    def history_first(self) -> bool:
        kinds = {blocker.kind for blocker in self.pull.blockers}
        return self.pull.state in ("landed", "closed") or bool(kinds & {"reverted", "merge_failed"})

    @property
    def list_differs(self) -> bool:
        listed = self.pull.listed
        return bool(listed) and listed != [member.number for member in self.stack.answer.pulls]


def _origin(cause: Cause, *, here: bool) -> str:
    if cause.origin is None or cause.own:
        return ""
    if cause.infra or not cause.blocking:
        return "" if here else "also on"
    words = "starts here" if here else "inherits from"
    return words if cause.origin_certain else f"probably {words}"


@cache
def _cell(cell: str) -> SafeString:
    name, tone, words = CELLS[cell]
    return format_html('<td title="{0}" aria-label="{0}">{1}</td>', words, icon(name, tone))
