"""Each push's CI result, which GitHub forgets, and what changed since the previous one."""

from datetime import datetime

from stackviz.rules.answers import Cause, Event, Push
from stackviz.rules.branches import same_commit
from stackviz.rules.ci import jobs
from stackviz.rules.tree import Node

SETBACKS = ("merge_failed", "reverted")


def remember_push(node: Node, now: datetime) -> None:
    observed, ci, pull = node.observed, node.ci, node.facts.pull
    pushes = observed.pushes
    if ci.sha and not (pushes and same_commit(pushes[-1].sha, ci.sha)):
        only_learnt = pull.head_sha and not observed.head_was_known
        if pushes and not only_learnt:
            observed.setbacks_before_push = observed.setbacks
        seen_at = (pull.updated_at or now) if pushes else None
        pushes.append(Push(sha=ci.sha, at=seen_at))
    observed.head_was_known = pull.head_sha is not None
    observed.setbacks = sum(event.kind in SETBACKS for event in node.history.events)
    if not ci.sha:
        return
    push = pushes[-1]
    push.at = pull.pushed_at or push.at
    if ci.state != "unknown":  # checks expire, and the result that they gave must outlive them
        push.ci_state = ci.state
        push.causes = [
            Cause(key=cause.key, text=cause.text, jobs=cause.jobs, blocking=cause.blocking)
            for cause in ci.causes
        ]
    _compare(node)


def _compare(node: Node) -> None:
    earlier = reversed(node.observed.pushes[:-1])
    previous = next((push for push in earlier if push.ci_state in ("failing", "passing")), None)
    if not previous:
        return
    before = {cause.key for cause in previous.causes}
    current = {cause.key for cause in node.ci.causes}
    for cause in node.ci.causes:
        cause.trend = "still" if cause.key in before else "new"
    node.ci.fixed = [
        cause.text
        for cause in previous.causes
        if cause.blocking and cause.key not in current and _passes_now(node, cause)
    ]


def _passes_now(node: Node, cause: Cause) -> bool:
    checks = node.facts.checks
    if checks and checks.passed is not None:
        return all(jobs.family(job) in node.passed_families for job in cause.jobs)
    return node.ci.state == "passing"


def last_setback(node: Node, kind: str) -> Event | None:
    """The failed merge or revert that no new attempt has followed."""
    setback = node.history.last(*SETBACKS, "merge_started", "landed")
    return setback if setback and setback.kind == kind else None


def standing_setback(node: Node, kind: str) -> Event | None:
    """The same, unless a push has followed it."""
    setback = last_setback(node, kind)
    return setback if setback and not pushed_since(node, setback) else None


def pushed_since(node: Node, setback: Event) -> bool:
    pushed_at = node.facts.pull.pushed_at
    if pushed_at and setback.at and pushed_at > setback.at:
        return True
    return node.observed.setbacks <= node.observed.setbacks_before_push
