"""What a PR's place in its stack makes worth fetching: checks by name, and changed files."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from stackviz.rules.answers import PullAnswer
from stackviz.snapshot import PullSnapshot
from stackviz.sources.github.files import fetch_files
from stackviz.sources.github.runs import fetch_checks
from stackviz.stacks import landing, repositories
from stackviz.stacks.models import PullRequest
from stackviz.sync.ci import evidence
from stackviz.sync.session import RETRY_LATER, Session

_BATCH = 200


def fetch_due(session: Session, only: Q) -> bool:
    now = timezone.now()
    due = session.rows.filter(only, context_at__lte=now).order_by("-number")
    if not (quiet := dict(due.values_list("number", "quiet")[:_BATCH])):
        return False
    numbers = list(quiet)
    answers = _open_members(session, numbers)
    approved = _approved_and_under(answers)
    ruled = approved if landing.choice(session.repository).needs_changed_files else set()
    named = _near_failures(answers) | approved
    rows = {row.number: row for row in session.rows.filter(number__in=named, open=True)}
    unlisted = {n: row.head_sha for n, row in rows.items() if not row.listed_at}
    unread = {n: r.head_sha for n, r in rows.items() if n in ruled and r.files_sha != r.head_sha}
    checks, files = fetch_checks(session.remote, unlisted), fetch_files(session.remote, unread)
    snapshots = [
        PullSnapshot(number=n, observed_at=timezone.now(), checks=checks.get(n), files=files.get(n))
        for n in checks.keys() | files.keys()
    ]
    with transaction.atomic():
        repositories.lock(session.repository)
        changed = session.save(snapshots, quiet=named if all(quiet.values()) else set())
        session.rows.filter(number__in=rows).update(names_wanted=True)
        session.rows.filter(number__in=checks).update(listed_at=now)
        session.rows.filter(number__in=files).update(files_sha=F("head_sha"))
        session.rows.filter(number__in=numbers).update(context_at=None)
        evidence.explain.request(session, changed & checks.keys())
        missed = (unlisted.keys() - checks.keys()) | (unread.keys() - files.keys())
        session.rows.filter(number__in=missed).update(context_at=now + RETRY_LATER)
    return True


def _open_members(session: Session, numbers: list[int]) -> dict[int, PullAnswer]:
    stacks = session.repository.pulls.filter(number__in=numbers).values("stack")
    members = PullRequest.objects.filter(stack__in=stacks, state="open")
    return {pull.number: pull.answer for pull in members.only("number", "answer_json")}


def _under(answers: dict[int, PullAnswer], tops: Iterable[int]) -> set[int]:
    found: set[int] = set()
    for number in tops:
        while (parent := answers[number].parent) in answers and parent not in found:
            found.add(number := parent)
    return found


def _approved_and_under(answers: dict[int, PullAnswer]) -> set[int]:
    approved = {number for number, answer in answers.items() if answer.approvers}
    return approved | _under(answers, approved)


def _near_failures(answers: dict[int, PullAnswer]) -> set[int]:
    """Passed jobs tell where a failure starts, where it is fixed, and that it is over."""
    failing = {
        number
        for number, answer in answers.items()
        if any(f.blocking or f.category == "unjudged" for f in answer.ci.failures)
    }
    return _under(answers, failing) | {
        number
        for number, answer in answers.items()
        if answer.parent in failing or _has_open_question(answer)
    }


def _has_open_question(answer: PullAnswer) -> bool:
    earlier = [
        push.ci_state for push in answer.pushes[:-1] if push.ci_state in ("failing", "passing")
    ]
    return (
        earlier[-1:] == ["failing"]
        or any(blocker.kind == "merge_failed" for blocker in answer.blockers)
        or any(failure.blocking and not failure.excerpt for failure in answer.ci.failures)
    )
