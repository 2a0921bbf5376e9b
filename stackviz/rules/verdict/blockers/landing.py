"""What the way of landing itself refuses."""

from datetime import datetime

from stackviz.formats.bots import Message
from stackviz.rules import words
from stackviz.rules.answers import Blocker
from stackviz.rules.ci import jobs
from stackviz.rules.history.pushes import standing_setback
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions
from stackviz.rules.verdict.blockers.base import blocker

NOT_USER_FACING = "topic: not user facing"


def merge_failed(node: Node, tree: Tree) -> Blocker | None:
    failure = standing_setback(node, "merge_failed")
    if not failure:
        return None
    messages = (comment.message for comment in reversed(node.facts.bot_comments))
    message = next(message for message in messages if message.kind == failure.kind)
    if _is_mended(message, tree.nodes.get(message.blamed or 0, node), failure.at, tree):
        return None
    if message.problem == "ci" and message.checks:
        text = f"failed to merge on {_failed_jobs(message, node)}"
    else:
        text = "failed to merge" + (f" ({words.quote(failure.reason)})" if failure.reason else "")
    return blocker(
        node,
        "merge_failed",
        text,
        actions.fix(node, tree, f"Fix what stopped #{node.number} and merge again"),
        note="merge failed",
        waits_on="merge",
        since=failure.at,
        reasons=[message.problem or "other", *sorted(set(map(jobs.family, message.checks)))],
    )


def _failed_jobs(message: Message, node: Node) -> str:
    text = words.count(max(message.check_count, len(message.checks)), "job")
    all_named = message.check_count <= len(message.checks)
    listed = [failure.job for failure in node.ci.failures]
    if message.blamed:
        text += f" of #{message.blamed}"
    elif all_named and listed and jobs.all_spellings(listed).isdisjoint(message.checks):
        text += f" not among its {words.count(len(listed), 'listed failure')}"
    families = [words.clip(name) for name in dict.fromkeys(map(jobs.family, message.checks))]
    named = words.listing(families, 2) if all_named else f"among them {families[0]}"
    return f"{text} ({named})"


def _is_mended(message: Message, node: Node, at: datetime | None, tree: Tree) -> bool:
    if node.state in ("landed", "closed"):
        return True
    if message.blamed and at and (node.changed_at or at) > at:
        return True
    checks = node.facts.checks
    match message.problem:
        case "label":
            return node.facts.has_release_label
        case "review":
            approval = node.history.last("approved")
            newer = not (approval and approval.at and at) or approval.at > at
            return node.approval.granted and newer
        case "incident":
            known = tree.repository.incidents
            return known is not None and not any(sev.blocking for sev in known)
        case "ci" if checks and message.checks and checks.passed is not None:
            return jobs.all_spellings(checks.passed).issuperset(message.checks)
        case "ci" | "pending" if checks:
            return node.ci.state == "passing" and not (
                message.problem == "ci" and checks.failed_count
            )
    return False


def conflict(node: Node, tree: Tree) -> Blocker | None:
    if node.facts.pull.mergeable != "CONFLICTING" or node.facts.classic:
        return None
    rebase = actions.resolve_conflict(node, tree, f"Rebase #{node.number}")
    return blocker(
        node, "conflict", "has a merge conflict", rebase, note="merge conflict", waits_on="author"
    )


def out_of_sync(node: Node, tree: Tree) -> Blocker | None:
    if not (node.placement.outdated and node.parent):
        return None
    return blocker(
        node,
        "out_of_sync",
        f"sits on an outdated revision of #{node.parent.number}",
        actions.resubmit(node, tree, f"Resubmit the stack to update #{node.number}"),
        note="needs a resubmit",
        waits_on="author",
        since=max(filter(None, [node.changed_at, node.parent.changed_at]), default=None),
    )


def incident(node: Node, tree: Tree) -> Blocker | None:
    if not (blocking := [sev for sev in node.ci.incidents if sev.blocking]):
        return None
    lower = node.parent and node.parent.blocker("incident")
    return blocker(
        node,
        "incident",
        f"cannot merge during the incident {words.quote(blocking[0].title)}",
        actions.wait(node, "Wait for the incident to end", blocking[0].url),
        note="incident",
        waits_on="merge",
        since=None,
        reasons=[sev.title for sev in blocking],
        inherited_from=(lower.inherited_from or lower.pull) if lower else None,
    )


def missing_label(node: Node, tree: Tree) -> Blocker | None:
    needed = node.policy.needed_label
    if not needed and (node.facts.has_release_label or not node.fails_label_check):
        return None
    if needed:
        step = f"Give #{node.number} {needed}, or mark it as not user facing"
        action = actions.label(node, tree, step, NOT_USER_FACING)
    else:
        action = actions.label(node, tree, f"Label #{node.number}", None)
    return blocker(
        node,
        "missing_label",
        f"needs {needed or 'a label'}",
        action,
        note="needs a label",
        waits_on="author",
        needs_action=node.approval.granted,
    )
