from typing import Any

from stackviz.rules.answers import Action, Blocker, BlockerKind
from stackviz.rules.review.requests import latest, ready_at
from stackviz.rules.tree import Node


def blocker(node: Node, kind: BlockerKind, text: str, action: Action, **fields: Any) -> Blocker:
    """Unless `fields` say otherwise, it has needed its action's actor since the last push."""
    defaults: dict[str, Any] = {
        "needs_action": True,
        "actor": action.actor,
        "since": node.changed_at,
    }
    found = Blocker(
        kind=kind,
        pull=node.number,
        text=text,
        action=action,
        holds_up=node.above,
        **(defaults | fields),
    )
    # Nobody waits for a draft, so no wait is older than the PR's being ready.
    found.since = found.since and latest(found.since, ready_at(node.facts, node.observed))
    return found
