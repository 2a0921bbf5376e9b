"""The few words that pages and the terminal put after a reviewer's name."""

from stackviz.rules.answers import Reviewer

_STATES = {"requested": "was asked", "changes_requested": "requested changes"}
_TURNS = {
    "asked": "their turn",
    "asked_again": "their turn, asked again",
    "answered": "their turn, the author replied",
    "dismissed": "their turn",
    "reviewed": "waits for the author",
}
_CHANGES = {
    "same": "unchanged since",
    "rebased": "only rebased since",
    "changed": "changed since",
}


def state(reviewer: Reviewer) -> str:
    if reviewer.state == "dismissed":
        return "had their review dismissed"
    as_owner = " as a code owner" if reviewer.code_owner and reviewer.state == "requested" else ""
    return _STATES.get(reviewer.state, reviewer.state) + as_owner


def whose_turn(reviewer: Reviewer) -> str:
    return _TURNS[reviewer.turn.reason] if reviewer.turn else ""


def since_review(reviewer: Reviewer) -> str:
    if reviewer.since_review == "unknown":
        return "pushed since" if reviewer.reviewed_sha else ""
    return _CHANGES[reviewer.since_review]
