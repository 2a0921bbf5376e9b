"""Reading GitHub's word on merging, where GitHub is the one that decides.

It is read together with whatever changed a PR, so that no verdict is stored without it. It also
changes by itself, so `read_again` comes back to the PRs for which that matters.
"""

from datetime import timedelta

from django.utils import timezone

from stackviz.rules.facts import PullFacts
from stackviz.snapshot import MergeState, PullSnapshot
from stackviz.sources.github.merge_states import fetch_merge_states, fetch_required_checks
from stackviz.sources.github.runs import fetch_commit_checks
from stackviz.stacks import landing
from stackviz.stacks.merging import merge_snapshots
from stackviz.stacks.models import PullRequest
from stackviz.sync.due_steps import PullStep
from stackviz.sync.session import Session, polls

_SETTLES_WITHIN = timedelta(minutes=30)
_GITHUBS_WORD = {"branch_rule", "out_of_date"}
_MOST_RECHECKED = 50  # stacks, after the trunk has moved


def add_merge_states(session: Session, snapshots: list[PullSnapshot]) -> None:
    """Set `merge_state` on these snapshots, which may be partial, before they are stored."""
    if not (snapshots and session.state.reads_merge_states):
        return
    rows = session.repository.pulls.filter(number__in=[snapshot.number for snapshot in snapshots])
    stored = {
        row.number: row.snapshot for row in rows.only("repository", "number", "snapshot_json")
    }
    merged = (merge_snapshots(stored.get(snapshot.number), snapshot) for snapshot in snapshots)
    states = _fetch(session, [PullFacts(pull=pull) for pull in merged if pull.state == "OPEN"])
    for snapshot in snapshots:
        snapshot.merge_state = states.get(snapshot.number)


def _fetch(session: Session, pulls: list[PullFacts]) -> dict[int, MergeState]:
    # On a ghstack `base` branch GitHub applies no rule of the trunk, and has no queue.
    plain = [facts for facts in pulls if not facts.classic]
    candidates = [facts.number for facts in plain if not facts.pull.draft]
    states = fetch_merge_states(session.remote, [facts.number for facts in plain], candidates)
    unsettled = [
        facts.number
        for facts in plain
        if facts.checks and facts.checks.failed_count + facts.checks.running_count
    ]
    required = fetch_required_checks(session.remote, states.keys() & unsettled)
    for facts in plain:
        if state := states.get(facts.number):
            state.required_checks = required.get(facts.number, [])
            _add_queue_failures(session, state, facts.pull.merge_state)
    return states


def _add_queue_failures(session: Session, state: MergeState, before: MergeState | None) -> None:
    """Only the latest removal's are read, and only until some have been found."""
    known = {removal.sha: removal.failed for removal in before.queue_removals} if before else {}
    for removal in state.queue_removals:
        removal.failed = known.get(removal.sha, [])
    for removal in state.queue_removals[-1:]:
        if removal.sha and not removal.failed and not state.queue_entry:
            checks = fetch_commit_checks(session.remote, [removal.sha]).get(removal.sha)
            failed = checks.failed or [] if checks else []
            removal.failed = [check for check in failed if check.outcome != "cancelled"] or failed


def _read_again(session: Session, numbers: list[int]) -> dict[int, timedelta]:
    snapshots = [PullSnapshot(number=number, observed_at=timezone.now()) for number in numbers]
    add_merge_states(session, snapshots)
    session.save_extras([snapshot for snapshot in snapshots if snapshot.merge_state])
    return {} if session.complete else dict.fromkeys(_unsettled(session, numbers), polls(2))


def _watch(session: Session, numbers: list[int]) -> dict[int, timedelta]:
    if session.complete or not session.state.reads_merge_states:
        return {}
    return _read_again(session, _unsettled(session, numbers))


def _unsettled(session: Session, numbers: list[int]) -> list[int]:
    """GitHub's verdict can lag behind the change that it should follow."""
    since = timezone.now() - _SETTLES_WITHIN
    rows = session.open_rows.filter(number__in=numbers)
    recent = rows.filter(updated_at__gt=since) | rows.filter(moved_at__gt=since)
    pulls = session.repository.pulls.filter(number__in=recent.values("number"), state="open")
    return [pull.number for pull in pulls if _may_change(pull)]


def _may_change(pull: PullRequest) -> bool:
    if not pull.snapshot or PullFacts(pull=pull.snapshot).classic:
        return False
    kinds, state = {blocker.kind for blocker in pull.answer.blockers}, pull.snapshot.merge_state
    unknown = not state or state.sha != pull.head_sha or state.status == "UNKNOWN"
    return kinds <= _GITHUBS_WORD and (unknown or bool(kinds))


def trunk_moved(session: Session) -> None:
    """A PR that could land may now be behind, and no summary would show it."""
    if session.state.reads_merge_states:
        stacks = session.repository.stacks.filter(verdict__in=["ready", "blocked"])
        latest = stacks.order_by("-verdict", "-activity_at")[:_MOST_RECHECKED]
        read_again.request(session, [n for stack in latest for n in stack.answer.landable])


def follow_policy(session: Session) -> bool:
    """Start or stop reading merge states when the repository's way of landing changes."""
    wanted = landing.choice(session.repository).heeds_github
    if wanted == session.state.reads_merge_states:
        return False
    session.update(reads_merge_states=wanted)
    if wanted:
        read_again.request(session, session.open_rows.values_list("number", flat=True))
    return True


watch = PullStep("merge states to watch", _watch)
read_again = PullStep("merge states", _read_again, states=(), batch=50)
