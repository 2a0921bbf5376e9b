"""Which of the trunk's jobs a reverted PR broke, and whether they had run on it."""

from datetime import timedelta

from django.utils import timezone

from stackviz.formats import regressions
from stackviz.formats.bots import parse_message
from stackviz.rules.answers import Event, PullAnswer
from stackviz.rules.ci import jobs
from stackviz.rules.ci.after_revert import landed_head, runs_of
from stackviz.snapshot import FailedCheck, PullSnapshot, TrunkBreak
from stackviz.sources.github.client import optional
from stackviz.sources.github.errors import RateLimited
from stackviz.sources.github.runs import fetch_commit_checks
from stackviz.sources.github.trunk_jobs import fetch_job
from stackviz.stacks.models import Landing, TrunkCommit
from stackviz.sync.due_steps import PullStep
from stackviz.sync.session import RETRY_LATER, Session

_MOST_JOBS = 5
_A_BREAK_SHOWS_WITHIN = timedelta(days=90)  # after that, its checks have expired


def _find(session: Session, numbers: list[int]) -> dict[int, timedelta]:
    """Passes over the PRs that need nothing, and stops after the first that costs a request."""
    reverts = Landing.objects.filter(
        repository=session.repository,
        kind="reverted",
        at__gt=timezone.now() - _A_BREAK_SHOWS_WITHIN,
        pull__number__in=numbers,
    )
    unread = []
    for pull in session.repository.pulls.filter(pk__in=reverts.values("pull"), state="open"):
        if pull.snapshot and pull.answer.revert_checklist:
            revert, known = _last(pull.answer, "reverted"), pull.snapshot.trunk_break
            if revert and not (known and known.reverted_at == revert.at):
                unread.append((pull.snapshot, pull.answer, revert))
    again = {snapshot.number: timedelta(0) for snapshot, _, _ in unread}
    for snapshot, answer, revert in unread[:1]:
        again[snapshot.number] = RETRY_LATER
        try:
            with optional():
                found = _read(session, snapshot, answer, revert)
                extra = PullSnapshot(
                    number=answer.number, observed_at=timezone.now(), trunk_break=found
                )
                session.save_extras([extra])
                del again[snapshot.number]
        except RateLimited as error:
            if not error.rest_only:
                raise
    return again


def _last(answer: PullAnswer, kind: str) -> Event | None:
    return next((event for event in reversed(answer.events) if event.kind == kind), None)


def _read(session: Session, pull: PullSnapshot, answer: PullAnswer, revert: Event) -> TrunkBreak:
    text = "\n".join([_request(pull), revert.reason or "", revert.follow_up or ""])
    linked = (fetch_job(session.remote, job) for job in regressions.linked_jobs(text)[:_MOST_JOBS])
    broken = (
        [*filter(None, linked)]
        or [FailedCheck(name=name) for name in regressions.named_workflows(text)]
        or _began_to_fail(session, _last(answer, "landed"))
    )
    one_of_each = list({jobs.family(check.name): check for check in broken}.values())
    found = TrunkBreak(reverted_at=revert.at, jobs=one_of_each[:_MOST_JOBS])
    if found.jobs and (head := landed_head(answer.pushes, revert.at)):
        checks = fetch_commit_checks(session.remote, [head]).get(head)
        if checks and checks.total:
            ran = [*(checks.passed or []), *checks.failed_names]
            found.ran_before = [job.name for job in found.jobs if runs_of(job.name, ran)]
    return found


def _request(pull: PullSnapshot) -> str:
    """The latest comment that asked for a revert, whole."""
    for comment in reversed(pull.comments or []):
        message = parse_message(comment.author, comment.body)
        if message and message.kind == "revert_requested":
            return comment.body
    return ""


def _began_to_fail(session: Session, land: Event | None) -> list[FailedCheck]:
    """The jobs that failed on its commit, and had passed on the one before."""
    if not (land and land.sha):
        return []
    commits = TrunkCommit.objects.filter(repository=session.repository)
    earlier = commits.filter(committed_at__lt=commits.filter(oid=land.sha).values("committed_at"))
    if not (before := earlier.order_by("-committed_at").values_list("oid", flat=True).first()):
        return []
    checks = fetch_commit_checks(session.remote, [land.sha, before])
    if len(checks) < 2:
        return []
    passed = set(checks[before].passed or [])
    failed = (check for check in checks[land.sha].failed or [] if check.outcome != "cancelled")
    return [check for check in failed if check.name in passed]


find = PullStep("broken jobs", _find)
