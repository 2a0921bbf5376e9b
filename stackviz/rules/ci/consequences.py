"""Jobs that did not fail by themselves: a failure cancelled them, or they only report it."""

import re
from collections import defaultdict
from datetime import timedelta

from stackviz.formats.logs import Kind, is_boilerplate
from stackviz.rules.ci import jobs
from stackviz.rules.ci.classifiers.base import FailedJob
from stackviz.rules.facts import PullFacts

_ONLY_COLLECTORS_NAME = re.compile(
    r"\b(?:alls?[ _-](?:green|good|ok|checks|jobs|required|done)|conclusion"
    r"|ci[ _-](?:ok|passed|success|status))\b",
    re.IGNORECASE,
)
_COLLECTOR_NAME = re.compile(
    r"\b(?:ok|passed|success|status|done|complete|finish(?:ed)?|results?|summary|required|gate)"
    r"(?:[ _-](?:checks?|jobs))?$|/ (?:all|check|ci|final(?:ize)?)$",
    re.IGNORECASE,
)
_COLLECTOR_LINE = re.compile(
    r"\b(?:required|dependent|needed|upstream|previous|some|more)\b.{0,30}\b(?:jobs?|checks)\b"
    r".{0,30}(?:fail|cancel|not succe|not pass)|\bresult\b.{0,20}\b(?:failure|cancelled)\b"
    r"|\bjobs?\b.{0,40}\bdid not (?:succeed|pass)",
    re.IGNORECASE,
)
_FAIL_FAST_WITHIN = timedelta(minutes=10)
_COLLECTOR_RUNS_FOR = timedelta(seconds=30)
_MOST_COMPARED = 50
_UNEXPLAINED = {"new", "cancelled", "unclassified"}


def find_consequences(failed: list[FailedJob]) -> None:
    """Set `caused_by`. Such a job still blocks, as it has not shown that it would pass."""
    failed = [job for job in failed if job.category not in ("above", "crcr", "awaiting_approval")]
    causes: dict[str, list[FailedJob]] = defaultdict(list)  # by workflow, blocking ones first
    for job in sorted(failed, key=lambda job: (not job.blocking, job.errors[0].generic)):
        if not _was_stopped(job) and not _looks_like_collector(job):
            causes[jobs.workflow(job.name)].append(job)
    unexplained = [job for job in failed if job.category in _UNEXPLAINED]
    for job in filter(_was_stopped, unexplained):
        siblings = causes[jobs.workflow(job.name)][:_MOST_COMPARED]
        siblings.sort(key=lambda other: _matrix(other) != _matrix(job))
        job.caused_by = next((other for other in siblings if _cancelled_by(job, other)), None)
    for job in filter(_was_stopped, failed):
        if not job.caused_by:
            causes[jobs.workflow(job.name)].append(job)
    for job in unexplained:
        if _says_nothing(job) and not _was_stopped(job):
            siblings = causes[jobs.workflow(job.name)][:_MOST_COMPARED]
            job.caused_by = _collected(job, [other for other in siblings if other is not job])
    for job in failed:
        while job.caused_by and job.caused_by.caused_by:
            job.caused_by = job.caused_by.caused_by


def _was_stopped(job: FailedJob) -> bool:
    """From outside, and not by its own time limit or a lost runner."""
    kinds = {error.kind for error in job.errors}
    if job.cancelled:
        return kinds.isdisjoint([Kind.TIMEOUT, Kind.INFRASTRUCTURE]) and job.errors[0].generic
    return kinds == {Kind.FAIL_FAST}


def _matrix(job: FailedJob) -> str:
    return job.name.partition(" (")[0]


def _cancelled_by(job: FailedJob, failed: FailedJob) -> bool:
    ours, theirs = job.check, failed.check
    if ours.run_id and theirs.run_id and ours.run_id != theirs.run_id:
        return False
    if job.errors[0].kind == Kind.FAIL_FAST:
        return True
    if ours.finished_at and theirs.finished_at and _matrix(job) != _matrix(failed):
        return timedelta() <= ours.finished_at - theirs.finished_at <= _FAIL_FAST_WITHIN
    return job.errors[0].kind != Kind.SUPERSEDED


def _says_nothing(job: FailedJob) -> bool:
    if _ONLY_COLLECTORS_NAME.search(job.name):
        return not any(error.test or error.infra for error in job.errors)
    return all(
        error.generic or _COLLECTOR_LINE.search(error.headline or "") for error in job.errors
    )


def _looks_like_collector(job: FailedJob) -> bool:
    error = job.errors[0]
    return _says_nothing(job) and bool(
        error.kind == Kind.COLLECTOR
        or _ONLY_COLLECTORS_NAME.search(job.name)
        or _COLLECTOR_NAME.search(job.name)
        or _COLLECTOR_LINE.search(error.headline or "")
    )


def _collected(job: FailedJob, siblings: list[FailedJob]) -> FailedJob | None:
    """No field marks a collector. Its name or log may, or a short run after the others ended."""
    start, end = job.check.started_at, job.check.finished_at
    ends = [other.check.finished_at for other in siblings]
    came_last = (
        start
        and end
        and end - start <= _COLLECTOR_RUNS_FOR
        and all(other and other < end and other <= start for other in ends)
    )
    return siblings[0] if siblings and (came_last or _looks_like_collector(job)) else None


def deferral_gates(failed: list[FailedJob], facts: PullFacts) -> list[FailedJob]:
    """The jobs that fail only to keep CI from running."""
    by_title = has_no_ci_title(facts)

    def is_gate(job: FailedJob) -> bool:
        error = job.errors[0]
        may_be = is_boilerplate(error.headline) and not jobs.is_about_the_pull(job.name)
        return error.kind == Kind.DEFERRED or (by_title and may_be)

    gates = set(filter(is_gate, failed))
    return [job for job in failed if job in gates or job.caused_by in gates]


def has_no_ci_title(facts: PullFacts) -> bool:
    return (facts.pull.title or "").startswith("[no-ci]")
