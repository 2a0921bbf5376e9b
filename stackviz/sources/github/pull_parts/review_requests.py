"""Who has been asked to review, and when."""

from datetime import datetime
from typing import Any

from stackviz.formats.text import team_name
from stackviz.snapshot import ReviewEvent
from stackviz.sources.github.answer import Json, dig, login, nodes
from stackviz.sources.github.parts import PagedList, PullPart
from stackviz.sources.github.reads import Fragment

# Without the read:org scope, naming a team's field fails the whole query.
TEAM_SLUG = Fragment(
    name="TeamSlug", gives="the names of teams asked to review", needs="Members", on="Team",
    fields="slug",
)  # fmt: skip
CODE_OWNER = Fragment(
    name="CodeOwner", gives="code owners", needs="Pull requests", on="ReviewRequest",
    fields="asCodeOwner",
)  # fmt: skip

_REVIEWER = f"requestedReviewer {{ __typename ... on User {{ login }} {TEAM_SLUG} }}"
_REQUESTS = PagedList("reviewRequests", f"{CODE_OWNER} {_REVIEWER}")
_WHEN = "createdAt actor { login }"
_EVENTS = PagedList(
    "timelineItems",
    f"""__typename ... on ReadyForReviewEvent {{ {_WHEN} }}
    ... on ReviewRequestedEvent {{ {_WHEN} {_REVIEWER} }}
    ... on ReviewRequestRemovedEvent {{ {_WHEN} {_REVIEWER} }}
    ... on ReviewDismissedEvent {{ {_WHEN} review {{ author {{ login }} }} }}""",
    arguments="""itemTypes: [READY_FOR_REVIEW_EVENT, REVIEW_REQUESTED_EVENT,
      REVIEW_REQUEST_REMOVED_EVENT, REVIEW_DISMISSED_EVENT]""",
    alias="reviewEvents",
)
_KINDS: dict[str, Any] = {
    "ReadyForReviewEvent": "ready",
    "ReviewRequestedEvent": "requested",
    "ReviewRequestRemovedEvent": "request_removed",
    "ReviewDismissedEvent": "dismissed",
}


def _reviewer(node: Json, pull: Json) -> str | None:
    if slug := dig(node, "requestedReviewer", "slug"):
        return team_name(pull["url"].split("/")[-4], slug)
    return login(node, "requestedReviewer")


def _read_requests(pull: Json) -> Json:
    if (requests := nodes(pull.get(_REQUESTS.key))) is None:
        return {}
    named = [
        (_reviewer(request, pull), request.get("asCodeOwner"))
        for request in requests
        if dig(request, "requestedReviewer", "__typename") not in ("Bot", "Mannequin")
    ]
    return {
        "review_requests": [name for name, _ in named if name],
        "code_owners": [name for name, as_code_owner in named if name and as_code_owner],
        "unnamed_requests": sum(name is None for name, _ in named),
    }


def _event(node: Json, pull: Json) -> ReviewEvent | None:
    if node.get("__typename") not in _KINDS or "createdAt" not in node:
        return None
    return ReviewEvent(
        kind=_KINDS[node["__typename"]],
        at=datetime.fromisoformat(node["createdAt"]),
        actor=login(node, "actor"),
        reviewer=_reviewer(node, pull) or login(node.get("review") or {}, "author"),
    )


REVIEW_REQUESTS = PullPart(
    name="ReviewRequests",
    gives="review requests",
    needs="Members",
    lists=(_REQUESTS,),
    read=_read_requests,
    keeps_holes=True,  # a team that the token may not see
)

REVIEW_EVENTS = PullPart(
    name="ReviewEvents",
    gives="the dates of review requests",
    needs="Pull requests",
    lists=(_EVENTS,),
    read=lambda pull: {"review_events": _EVENTS.read(pull, lambda node: _event(node, pull))},
    keeps_holes=True,
)
