"""What stops a PR however it is landed."""

from stackviz.rules import words
from stackviz.rules.answers import Blocker
from stackviz.rules.tree import Node, Tree
from stackviz.rules.verdict import actions
from stackviz.rules.verdict.blockers.base import blocker


def conflict(node: Node, tree: Tree) -> Blocker | None:
    """GitHub compares a classic ghstack PR with its own base, so there only the bot can tell."""
    facts, reported = node.facts, tree.conflicts.get(node.number)
    dirty = facts.merge_state is not None and facts.merge_state.status == "DIRTY"
    if reported:
        text = f"has {words.conflict(reported.files)}"
    elif (facts.pull.mergeable == "CONFLICTING" or dirty) and not facts.classic:
        text = "has a merge conflict"
    else:
        return None
    rebase = actions.resolve_conflict(node, tree, reported.files if reported else [])
    return blocker(node, "conflict", text, rebase, note="merge conflict", waits_on="author")


def out_of_sync(node: Node, tree: Tree) -> Blocker | None:
    if node.facts.head_edited and node.policy.lands_orig_branch:
        step = f"Copy the edit made on GitHub into the commit of #{node.number}, and resubmit"
        return blocker(
            node,
            "out_of_sync",
            "was edited on GitHub, and its ghstack commit lacks that edit",
            actions.for_author("resubmit", node, tree, step, node.policy.check_out_command),
            note="edited on GitHub",
            waits_on="author",
        )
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
    return blocker(
        node,
        "incident",
        f"cannot merge during the incident {words.quote(blocking[0].title)}",
        actions.wait(node, "Wait for the incident to end", blocking[0].url),
        note="incident",
        waits_on="merge",
        since=None,
        reasons=[sev.title for sev in blocking],
        inherited_from=node.lowest_with("incident"),
    )


def missing_label(node: Node, tree: Tree) -> Blocker | None:
    if node.facts.has_release_label:
        return None
    if node.policy.needs_release_label:
        text, action = "needs a release notes label", actions.add_release_label(node, tree)
    elif node.fails_label_check:
        text, action = "needs a label", actions.label(node, tree, f"Label #{node.number}", None)
    else:
        return None
    return blocker(
        node,
        "missing_label",
        text,
        action,
        note="needs a label",
        waits_on="author",
        needs_action=node.approval.granted,
    )
