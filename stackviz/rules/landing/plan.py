"""The most PRs that one merge would land now, under the repository's own way of landing."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from stackviz.formats.merge_rules import MergeRule
from stackviz.rules.branches import is_trunk
from stackviz.rules.review.approval import USUAL_RULE, checks_not_run, is_mandatory
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict.blockers.landing import ignore_limit, ignored_failures

# The bot asks these only of the PR that gets the command, or in the weaker form of `_meets_rule`.
_WAIVED_ON_LOWER = {
    "changes_requested", "missing_label", "too_many_unrelated", "ci_pending", "draft",
}  # fmt: skip


@dataclass
class Landing:
    path: list[Node] = field(default_factory=list)  # bottom first
    caveats: list[str] = field(default_factory=list)


def plan_landing(tree: Tree) -> Landing:
    carried: dict[Node | None, int] = {None: 0}  # PRs that a merge above may take along, by depth
    best, best_depth = None, 0
    for node in tree.open:
        if node.parent not in carried or not _lands_with_parent(node, tree):
            continue
        depth = carried[node.parent] + 1
        if _can_be_merged(node, tree) and depth > best_depth:
            best, best_depth = node, depth
        if _can_be_carried(node, tree):
            carried[node] = depth
    path = [best, *best.ancestors()][::-1] if best else []
    caveats = [*(_landing_caveats(path, tree) if path else []), *_let_through(tree)]
    return Landing(path, list(dict.fromkeys(caveats)))


def _lands_with_parent(node: Node, tree: Tree) -> bool:
    """Only ghstack's PRs land several at once. Any other must itself point at a trunk."""
    facts = node.facts
    if node.placement.cut or facts.list_too_deep:
        return False
    if node.parent:
        return facts.ghstack and node.parent.facts.ghstack
    return points_at_trunk(node, tree)


def points_at_trunk(node: Node, tree: Tree) -> bool:
    """Whether merging a bottom PR would reach a trunk. ghstack lands commits, not branches."""
    facts = node.facts
    if facts.classic or (facts.ghstack and (node.position.under or node.placement.source == "git")):
        return True
    base = facts.pull.base_ref
    return base is None or is_trunk(base, tree.repository.default_branch)


def _can_be_merged(node: Node, tree: Tree) -> bool:
    kinds = {blocker.kind for blocker in node.blockers}
    if not tree.merge_bot:
        return not kinds
    if _only_unstable_running(node):
        kinds.discard("ci_pending")
    return not kinds and _meets_a_rule(node)


def _only_unstable_running(node: Node) -> bool:
    checks, report = node.facts.checks, node.facts.report
    unstable = set(report.unstable_running) if report and not node.ci.report_outdated else set()
    if checks and checks.running is not None:
        unstable = {job for job in checks.running if job in unstable or "unstable" in job}
    judged = all(failure.category != "unjudged" for failure in node.ci.failures)
    return judged and 0 < node.ci.pending <= len(unstable) and node.ci.state == "pending"


def _can_be_carried(node: Node, tree: Tree) -> bool:
    if not tree.merge_bot:
        return not node.blockers
    return {blocker.kind for blocker in node.blockers} <= _WAIVED_ON_LOWER and _meets_a_rule(node)


def _meets_a_rule(node: Node) -> bool:
    rules = node.approval.rules or [USUAL_RULE]
    return not node.untested and any(_meets_rule(node, rule) for rule in rules)


def _meets_rule(node: Node, rule: MergeRule) -> bool:
    """Whether the rule's mandatory checks have all finished well enough."""
    checks = node.facts.checks
    if node.ci.pending and not _only_unstable_running(node):
        if not checks or checks.running is None or checks_not_run(node.facts, rule):
            return False
        if any(is_mandatory(job, rule) for job in checks.running):
            return False
    if rule is not USUAL_RULE and checks_not_run(node.facts, rule):
        return False
    # A failure that Dr. CI has not judged may yet turn out to block.
    if any(failure.category == "unjudged" for failure in node.ci.failures):
        return False
    ignored = [failure for failure in ignored_failures(node) if is_mandatory(failure.job, rule)]
    return len(ignored) <= ignore_limit(rule)


def _landing_caveats(path: list[Node], tree: Tree) -> Iterator[str]:
    top = path[-1]
    if tree.merge_bot and not _has_run_trunk_jobs(top):
        yield f"Trunk jobs have not run on #{top.number}: they start with the merge, and can fail."
    for node in path[:-1]:
        for blocker in node.blockers:
            if blocker.kind in ("changes_requested", "draft"):
                yield f"#{node.number} {blocker.text}, and the merge bot would land it anyway."
    unchecked = [node.approval.unchecked for node in path if node.approval.unchecked]
    if tree.merge_bot:
        if not tree.repository.merge_rules:
            unchecked.append("the merge rules")
        elif any(not node.facts.checks or node.facts.checks.passed is None for node in path):
            unchecked.append("whether every mandatory check ran")
        if top.facts.pull.labels is None:
            unchecked.append("the release notes label")
        unchecked.append("submodule and internal-only changes")
    if any(node.facts.classic for node in path):
        unchecked.append("conflicts with the trunk")
    if unchecked:
        yield f"Not checked: {'; '.join(dict.fromkeys(unchecked))}."


def _has_run_trunk_jobs(node: Node) -> bool:
    checks = node.facts.checks
    passed = checks.passed or [] if checks else []
    return node.facts.has_label("ciflow/trunk") or any(job.startswith("trunk / ") for job in passed)


def _let_through(tree: Tree) -> Iterator[str]:
    """The bot only looks at a lower PR's mandatory checks, so it can land a real failure."""
    for node in tree.open if tree.merge_bot else []:
        failed = [failure.job for failure in node.ci.failures if failure.blocking]
        overlooked = any(
            not any(is_mandatory(job, rule) for job in failed)
            for rule in node.approval.rules or [USUAL_RULE]
        )
        clean = [child for child in node.children if child.state == "open" and not child.blockers]
        if clean and node.blocker("ci_failure") and node.approval.granted and overlooked:
            yield (
                f"Merging #{clean[0].number} would land #{node.number} despite its failures:"
                " the merge bot lets them through, as none is mandatory."
            )
