"""What the merge bot refuses besides failed jobs and missing approvals."""

from stackviz.formats.merge_rules import MergeRule
from stackviz.rules import words
from stackviz.rules.answers import Blocker
from stackviz.rules.landing.merge_bot.rules import MOST_IGNORED, ignore_limit, ignored
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions
from stackviz.rules.verdict.blockers.base import blocker


def too_many_unrelated(node: Node, tree: Tree, rules: list[MergeRule]) -> Blocker | None:
    limit, unrelated = max(map(ignore_limit, rules)), len(ignored(node.ci.failures))
    suppressed = sum(failure.category == "ai_suppressed" for failure in node.ci.failures)
    if unrelated > limit:
        allowance = f"at most {limit}" if limit else "none under its merge rule"
        failures = words.count(unrelated, "flaky or broken-trunk failure")
        text = f"has {failures} (the merge bot ignores {allowance})"
    elif suppressed > MOST_IGNORED:
        text = f"has {suppressed} failures suppressed by AI (the limit is {MOST_IGNORED})"
    else:
        return None
    step = f"Rebase #{node.number} onto viable/strict, or re-run its failed jobs"
    return blocker(
        node,
        "too_many_unrelated",
        text,
        actions.rebase(node, tree, step),
        note="too many unrelated failures",
        waits_on="ci",
    )
