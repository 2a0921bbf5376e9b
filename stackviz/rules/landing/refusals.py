"""The blockers that come from GitHub's rulesets and branch protection."""

from stackviz.rules import words
from stackviz.rules.answers import Blocker
from stackviz.rules.tree import Node
from stackviz.rules.verdict import actions
from stackviz.rules.verdict.blockers.base import blocker
from stackviz.snapshot import BranchRules


def unresolved_conversations(node: Node, count: int) -> Blocker:
    step = actions.for_author("respond", node, f"Resolve the conversations on #{node.number}")
    return blocker(
        node,
        "unresolved_conversations",
        f"has {words.count(count, 'unresolved conversation')}",
        step,
        note=f"{count} unresolved",
        waits_on="author",
        needs_action=node.approval.granted,
    )


def out_of_date(node: Node, *, rebase: bool) -> Blocker:
    base = node.facts.pull.base_ref or node.policy.trunk
    command = f"gh pr update-branch {node.policy.url}" + (" --rebase" if rebase else "")
    if node.facts.ghstack or node.children:  # GitHub's button would leave the rest behind
        command = node.policy.check_out_command
    return blocker(
        node,
        "out_of_date",
        f"is behind {base}, which only accepts an up-to-date branch",
        actions.for_author("rebase", node, f"Update #{node.number} from {base}", command),
        note=f"behind {base}",
        waits_on="author",
        needs_action=node.approval.granted,
    )


def blocked_by_github(node: Node, rules: BranchRules) -> Blocker:
    text = f"is blocked by a branch rule of {node.policy.trunk or 'its base'}"
    step = actions.for_author("fix", node, f"See on GitHub what #{node.number} still needs")
    if rules.others:
        text += f" (its rules include {words.listing(rules.others)})"
    elif threads := node.facts.open_threads:
        text += f" (it has {words.count(threads, 'unresolved conversation')})"
        step = unresolved_conversations(node, threads).action
    else:
        text += " (GitHub does not say which)"
    return blocker(node, "branch_rule", text, step, note="blocked by GitHub", waits_on="merge")


def not_judged_by_github(node: Node) -> Blocker:
    return blocker(
        node,
        "branch_rule",
        f"waits for GitHub to check it against the rules of {node.policy.trunk}",
        actions.wait(node, f"Wait for GitHub to check #{node.number}"),
        note="waiting for GitHub",
        waits_on="merge",
        needs_action=False,
    )


def push_refused(node: Node) -> Blocker:
    trunk = node.policy.trunk
    step = f"Have #{node.number} landed by someone who may push to {trunk}"
    return blocker(
        node,
        "branch_rule",
        f"cannot be landed by ghstack, as {trunk} is protected against pushes",
        actions.for_author("resubmit", node, f"{step}, or resubmit it in direct mode"),
        note=f"{trunk} is protected",
        waits_on="merge",
        needs_action=False,
        inherited_from=node.lowest_with("branch_rule"),
    )
