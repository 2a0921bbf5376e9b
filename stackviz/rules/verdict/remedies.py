"""The one step that each blame calls for."""

import re

from stackviz.rules.answers import Action
from stackviz.rules.ci.blame import FailureCase
from stackviz.rules.ci.causes import is_label_cause
from stackviz.rules.ci.classifiers.base import FailedJob
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions

_RUN_ID = re.compile(r"/actions/runs/([0-9]{1,18})\b")
_MOST_COMMANDS = 5


def choose_remedies(cases: list[FailureCase]) -> None:
    for case in cases:
        if case.cause.blocking and not is_label_cause(case.cause):
            case.cause.action = _remedy(case)
            if _is_not_the_stacks(case):
                case.node.ci_result.not_the_stacks.add(case.cause.key)


def _remedy(case: FailureCase) -> Action:
    node, tree, cause, job = case.node, case.tree, case.cause, case.shared.jobs[0]
    if cause.blame == "trunk":
        return _for_broken_trunk(case)
    if job.category == "awaiting_approval":
        text = f"Wait for a maintainer to approve the workflows of #{node.number}"
        return actions.wait(node, text, node.policy.url)
    if cause.blame in ("flaky", "infrastructure") or _never_finished(case):
        return rerun(node, tree, case.shared.all_jobs)
    if cause.own:  # a CLA or a title is not fixed by pushing
        action = actions.fix(node, f"See what {job.name} needs on #{node.number}")
        action.url = job.check.url or action.url
        return action
    if lower := node.inherited.get(cause.key):
        return actions.fix(tree.nodes[lower], f"Fix #{lower} and push again")
    if cause.fixed_by:
        text = f"Move the fix from #{cause.fixed_by} down into #{node.number}"
        return actions.fix(node, text)
    author = node.facts.pull.author
    for lower in cause.origin_waits_for:
        if tree.nodes[lower].facts.pull.author != author:  # it may be someone else's to fix
            return actions.wait(node, f"Wait for CI on #{lower}, where the failure may start")
    return actions.fix(node, f"Fix #{node.number} and push again")


def _never_finished(case: FailureCase) -> bool:
    """A workflow without any job cannot be run again."""
    if not case.cause.generic or (case.timed_out and case.failed_again):
        return False
    return case.timed_out or all(
        job.cancelled or (job.check.outcome == "not_started" and job.check.id)
        for job in case.shared.jobs
    )


def _for_broken_trunk(case: FailureCase) -> Action:
    node, view = case.node, case.trunk
    if view.fixed_in or (view.passes_after_base and not view.failed_in):
        why = "where this is fixed" if view.fixed_in else "where the job passes"
        text = f"Rebase #{node.number} onto {case.trunk_name}, {why}"
        return actions.for_author("rebase", node, text, node.policy.rebase_onto_tip_command)
    return actions.wait(node, f"Wait for a fix on {case.trunk_name}, then rebase #{node.number}")


def _is_not_the_stacks(case: FailureCase) -> bool:
    """Shown, and not only likely. A job that it cancelled might have failed too."""
    shown = case.cause.blame == "trunk" and bool(case.trunk.failed_in or case.is_classified)
    tested = not any(job.cancelled or job.check.more_errors for job in case.shared.all_jobs)
    return shown and tested and bool(case.cause.test)


def rerun(node: Node, tree: Tree, failed: list[FailedJob]) -> Action:
    """Without a job of GitHub Actions among them, the link leads to the failed one's own page."""
    url = tree.repository.url
    repository = tree.repository.name if url.startswith("https://github.com/") else url
    targets = list(dict.fromkeys(filter(None, map(_rerun_target, failed))))[:_MOST_COMMANDS]
    command = " && ".join(f"gh run rerun {target} -R {repository}" for target in targets)
    text = f"Re-run the failed jobs of #{node.number}"
    action = actions.for_author("rerun", node, text, command or None)
    action.url = failed[0].check.url or action.url
    return action


def _rerun_target(job: FailedJob) -> str | None:
    linked = _RUN_ID.search(job.check.url or "")
    if run_id := job.check.run_id or (linked and linked[1]):
        return f"{run_id} --failed"
    return f"--job {job.check.id}" if job.check.id and " / " in job.name else None
