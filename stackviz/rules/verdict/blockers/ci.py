"""CI that fails, still runs, or has said nothing."""

from datetime import datetime

from stackviz.rules import words
from stackviz.rules.answers import Blocker, Cause
from stackviz.rules.ci import causes, jobs
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions
from stackviz.rules.verdict.blockers.base import blocker


def ci_failure(node: Node, tree: Tree) -> Blocker | None:
    failing = [c for c in node.ci.causes if c.blocking and not causes.is_label_cause(c)]
    if not failing:
        return None
    if own := [cause for cause in failing if cause.key not in node.inherited]:
        return _own_failure(node, tree, own)
    culprit = tree.nodes[node.inherited[failing[0].key]]
    unproven = failing[0].generic or failing[0].infra
    return blocker(
        node,
        "ci_failure",
        f"{'fails like' if unproven else 'inherits its failure from'} #{culprit.number}",
        actions.fix(culprit, tree, f"Fix #{culprit.number} and push again"),
        note=f"{'fails like' if unproven else 'inherits from'} #{culprit.number}",
        waits_on="author",
        since=failed_at(node, failing),
        inherited_from=culprit.number,
        reasons=sorted(cause.key for cause in failing),
    )


def _own_failure(node: Node, tree: Tree, own: list[Cause]) -> Blocker:
    held = {failure.category for failure in node.ci.failures if failure.blocking}
    text = causes.describe(own, node.ci.failures)
    if held == {"awaiting_approval"}:
        text = "has workflows that wait for a maintainer's approval"
    elif held == {"cancelled"}:
        text = f"has {words.count(sum(len(cause.jobs) for cause in own), 'cancelled job')}"
    if all(cause.infra for cause in own):
        note = "infrastructure failure"
        action = actions.for_author(
            "rerun", node, tree, f"Re-run the failed jobs of #{node.number}"
        )
    elif all(cause.fixed_by for cause in own):
        note = f"fixed by #{own[0].fixed_by} above"
        step = f"Move the fix from #{own[0].fixed_by} down into #{node.number}"
        action = actions.fix(node, tree, step)
    else:
        note = words.count(len(own), "cause")
        action = actions.fix(node, tree, f"Fix #{node.number} and push again")
    reasons = sorted(cause.key for cause in own)
    is_broken = action.kind == "fix" and held != {"awaiting_approval"}
    return blocker(
        node,
        "ci_failure",
        text,
        action,
        note=note,
        waits_on="author" if is_broken else "ci",
        reasons=reasons,
        since=failed_at(node, own),
    )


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
    return blocker(
        node,
        "ci_unknown",
        "has no complete CI result",
        actions.wait(node, f"Check that CI has run on #{node.number}"),
        note="no CI result",
        waits_on="ci",
        needs_action=False,
    )
