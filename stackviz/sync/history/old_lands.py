"""Finding the land of a closed PR that is older than the history that is read."""

import re
from datetime import timedelta

from stackviz.rules.branches import ghstack_role
from stackviz.snapshot import PullSnapshot
from stackviz.sources.github.client import optional
from stackviz.sources.github.commits import list_commits
from stackviz.stacks import trunk
from stackviz.sync.due_steps import PullStep
from stackviz.sync.session import RETRY_LATER, Session

_BEFORE_A_CLOSE, _AFTER_A_CLOSE = timedelta(hours=12), timedelta(hours=2)


def _find(session: Session, numbers: list[int]) -> dict[int, timedelta]:
    """Passes over the PRs that need nothing, and stops after the first that costs a request."""
    closed = session.repository.pulls.filter(number__in=numbers, state="closed")
    snapshots = [pull.snapshot for pull in closed.only("snapshot_json") if pull.snapshot]
    if not (old := [pull for pull in snapshots if _may_have_landed_earlier(session, pull)]):
        return {}
    again = {pull.number: timedelta(0) for pull in old[1:]}
    with optional():
        _read_commits_around_close(session, old[0])
        return again
    return again | {old[0].number: RETRY_LATER}


def _may_have_landed_earlier(session: Session, pull: PullSnapshot) -> bool:
    """GitHub calls a landed ghstack PR closed, and its commit can be older than the backfill."""
    old = pull.closed_at is not None and pull.closed_at <= session.history_floor
    return old and ghstack_role(pull.head_ref) == "head"


def _read_commits_around_close(session: Session, pull: PullSnapshot) -> None:
    assert pull.closed_at
    names_it = re.compile(rf"(?:#|/pull/){pull.number}\b")
    between = pull.closed_at - _BEFORE_A_CLOSE, pull.closed_at + _AFTER_A_CLOSE
    commits, _ = list_commits(session.remote, between=between)
    found = [commit for commit in commits if names_it.search(commit.message)]
    trunk.save_commits(session.repository, found, quiet=True)


find = PullStep("old lands", _find, states=["closed"])
