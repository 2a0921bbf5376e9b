"""The most PRs that one merge would land now, each under its own landing policy."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from stackviz.rules.tree import Node, Tree


@dataclass
class LandingPlan:
    path: list[Node] = field(default_factory=list)  # bottom first
    caveats: list[str] = field(default_factory=list)


def plan_landing(tree: Tree) -> LandingPlan:
    merging = any(tree.running_merge(node) for node in tree.open)
    path = [] if merging else _longest_path(tree)
    for node in path[:-1]:
        # The merge above lands it as it is, so what is waived there needs nobody's action.
        for blocker in node.blockers:
            if blocker.kind in node.policy.waived_on_lower - {"changes_requested"}:
                blocker.needs_action = False
    caveats = [text for node in reversed(tree.open) for text in node.policy.caveats(node, path)]
    if unchecked := dict.fromkeys(_unchecked(path)):
        caveats.append(f"Not checked: {'; '.join(unchecked)}.")
    return LandingPlan(path, list(dict.fromkeys(caveats)))


def _longest_path(tree: Tree) -> list[Node]:
    depths: dict[Node | None, int] = {None: 0}  # of the PRs that a merge above may take along
    best, best_depth = None, 0
    for node in tree.open:
        if node.parent not in depths or not _reaches_trunk(node):
            continue
        depth = depths[node.parent] + 1
        if node.policy.can_merge(node) and depth > best_depth:
            best, best_depth = node, depth
        if node.policy.can_be_taken_along(node):
            depths[node] = depth
    return [best, *best.ancestors()][::-1] if best else []


def _reaches_trunk(node: Node) -> bool:
    if node.placement.cut or node.facts.list_too_deep:
        return False
    if node.parent:
        return node.policy.lands_with(node.parent.policy)
    return node.policy.points_at_trunk(node)


def _unchecked(path: list[Node]) -> Iterator[str]:
    yield from (node.approval.unchecked for node in path if node.approval.unchecked)
    for node in reversed(path):
        yield from node.policy.unchecked(node, path)
