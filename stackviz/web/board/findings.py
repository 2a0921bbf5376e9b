"""A PR's failures as the pane shows them: by cause, and within limits, for there can be many."""

from collections import Counter, defaultdict
from typing import NamedTuple

from django.db.models import Count

from stackviz.rules.answers import CI, Cause, Failure
from stackviz.rules.ci.wording import blame_words, failing_test
from stackviz.stacks.models import CauseHit, Stack

CATEGORIES = {
    "awaiting_approval": "awaiting approval",
    "broken_trunk": "broken trunk",
    "ai_suppressed": "AI-suppressed",
    "crcr": "CRCR",
    "unjudged": "not judged yet",
}
_MOST_CAUSES = 15  # of the blocking ones, and again of the others
_MOST_JOBS = 8  # of one cause
_LOG_CHARACTERS = 40_000  # of all causes together
_LINE_LENGTH = 400
_LINES_BEFORE, _LINES_AFTER = 7, 3  # around the telling line, before the rest is unfolded


class Job(NamedTuple):
    failure: Failure
    category: str  # where the cause's jobs differ in it
    excerpt: str  # where it says something new


class LogLine(NamedTuple):
    text: str
    telling: bool
    folded: bool


class Finding(NamedTuple):
    cause: Cause
    tone: str
    blame: str
    origin: str  # words that `cause.origin` follows, unless it is this PR
    log: list[LogLine]
    jobs: list[Job]
    job_count: int
    categories: str
    elsewhere: int  # other stacks

    @property
    def name(self) -> str:
        return failing_test(self.cause) or self.cause.text

    @property
    def is_culprit(self) -> bool:
        return self.tone == "blocked" and self.cause.blame == "this_pr"

    @property
    def opens_jobs(self) -> bool:
        """Without lines from the log, the jobs are all the evidence there is."""
        return self.cause.blocking and not self.log and self.job_count < 5

    @property
    def folds_log(self) -> bool:
        return any(line.folded for line in self.log)

    @property
    def more_jobs(self) -> int:
        return self.job_count - len(self.jobs)


class Findings(NamedTuple):
    shown: list[Finding]
    causes: int
    jobs: int

    @property
    def more(self) -> int:
        return self.causes - len(self.shown)


def findings(stack: Stack, number: int, ci: CI, *, is_root: bool) -> tuple[Findings, Findings]:
    """The blocking ones, and the unrelated ones."""
    failures = defaultdict(list)
    for failure in ci.failures:
        for key in failure.causes:
            failures[key].append(failure)
    kinds = [[c for c in ci.causes if c.blocking], [c for c in ci.causes if not c.blocking]]
    shown = [cause for causes in kinds for cause in causes[:_MOST_CAUSES]]
    elsewhere, logs = _other_stacks(stack, shown), _logs(shown)

    def finding(cause: Cause) -> Finding:
        here = cause.origin in (None, number)
        inherited = cause.blocking and not here
        jobs = [each for each in failures[cause.key] if each.category != "consequence"]
        counts = Counter(CATEGORIES.get(each.category, each.category) for each in jobs)
        return Finding(
            cause,
            "inherited" if inherited else "blocked" if cause.blocking and is_root else "failing",
            blame_words(cause, stack.repository.default_branch),
            _origin(cause, here=here),
            logs.get(cause.key, []),
            _jobs(cause, jobs[:_MOST_JOBS], mixed=len(counts) > 1),
            len(jobs),
            ", ".join(f"{n} {name}" if len(counts) > 1 else name for name, n in counts.items()),
            elsewhere.get(cause.key, 0),
        )

    blocking, unrelated = (
        Findings(
            [finding(cause) for cause in causes[:_MOST_CAUSES]],
            len(causes),
            len({job for cause in causes for job in cause.jobs}),
        )
        for causes in kinds
    )
    return blocking, unrelated


def _jobs(cause: Cause, failures: list[Failure], *, mixed: bool) -> list[Job]:
    told, jobs = set(), []
    for failure in failures:
        excerpt = failure.excerpt or ""
        if cause.log or excerpt.endswith(cause.text):
            excerpt = ""
        category = CATEGORIES.get(failure.category, failure.category) if mixed else ""
        jobs.append(Job(failure, category, "" if excerpt in told else excerpt[:_LINE_LENGTH]))
        told.add(excerpt)
    return jobs


def _logs(causes: list[Cause]) -> dict[str, list[LogLine]]:
    logs, room = {}, _LOG_CHARACTERS
    for cause in causes:
        lines = [line[:_LINE_LENGTH] for line in cause.log]
        room -= sum(len(line) + 40 for line in lines)  # 40 for a line's markup
        if room < 0:
            break
        centre = len(lines) - 1 if cause.telling is None else cause.telling
        near = range(centre - _LINES_BEFORE, centre + _LINES_AFTER + 1)
        short = len(lines) <= len(near) + 2
        logs[cause.key] = [
            LogLine(line, index == cause.telling, not short and index not in near)
            for index, line in enumerate(lines)
        ]
    return logs


def _other_stacks(stack: Stack, causes: list[Cause]) -> dict[str, int]:
    keys = [cause.key for cause in causes if not (cause.generic or cause.own)]
    if not keys:
        return {}
    hits = CauseHit.objects.filter(repository=stack.repository_id, key__in=keys)
    return dict(hits.exclude(stack=stack.pk).values_list("key").annotate(count=Count("*")))


def _origin(cause: Cause, *, here: bool) -> str:
    """Where in the stack it begins, unless its blame says that already."""
    if cause.origin is None or cause.own or cause.blame in ("this_pr", "lower_pr"):
        return ""
    if cause.infra or not cause.blocking or cause.blame != "unknown":
        return "" if here else "also on"
    words = "starts here" if here else "inherits from"
    return words if cause.origin_certain else f"probably {words}"
