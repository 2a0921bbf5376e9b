"""When each review was asked for, and when the PR became ready for one.

GitHub's events date both. Without them, the date is when the change was first seen.
"""

from collections.abc import Iterable
from datetime import datetime

from stackviz.rules.facts import Observations, PullFacts
from stackviz.snapshot import ReviewEvent


def latest(*moments: datetime | None) -> datetime | None:
    return max(filter(None, moments), default=None)


def remember_requests(facts: PullFacts, observed: Observations) -> None:
    pull = facts.pull
    if observed.draft and not facts.draft:
        dated = _last_event(facts, "ready")
        is_new = dated and observed.placed_at and dated > observed.placed_at
        observed.ready_at = dated if is_new else pull.updated_at
    observed.draft = facts.draft
    if pull.review_requests is not None:
        before = observed.requested_at
        observed.requested_at = {
            name: None if before is None else before.get(name, pull.updated_at)
            for name in map(str.lower, pull.review_requests)
        }


def ready_at(facts: PullFacts, observed: Observations) -> datetime | None:
    """When it last stopped being a draft. None if it never was one, as far as is known."""
    return None if facts.draft else latest(_last_event(facts, "ready"), observed.ready_at)


def requested_at(
    facts: PullFacts, observed: Observations, name: str, reviewed_at: datetime | None
) -> datetime | None:
    """The date of a request that stands. A review ends a request, so an older date is stale."""
    seen = (observed.requested_at or {}).get(name.lower())
    dates = filter(None, [_last_event(facts, "requested", name), seen])
    return next((at for at in dates if not reviewed_at or at >= reviewed_at), None)


def withdrawn_at(facts: PullFacts, name: str) -> datetime | None:
    return _last_event(facts, "request_removed", name)


def events_about(facts: PullFacts, kind: str, name: str = "") -> Iterable[ReviewEvent]:
    """The newest first."""
    for event in reversed(facts.pull.review_events or []):
        if event.kind == kind and (event.reviewer or "").lower() == name.lower():
            yield event


def _last_event(facts: PullFacts, kind: str, name: str = "") -> datetime | None:
    return next((event.at for event in events_about(facts, kind, name)), None)
