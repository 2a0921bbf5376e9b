from typing import Any

from stackviz.rules.answers import Action, Blocker, BlockerKind
from stackviz.rules.tree import Node


def blocker(node: Node, kind: BlockerKind, text: str, action: Action, **fields: Any) -> Blocker:
    """Unless `fields` say otherwise, it has needed its action's actor since the last push."""
    defaults = {"needs_action": True, "actor": action.actor, "since": node.changed_at}
    return Blocker(
        kind=kind,
        pull=node.number,
        text=text,
        action=action,
        holds_up=node.above,
        **(defaults | fields),
    )
