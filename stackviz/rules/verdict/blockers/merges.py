"""A merge that failed, and the step that its reason calls for."""

from datetime import datetime

from stackviz.formats.bots import Message
from stackviz.rules import words
from stackviz.rules.answers import Action, Blocker, Event, Wait
from stackviz.rules.ci import jobs
from stackviz.rules.history.pushes import standing_setback
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions, reviews
from stackviz.rules.verdict.blockers.base import blocker

# For each reason, the kinds of blocker whose step fixes it.
_FIXED_THROUGH = {
    "ci": ["ci_failure", "too_many_unrelated"],
    "pending": ["ci_failure", "ci_pending", "ci_unknown"],
    "timeout": ["ci_failure", "ci_pending", "ci_unknown"],
    "review": ["changes_requested", "review"],
    "conflict": ["conflict"],
    "label": ["missing_label"],
    "out_of_sync": ["out_of_sync"],
    "incident": ["incident"],
    "docker": ["ci_failure", "merge_gate"],
    "greenlight": ["merge_gate"],
}
_REASONS = {
    "label": "it has no release notes label",
    "out_of_sync": "{subject} is out of sync with its orig branch",
    "incident": "an incident had stopped all merges",
    "internal": "{subject} has changes that must land through Phabricator",
    "new_commits": "it was pushed to meanwhile",
    "pending": "mandatory checks had not finished",
    "timeout": "its checks did not finish in time",
    "docker": "its new Docker images were not built",
    "greenlight": "greenlight has not approved the latest commit",
    "review": "{subject} lacks a required approval",
}


def heed_refusals(tree: Tree) -> None:
    """What the bot holds against a PR stops it, whichever PR of the stack got the command."""
    for node in tree.open:
        if not (found := _standing_failure(node, tree)):
            continue
        _, message, blamed = found
        approved = all(suspect.approval.granted for suspect in _suspects(message, node, blamed))
        if message.problem == "out_of_sync":
            blamed.refused_as_out_of_sync = True
        elif message.problem == "review" and approved:
            blamed.approval.lacking = "needs an approval that the merge bot accepts"


def _standing_failure(node: Node, tree: Tree) -> tuple[Event, Message, Node] | None:
    """The failed merge, what was said of it, and the PR that it is about."""
    failure = standing_setback(node, "merge_failed")
    if not failure or node.policy.has_retried_since(failure.at):
        return None
    messages = (comment.message for comment in reversed(node.facts.bot_comments))
    message = next(message for message in messages if message.kind == failure.kind)
    blamed = tree.nodes.get(message.blamed or 0, node)
    return None if _is_resolved(message, blamed, failure.at, tree) else (failure, message, blamed)


def _suspects(message: Message, node: Node, blamed: Node) -> list[Node]:
    """Before 2026 the bot did not say which PR of the stack it meant."""
    return [blamed] if message.blamed else [node, *node.ancestors()]


def merge_failed(node: Node, tree: Tree) -> Blocker | None:
    """It comes after the PR's other blockers, as one of them may be the reason."""
    if not (found := _standing_failure(node, tree)):
        return None
    failure, message, blamed = found
    action, waits_on = _next_step(message, failure, node, blamed)
    return blocker(
        node,
        "merge_failed",
        _text(message, node),
        action,
        note="left the queue" if message.method == "merge queue" else "merge failed",
        waits_on=waits_on,
        since=failure.at,
        reasons=[message.problem or "other", *sorted(set(map(jobs.family, message.checks)))],
    )


def _text(message: Message, node: Node) -> str:
    queued = message.method == "merge queue"
    lead = "was removed from the merge queue" if queued else "failed to merge"
    subject = "it" if message.blamed in (None, node.number) else f"#{message.blamed}"
    if message.problem == "ci" and message.checks:
        return f"{lead} because {_failed_jobs(message)}"
    if message.problem == "ci" and queued:
        return f"{lead} because checks failed there"
    if message.problem == "conflict":
        return f"{lead} because of {words.conflict(message.files)}"
    if reason := _REASONS.get(message.problem or ""):
        return f"{lead} because {reason.format(subject=subject)}"
    return lead + (f" ({words.quote(message.reason)})" if message.reason else "")


def _failed_jobs(message: Message) -> str:
    count = max(message.check_count, len(message.checks))
    families = [words.clip(name) for name in dict.fromkeys(map(jobs.family, message.checks))]
    failed = f"failed on #{message.blamed}" if message.blamed else "failed"
    if count == 1:
        return f"{families[0]} {failed}"
    all_named = count == len(message.checks)
    named = words.listing(families, 2) if all_named else f"among them {families[0]}"
    return f"{count} jobs {failed} ({named})"


def _next_step(message: Message, failure: Event, node: Node, blamed: Node) -> tuple[Action, Wait]:
    for suspect in _suspects(message, node, blamed):
        for kind in _FIXED_THROUGH.get(message.problem or "", []):
            if (found := suspect.blocker(kind)) and _is_about(message, suspect):
                return found.action, "review" if kind == "review" else "merge"
    return _own_step(message, failure, blamed), "merge"


def _is_about(message: Message, node: Node) -> bool:
    """A PR's other failures are not the ones that stopped the merge."""
    if message.problem != "ci" or not message.checks:
        return True
    return not jobs.all_spellings(f.job for f in node.ci.failures).isdisjoint(message.checks)


def _own_step(message: Message, failure: Event, node: Node) -> Action:
    number, checks = node.number, node.facts.checks
    running = jobs.all_spellings(checks.running or []) if checks else set()
    match message.problem:
        case "conflict":
            return actions.resolve_conflict(node, message.files)
        case "out_of_sync":
            return actions.resubmit(node, f"Resubmit #{number}, then merge again")
        case "review" | "greenlight":
            return reviews.request_review(node)
        case "label":
            return actions.add_release_label(node)
        case "docker":
            return actions.build_docker_images(node)
        case "incident":
            return actions.wait(node, "Wait for the incident to end, then merge again")
        case "internal":
            return actions.for_author("fix", node, f"Land #{number} from Phabricator")
        case "ci" if message.checks and running.issuperset(message.checks):
            return actions.wait(node, f"Wait for the jobs that run again on #{number}")
        case "ci":
            step = f"Fix or re-run the jobs that stopped #{number}, then merge again"
        case _:
            step = f"Read why the merge of #{number} failed, fix that, and merge again"
    action = actions.fix(node, step)
    action.url = failure.url or action.url
    return action


def _is_resolved(message: Message, node: Node, at: datetime | None, tree: Tree) -> bool:
    if node.state in ("landed", "closed"):
        return True
    if message.blamed and at and (node.changed_at or at) > at:
        return True
    checks = node.facts.checks
    match message.problem:
        case "new_commits":
            started = node.history.last("merge_started")
            return bool(started and started.at and node.pushed_at and node.pushed_at > started.at)
        case "label":
            return node.facts.has_release_label
        case "review" | "greenlight":
            approval = node.history.last("approved")
            newer = not (approval and approval.at and at) or approval.at > at
            return node.approval.granted and newer
        case "incident":
            known = tree.repository.incidents
            return known is not None and not any(sev.blocking for sev in known)
        case "docker":
            built = any(map(jobs.builds_docker_images, checks.passed or [] if checks else []))
            return built and not node.blocker("merge_gate")
        case _ if message.method == "merge queue":
            return False  # it failed on the queue's commit, whatever passes on its own
        case "ci" if checks and message.checks and checks.passed is not None:
            return jobs.all_spellings(checks.passed).issuperset(message.checks)
        case "ci" | "pending" | "timeout" if checks:
            return node.ci.state == "passing" and not (
                message.problem == "ci" and checks.failed_count
            )
    return False
