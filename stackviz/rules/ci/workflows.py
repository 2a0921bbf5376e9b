"""Workflows that run only for PRs into the trunk, and so test no PR but the bottom one."""

from stackviz.rules import words
from stackviz.rules.branches import is_trunk
from stackviz.rules.ci import jobs
from stackviz.rules.tree import Node, Tree


def find_untested(tree: Tree) -> None:
    bottoms: dict[Node | None, Node] = {}
    # One that ran on any upper PR does not ask for the base: the others' files did not start it.
    uppers = [node for node in tree.open if not _targets_trunk(node, tree)]
    if len(uppers) in (0, len(tree.open)):
        return
    for_any_base = {name for node in uppers for name in _workflows(node) or ()}
    for node in tree.open:
        bottom = bottoms[node] = bottoms.get(node.parent, node)
        if not _targets_trunk(bottom, tree) or _targets_trunk(node, tree) or node.ci.deferred:
            continue
        theirs, ours = _workflows(bottom), _workflows(node)
        if theirs is None or ours is None or not (missing := sorted(theirs - for_any_base)):
            continue
        node.ci.note = (
            f"{words.listing(missing, 5)} ran on #{bottom.number} but not here, and may run only"
            f" for PRs into {bottom.facts.pull.base_ref}."
        )
        if _ci_labels(bottom) <= _ci_labels(node):  # else a label may be what started them
            node.untested, node.ci_result.missing_workflows = True, missing
            node.ci.state = "unknown" if node.ci.state == "passing" else node.ci.state


def _targets_trunk(node: Node, tree: Tree) -> bool:
    base = node.facts.pull.base_ref
    return base is not None and is_trunk(base, tree.repository.default_branch)


def _workflows(node: Node) -> set[str] | None:
    """Those that test code, and did not skip every job. None if they are not known."""
    checks = node.facts.checks
    if not checks or checks.passed is None:
        return None
    return {
        jobs.workflow(name) for name in checks.started_names if not jobs.is_about_the_pull(name)
    }


def _ci_labels(node: Node) -> set[str]:
    return {label for label in node.facts.pull.labels or [] if label.startswith("ciflow/")}
