"""One PR's story. Everything is lazy, so a pane that is cached costs nothing to prepare."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from django.conf import settings
from django.core.cache import cache
from django.db.models import Count
from django.utils.safestring import SafeString

from stackviz.rules.answers import Cause, Event, Failure, Member, PullAnswer
from stackviz.rules.history.wording import without_checks
from stackviz.stacks.models import CauseHit, PullRequest, Repository, Stack
from stackviz.web.board.grid import Grid, draw_grid
from stackviz.web.templatetags.ui import icon

CATEGORIES = {
    "awaiting_approval": "awaiting approval",
    "broken_trunk": "broken trunk",
    "ai_suppressed": "AI-suppressed",
    "crcr": "CRCR",
    "unjudged": "not judged yet",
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
    reason: str | None
    follow_up: str | None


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
        here = {row.key for row in self.stack.answer.grid}
        counts = _stacks_hit(self.repository, keys)
        return {key: count - (key in here) for key, count in counts.items() if count}

    @cached_property
    def grid(self) -> Grid | None:
        return draw_grid(self.stack.answer, self.number)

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
    def history_first(self) -> bool:
        kinds = {blocker.kind for blocker in self.pull.blockers}
        return self.pull.state in ("landed", "closed") or bool(kinds & {"reverted", "merge_failed"})

    @property
    def list_differs(self) -> bool:
        """That ghstack drops finished PRs from an open one's list is no difference."""
        listed = self.pull.listed
        dropped = ("landed", "closed") if self.pull.state == "open" else ()
        members = self.stack.answer.pulls
        expected = [m.number for m in members if m.state not in dropped or m.number in listed]
        return bool(listed) and listed != expected


def _stacks_hit(repository: Repository, keys: list[str]) -> dict[str, int]:
    """How many open stacks have each cause. Most causes are flaky jobs that many panes share."""
    names = {f"hit:{repository.pk}:{repository.version}:{key}": key for key in keys}
    counts = {names[name]: count for name, count in cache.get_many(names).items()}
    if uncounted := [key for key in keys if key not in counts]:
        hits = CauseHit.objects.filter(repository=repository, key__in=uncounted)
        counts |= dict(hits.values_list("key").annotate(count=Count("*")))
        cache.set_many({name: counts.get(key, 0) for name, key in names.items()})
    return counts


def _origin(cause: Cause, *, here: bool) -> str:
    if cause.origin is None or cause.own:
        return ""
    if cause.infra or not cause.blocking:
        return "" if here else "also on"
    words = "starts here" if here else "inherits from"
    return words if cause.origin_certain else f"probably {words}"
