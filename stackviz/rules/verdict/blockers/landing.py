"""What stops a PR however it is landed."""

from stackviz.rules import words
from stackviz.rules.answers import Blocker
from stackviz.rules.review.requests import latest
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
    rebase = actions.resolve_conflict(node, reported.files if reported else [])
    return blocker(node, "conflict", text, rebase, note="merge conflict", waits_on="author")


def out_of_sync(node: Node, tree: Tree) -> Blocker | None:
    if node.facts.head_edited and node.policy.lands_orig_branch:
        step = f"Copy the edit made on GitHub into the commit of #{node.number}, and resubmit"
        return blocker(
            node,
            "out_of_sync",
            "was edited on GitHub, and its ghstack commit lacks that edit",
            actions.for_author("resubmit", node, step, node.policy.check_out_command),
            note="edited on GitHub",
            waits_on="author",
        )
    if node.placement.outdated and node.parent:
        text = f"sits on an outdated revision of #{node.parent.number}"
        since = latest(node.changed_at, node.parent.changed_at)
    elif node.refused_as_out_of_sync:
        text, since = "is out of sync with its orig branch", node.changed_at
    else:
        return None
    return blocker(
        node,
        "out_of_sync",
        text,
        actions.resubmit(node, f"Resubmit the stack to update #{node.number}"),
        note="needs a resubmit",
        waits_on="author",
        since=since,
    )


def off_the_trunk(node: Node, tree: Tree) -> Blocker | None:
    """Both the merge bot and `ghstack land` refuse an `orig` branch with commits of no PR."""
    if not (node.facts.stray_commits and node.policy.lands_orig_branch):
        return None
    trunk, commits = node.policy.trunk, words.count(node.facts.stray_commits, "commit")
    step = f"Rebase #{node.number} onto {trunk}, unless it is meant for another branch"
    return blocker(
        node,
        "release_branch",
        f"sits on {commits} that {trunk} does not have",
        actions.for_author("rebase", node, step, node.policy.check_out_command),
        note=f"not based on {trunk}",
        waits_on="author",
        needs_action=False,
        inherited_from=node.lowest_with("release_branch"),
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
        text, action = "needs a release notes label", actions.add_release_label(node)
    elif node.fails_label_check:
        text, action = "needs a label", actions.label(node, f"Label #{node.number}", None)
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
