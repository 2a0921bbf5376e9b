"""What stands in a PR's way: one function for each kind, listed in `BLOCKERS`."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from stackviz.formats.bots import Message
from stackviz.formats.merge_rules import MergeRule
from stackviz.rules import words
from stackviz.rules.answers import Blocker, BlockerKind, Failure
from stackviz.rules.ci import causes, jobs
from stackviz.rules.history.pushes import standing_setback
from stackviz.rules.review.approval import USUAL_RULE
from stackviz.rules.tree import Node, Tree

MOST_IGNORED = 10  # flaky and broken-trunk failures that the merge bot overlooks


def _blocker(
    node: Node, kind: BlockerKind, text: str, needs_action: bool, **details: Any
) -> Blocker:
    details.setdefault("actor", node.facts.pull.author if needs_action else None)
    details.setdefault("since", _pushed_at(node))
    return Blocker(
        kind=kind,
        pull=node.number,
        text=text,
        needs_action=needs_action,
        holds_up=node.above,
        **details,
    )


def _pushed_at(node: Node) -> datetime | None:
    return node.pushed_at or node.facts.pull.created_at


def reverted(node: Node, tree: Tree) -> Blocker | None:
    revert = standing_setback(node, "reverted")
    # A label alone does not say when, so a push may have answered it long ago.
    if not revert or (revert.inferred and not revert.at):
        return None
    along = tree.nodes.get(revert.via or 0)
    if along and along.blocker("reverted"):
        text = f"was reverted along with #{along.number}"
        return _blocker(node, "reverted", text, True, since=revert.at, inherited_from=along.number)
    text = "was reverted"
    text += f" by {revert.actor}" if revert.actor else ""
    if why := ": ".join(filter(None, [revert.revert_class, words.quote(revert.reason)])):
        text += f" ({why})"
    return _blocker(node, "reverted", text, True, since=revert.at)


def merge_failed(node: Node, tree: Tree) -> Blocker | None:
    failure = standing_setback(node, "merge_failed")
    if not failure:
        return None
    message = next(
        n.message for n in reversed(node.facts.bot_comments) if n.message.kind == failure.kind
    )
    if _is_mended(message, tree.nodes.get(message.blamed or 0, node), failure.at, tree):
        return None
    if message.problem == "ci" and message.checks:
        text = f"failed to merge on {_failed_jobs(message, node)}"
    else:
        text = "failed to merge" + (f" ({words.quote(failure.reason)})" if failure.reason else "")
    reasons = [message.problem or "other", *sorted(set(map(jobs.family, message.checks)))]
    return _blocker(node, "merge_failed", text, True, since=failure.at, reasons=reasons)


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
    if message.blamed and at and (_pushed_at(node) or at) > at:
        return True
    checks = node.facts.checks
    match message.problem:
        case "label":
            return _has_release_label(node)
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


def ci_failure(node: Node, tree: Tree) -> Blocker | None:
    failing = [c for c in node.ci.causes if c.blocking and not causes.is_label_cause(c)]
    if not failing:
        return None
    if own := [cause for cause in failing if cause.key not in node.inherited]:
        held = {failure.category for failure in node.ci.failures if failure.blocking}
        text = causes.describe(own, node.ci.failures)
        if held == {"awaiting_approval"}:
            text = "has workflows that wait for a maintainer's approval"
        elif held == {"cancelled"}:
            text = f"has {words.count(sum(len(cause.jobs) for cause in own), 'cancelled job')}"
        return _blocker(node, "ci_failure", text, True, reasons=sorted(c.key for c in own))
    culprit = tree.nodes[node.inherited[failing[0].key]]
    unproven = failing[0].generic or failing[0].infra
    return _blocker(
        node,
        "ci_failure",
        f"{'fails like' if unproven else 'inherits its failure from'} #{culprit.number}",
        True,
        actor=culprit.facts.pull.author,
        inherited_from=culprit.number,
        reasons=sorted(cause.key for cause in failing),
    )


def ignored_failures(node: Node) -> list[Failure]:
    return [
        failure for failure in node.ci.failures if failure.category in ("flaky", "broken_trunk")
    ]


def ignore_limit(rule: MergeRule) -> int:
    return MOST_IGNORED if rule.ignore_flaky_failures else 0


def too_many_unrelated(node: Node, tree: Tree) -> Blocker | None:
    limit = max(map(ignore_limit, node.approval.rules or [USUAL_RULE]))
    ignored = len(ignored_failures(node))
    if tree.merge_bot and ignored > limit:
        allowance = f"at most {limit}" if limit else "none under its merge rule"
        failures = words.count(ignored, "flaky or broken-trunk failure")
        text = f"has {failures} (the merge bot ignores {allowance})"
        return _blocker(node, "too_many_unrelated", text, True)
    suppressed = sum(failure.category == "ai_suppressed" for failure in node.ci.failures)
    if tree.merge_bot and suppressed > MOST_IGNORED:
        text = f"has {suppressed} failures suppressed by AI (the limit is {MOST_IGNORED})"
        return _blocker(node, "too_many_unrelated", text, True)
    return None


def changes_requested(node: Node, tree: Tree) -> Blocker | None:
    if not (objections := node.approval.objections):
        return None
    who = sorted(review.author for review in objections if review.author)
    text = "has changes requested" + (f" by {words.listing(who)}" if who else "")
    since = objections[0].submitted_at
    return _blocker(node, "changes_requested", text, True, reasons=who, since=since)


def conflict(node: Node, tree: Tree) -> Blocker | None:
    if node.facts.pull.mergeable == "CONFLICTING" and not node.facts.classic:
        return _blocker(node, "conflict", "has a merge conflict", True)
    return None


def out_of_sync(node: Node, tree: Tree) -> Blocker | None:
    if node.placement.outdated and node.parent:
        text = f"sits on an outdated revision of #{node.parent.number}"
        since = max(filter(None, [_pushed_at(node), _pushed_at(node.parent)]), default=None)
        return _blocker(node, "out_of_sync", text, True, since=since)
    return None


def incident(node: Node, tree: Tree) -> Blocker | None:
    if not (titles := [sev.title for sev in node.ci.incidents if sev.blocking]):
        return None
    lower = node.parent and node.parent.blocker("incident")
    return _blocker(
        node,
        "incident",
        f"cannot merge during the incident {words.quote(titles[0])}",
        True,
        actor=None,
        since=None,
        reasons=titles,
        inherited_from=(lower.inherited_from or lower.pull) if lower else None,
    )


def _has_release_label(node: Node) -> bool:
    labels = (label.lower() for label in node.facts.pull.labels or [])
    return any(
        name.startswith("release notes:") or name == "topic: not user facing" for name in labels
    )


def _fails_label_check(node: Node) -> bool:
    return any(cause.blocking and causes.is_label_cause(cause) for cause in node.ci.causes)


def missing_label(node: Node, tree: Tree) -> Blocker | None:
    if node.facts.pull.labels is None:
        demanded = any(
            comment.message.kind == "label_needed" for comment in node.facts.bot_comments
        )
    else:
        demanded = tree.merge_bot
    if _has_release_label(node) or not (demanded or _fails_label_check(node)):
        return None
    text = "needs a release notes label" if tree.merge_bot or demanded else "needs a label"
    author = node.facts.pull.author
    return _blocker(node, "missing_label", text, node.approval.granted, actor=author)


def draft(node: Node, tree: Tree) -> Blocker | None:
    if node.facts.draft:
        return _blocker(node, "draft", "is a draft", False, actor=node.facts.pull.author)
    return None


def review(node: Node, tree: Tree) -> Blocker | None:
    if not node.approval.lacking:
        return None
    asked = next(iter(node.facts.pull.review_requests or []), None)
    since = node.facts.pull.created_at
    return _blocker(node, "review", node.approval.lacking, False, actor=asked, since=since)


def ci_pending(node: Node, tree: Tree) -> Blocker | None:
    if node.ci.pending:
        text = f"has {words.count(node.ci.pending, 'job')} still running"
    elif node.ci.state == "pending":
        text = "has a failed job that Dr. CI has yet to judge"
    elif _fails_label_check(node) and _has_release_label(node):
        text = "waits for its label check to run again"
    else:
        return None
    return _blocker(node, "ci_pending", text, False)


def ci_unknown(node: Node, tree: Tree) -> Blocker | None:
    if node.ci.state == "unknown":
        return _blocker(node, "ci_unknown", "has no complete CI result", False)
    return None


# The most pressing first: a PR's first blocker is the one that its stack's sentence names.
BLOCKERS: list[Callable[[Node, Tree], Blocker | None]] = [
    reverted,
    merge_failed,
    ci_failure,
    conflict,
    out_of_sync,
    changes_requested,
    too_many_unrelated,
    missing_label,
    incident,
    draft,
    review,
    ci_pending,
    ci_unknown,
]


def find_blockers(node: Node, tree: Tree) -> list[Blocker]:
    """Call it bottom first: a blocker can refer to the parent's."""
    return [blocker for rule in BLOCKERS if (blocker := rule(node, tree))]
