"""Changes to a stack's shape: reorders, insertions, splits and joins."""

from collections.abc import Mapping

from stackviz.rules.answers import Event, State
from stackviz.rules.facts import Observations, PullFacts
from stackviz.rules.order.grouping import StoredPlace
from stackviz.rules.order.parents import Placement


def move_event(
    facts: PullFacts,
    observed: Observations,
    placement: Placement,
    members: set[int],
    states: Mapping[int, State],
    stored: Mapping[int, StoredPlace],
) -> Event | None:
    """A new parent is an event when the PR itself was moved.

    It is none when the old parent landed, a reverted one came back, or more became known.
    """
    was = stored.get(facts.number)
    if not was or was.state != "open" or was.parent == placement.parent:
        return None
    if facts.pull.updated_at == observed.placed_at:
        return None
    if {observed.order_source, placement.source} == {"git", "list"}:
        return None
    old, new = was.parent, placement.parent
    if old and not (old in stored and stored[old].state == states.get(old) == "open"):
        return None
    new_was = stored.get(new) if new else None
    if new and (not new_was or new_was.state == "unknown"):
        kind, reason = "inserted", f"#{new} was put under it"
    elif new_was and new_was.state != "open":
        return None
    elif new_was and new_was.stack != was.stack:
        kind, reason = "joined", f"moved onto #{new}, in another stack"
    elif old and old not in members:
        kind, reason = "split", f"moved off #{old}"
    else:
        kind, reason = "reordered", f"moved onto #{new}" if new else "moved to the bottom"
    others = [number for number in (old, new) if number]
    return Event(kind=kind, at=facts.pull.updated_at, reason=reason, others=others)
