"""Reading the patches that tell a rebase from a change. Each costs one request."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import pairwise

from django.utils import timezone

from stackviz.rules.answers import PullAnswer
from stackviz.rules.branches import ghstack_role, is_trunk
from stackviz.rules.review.changes import find_patch
from stackviz.snapshot import PullSnapshot
from stackviz.sources.github.client import optional
from stackviz.sources.github.errors import RateLimited
from stackviz.sources.github.patches import COMPARE, fetch_patch
from stackviz.stacks.models import PullRequest
from stackviz.sync.due_steps import PullStep
from stackviz.sync.session import RETRY_LATER, Session

_LATEST_PUSHES = 5  # whose patches are read and kept
_PULLS_A_STEP = 4


def _read(session: Session, numbers: list[int]) -> dict[int, timedelta]:
    if session.remote.has_dropped(COMPARE):
        return {}
    rows = session.repository.pulls.filter(number__in=numbers, state="open").order_by("-number")
    due = [(row, heads) for row in rows if (heads := _unread_heads(session, row))]
    again = {row.number: timedelta(0) for row, _ in due[_PULLS_A_STEP:]}
    for row, heads in due[:_PULLS_A_STEP]:
        again[row.number] = RETRY_LATER
        try:
            with optional():
                _read_heads(session, row, heads)
                del again[row.number]
        except RateLimited as error:
            if not error.rest_only:
                raise
            return {row.number: RETRY_LATER for row, _ in due}
    return again


def _unread_heads(session: Session, row: PullRequest) -> list[str]:
    pull = row.snapshot
    if not (pull and pull.head_sha and pull.base_ref and pull.updated_at):
        return []
    if pull.updated_at < session.history_floor:
        return []
    wanted = set(_heads_to_compare(row.answer, pull.head_sha))
    on_another = row.parent is not None and ghstack_role(pull.base_ref) != "base"
    reviewed = any(reviewer.reviewed_at for reviewer in row.answer.reviewers)
    if reviewed and (on_another or not _base_only_grows(session, row, pull)):
        wanted.add(pull.head_sha)  # by the next push, its base branch may be another
    return sorted(sha for sha in wanted if not find_patch(pull, sha))


def _heads_to_compare(answer: PullAnswer, head_sha: str) -> Iterator[str]:
    for reviewer in answer.reviewers:
        if reviewer.reviewed_sha not in (None, head_sha) and not reviewer.is_bot:
            yield from (reviewer.reviewed_sha, head_sha)
    for previous, push in pairwise(answer.pushes[-_LATEST_PUSHES:]):
        if push.change == "unknown":
            yield from (previous.sha, push.sha)


def _base_only_grows(session: Session, row: PullRequest, pull: PullSnapshot) -> bool:
    """Whether the base branch still leads to the base that each older head had."""
    base, parents = pull.base_ref or "", row.observations.parents
    if ghstack_role(base):
        return ghstack_role(base) == "base" or len(parents) <= 1
    return is_trunk(base, session.repository.default_branch) and not parents


def _read_heads(session: Session, row: PullRequest, heads: list[str]) -> None:
    pull, answer = row.snapshot, row.answer
    assert pull and pull.base_ref
    in_use = {pull.head_sha, *(push.sha for push in answer.pushes[-_LATEST_PUSHES:])}
    in_use |= {reviewer.reviewed_sha for reviewer in answer.reviewers}
    patches = [patch for patch in pull.patches or [] if patch.head_sha in in_use]
    try:
        for sha in heads:
            patch = fetch_patch(session.remote, pull.base_ref, sha)
            patch.own_base = sha == pull.head_sha or _base_only_grows(session, row, pull)
            patches.append(patch)
    finally:
        found = PullSnapshot(number=pull.number, observed_at=timezone.now(), patches=patches)
        session.save_extras([found])


read = PullStep("patches", _read, batch=50)
