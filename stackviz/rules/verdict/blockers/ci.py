"""CI that fails, still runs, or has said nothing."""

from datetime import datetime

from stackviz.formats.logs import Kind
from stackviz.rules import words
from stackviz.rules.answers import Action, Blocker, Cause
from stackviz.rules.ci import jobs
from stackviz.rules.ci.causes import is_label_cause
from stackviz.rules.ci.wording import describe
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions, remedies
from stackviz.rules.verdict.blockers.base import blocker

_MOST_PRESSING_FIRST = ["fix", "rebase", "rerun", "wait"]
_SHARED_BLAME = {
    "trunk": (" due to a broken trunk", "broken on {trunk}"),
    "flaky": (" with signs of flakiness", "flaky"),
    "infrastructure": ("", "infrastructure failure"),
}


def ci_failure(node: Node, tree: Tree) -> Blocker | None:
    failing = _failing(node)
    if not failing:
        return None
    if own := [cause for cause in failing if cause.key not in node.inherited]:
        return _own_failure(node, tree, own)
    culprit = tree.nodes[node.inherited[failing[0].key]]
    unproven = failing[0].generic or failing[0].blame in _SHARED_BLAME
    lower = culprit.blocker("ci_failure")
    return blocker(
        node,
        "ci_failure",
        f"{'fails like' if unproven else 'inherits its failure from'} #{culprit.number}",
        lower.action if lower else _next_step(node, tree, failing),
        note=f"{'fails like' if unproven else 'inherits from'} #{culprit.number}",
        waits_on=lower.waits_on if lower else "author",
        since=failed_at(node, failing),
        inherited_from=culprit.number,
        reasons=sorted(cause.key for cause in failing),
    )


def _failing(node: Node) -> list[Cause]:
    return [cause for cause in node.ci.causes if cause.blocking and not is_label_cause(cause)]


def _own_failure(node: Node, tree: Tree, own: list[Cause]) -> Blocker:
    action = _next_step(node, tree, own)
    text, note = _describe(node, sorted(own, key=_urgency))
    return blocker(
        node,
        "ci_failure",
        text,
        action,
        note=note,
        waits_on="author" if action.kind in ("fix", "rebase") else "ci",
        reasons=sorted(cause.key for cause in own),
        since=failed_at(node, own),
    )


def _describe(node: Node, own: list[Cause]) -> tuple[str, str]:
    """A clause, and a few words."""
    failed = [job for cause in own for job in node.ci_result.errors[cause.key].jobs]
    if all(job.category == "awaiting_approval" for job in failed):
        return "has workflows that wait for a maintainer's approval", "awaiting approval"
    if all(job.check.outcome == "not_started" for job in failed):
        names = words.listing([job.name for job in failed])
        return f"has a workflow that could not start ({names})", "could not start"
    if all(job.cancelled and job.errors[0].generic for job in failed):
        if all(job.errors[0].kind == Kind.TIMEOUT for job in failed):
            return f"has {words.count(len(failed), 'job')} that timed out", "timed out"
        return f"has {words.count(len(failed), 'cancelled job')}", "cancelled"
    text = describe(own, node.ci.failures)
    if len({cause.blame for cause in own}) == 1 and own[0].blame in _SHARED_BLAME:
        remark, note = _SHARED_BLAME[own[0].blame]
        if own[0].action and own[0].action.kind == "rebase":
            note = "fixed on {trunk} since its base"
        return text + remark, note.format(trunk=node.policy.trunk or "the trunk")
    if all(cause.fixed_by for cause in own):
        return text, f"fixed by #{own[0].fixed_by} above"
    return text, words.count(len(own), "cause")


def _urgency(cause: Cause) -> tuple[int, bool]:
    assert cause.action
    return _MOST_PRESSING_FIRST.index(cause.action.kind), bool(cause.fixed_by)


def _next_step(node: Node, tree: Tree, failing: list[Cause]) -> Action:
    action = min(failing, key=_urgency).action
    assert action
    if action.kind == "rerun":
        alike = [cause for cause in failing if cause.action and cause.action.kind == "rerun"]
        failed = [job for cause in alike for job in node.ci_result.errors[cause.key].all_jobs]
        return remedies.rerun(node, tree, failed)
    return action


def offer_to_ignore_failures(tree: Tree) -> None:
    """Where a broken trunk is all that stops the bottom PR, there is no need to wait for a fix."""
    for node in tree.open:
        if node.parent or node.untested or [b.kind for b in node.blockers] != ["ci_failure"]:
            continue
        text = f"Merge #{node.number}, ignoring the trunk's failures"
        action, failure = actions.land_ignoring_failures(node, text), node.blockers[0]
        blocking = {cause.key for cause in node.ci.causes if cause.blocking}
        shown = blocking <= node.ci_result.not_the_stacks and node.policy.points_at_trunk(node)
        if action and shown and failure.action.kind == "wait":
            failure.action, failure.actor = action, action.actor


def failed_at(node: Node, failing: list[Cause]) -> datetime | None:
    """When the first of these jobs failed. A commit can be much older than its CI run."""
    names = jobs.all_spellings(job for cause in failing for job in cause.jobs)
    checks = node.facts.checks.failed or [] if node.facts.checks else []
    finished = [check.finished_at for check in checks if check.name in names]
    reported = None if node.ci.report_outdated else node.ci.report_at
    return min(filter(None, finished), default=reported or node.changed_at)


def ci_pending(node: Node, tree: Tree) -> Blocker | None:
    if node.ci.pending:
        text = f"has {words.count(node.ci.pending, 'job')} still running"
        note = f"{node.ci.pending} running"
    elif node.ci.state == "pending":
        text, note = "has a failed job that Dr. CI has yet to judge", "waiting for Dr. CI"
    elif node.fails_label_check and node.facts.has_release_label:
        text, note = "waits for its label check to run again", "label check fails"
    else:
        return None
    wait = actions.wait(node, f"Wait for CI on #{node.number}")
    return blocker(node, "ci_pending", text, wait, note=note, waits_on="ci", needs_action=False)


def ci_unknown(node: Node, tree: Tree) -> Blocker | None:
    if node.ci.state != "unknown":
        return None
    if gates := node.ci_result.outdated_gates:
        rerun = remedies.rerun(node, tree, gates)
        text = "has not run CI since [no-ci] left its title"
        return blocker(
            node,
            "ci_unknown",
            text,
            rerun,
            note="CI deferred",
            waits_on="author",
            needs_action=False,
        )
    text, note = "has no complete CI result", "no CI result"
    step = f"Check that CI has run on #{node.number}"
    if node.ci.deferred:
        text, note = "has its CI deferred", "CI deferred"
        step = f"Run CI on #{node.number} when it is ready"
    elif missing := node.ci_result.missing_workflows:
        text, note = f"was not tested by {words.listing(missing)}", "not fully tested"
        step = f"Wait for the PRs under #{node.number} to land, so that all of CI runs on it"
    wait = actions.wait(node, step)
    return blocker(node, "ci_unknown", text, wait, note=note, waits_on="ci", needs_action=False)
