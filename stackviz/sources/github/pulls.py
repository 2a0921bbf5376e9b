"""A PR's own data: text, comments, reviews, labels, closes and reopens, changed files."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TypeVar

from django.conf import settings
from django.utils import timezone

from stackviz.snapshot import Comment, PullSnapshot, Review, StateChange
from stackviz.sources.github import queries
from stackviz.sources.github.answer import Json, dig, moment, next_cursor, nodes
from stackviz.sources.github.remote import Part, Remote, cursor_at, joined
from stackviz.sources.github.summaries import Summary, read_summary

T = TypeVar("T")

_SAME_MOMENT = timedelta(seconds=2)


@dataclass
class Details:
    snapshot: PullSnapshot  # without checks and ancestry
    summary: Summary | None  # None if there is no such PR
    whole: bool = True
    just_changed: bool = False  # `updatedAt` counts seconds, so it can hide one more change


def fetch_details(remote: Remote, numbers: Iterable[int]) -> dict[int, Details]:
    """A PR of which GitHub gave nothing is left out."""
    now = timezone.now()
    parts = remote.each(queries.DETAILS, {n: queries.pull(n, "...Details") for n in numbers})
    _finish_lists(remote, parts)
    found = {}
    for number, part in parts.items():
        if part.value:
            url = f"{settings.GITHUB_WEB_URL}/{remote.name}/pull/{number}"
            summary = read_summary(part)
            recent = (
                part.at is not None and abs(part.at - summary.listed.updated_at) <= _SAME_MOMENT
            )
            found[number] = Details(
                _snapshot(part.value, url, now), summary, not part.damaged, recent
            )
        elif not part.damaged and not part.has_error("FORBIDDEN"):
            found[number] = Details(
                PullSnapshot(number=number, observed_at=now, missing=True), None
            )
    return found


def _finish_lists(remote: Remote, parts: dict[int, Part]) -> None:
    """Add the rest of each list that has more than one page."""
    cursors = {
        (number, name): after
        for number, part in parts.items()
        for name in queries.LISTS
        if (after := next_cursor(dig(part.value, name)))
    }
    rest = remote.each_paged(
        queries.MORE,
        cursors,
        lambda key, after: queries.pull(key[0], queries.pull_list(key[1], after or cursors[key])),
        lambda key, pages: cursor_at(key[1])(key, pages),
    )
    for (number, name), pages in rest.items():
        part = parts[number]
        items = joined([part, *pages], name)
        dig(part.value, name)["nodes"] = items
        part.damaged |= items is None


def _snapshot(node: Json, url: str, now: datetime) -> PullSnapshot:
    head = dig(node, "headRef", "target") or {}
    current = head.get("oid") == node["headRefOid"]
    return PullSnapshot(
        number=node["number"],
        observed_at=now,
        title=node["title"],
        body=node["body"],
        author=_login(node, "author"),
        state=node["state"],
        draft=node["isDraft"],
        created_at=moment(node["createdAt"]),
        updated_at=moment(node["updatedAt"]),
        closed_at=moment(node.get("closedAt")),
        merged_at=moment(node.get("mergedAt")),
        merged_by=_login(node, "mergedBy"),
        merge_commit=dig(node, "mergeCommit", "oid"),
        head_ref=node["headRefName"],
        head_sha=node["headRefOid"],
        pushed_at=moment(head["committedDate"]) if current else None,
        base_ref=node["baseRefName"],
        from_fork=node["isCrossRepository"],
        # GitHub forgets this whenever the base moves, and then works it out again.
        mergeable=None if node["mergeable"] == "UNKNOWN" else node["mergeable"],
        review_decision=node["reviewDecision"] or "" if "reviewDecision" in node else None,
        labels=_each(node, "labels", lambda label: label["name"]),
        comments=_each(node, "comments", lambda comment: _comment(comment, url)),
        reviews=_each(node, "reviews", _review),
        review_requests=_each(node, "reviewRequests", lambda r: _login(r, "requestedReviewer")),
        state_changes=_each(node, "timelineItems", _state_change),
    )


def _each(node: Json, name: str, read: Callable[[Json], T | None]) -> list[T] | None:
    """An item whose author failed to load spoils its list: it would pass for a deleted user's."""
    items = nodes(node.get(name))
    if items is None or any("body" in item and "author" not in item for item in items):
        return None
    return [value for value in map(read, items) if value is not None]


def _login(node: Json, role: str) -> str | None:
    login = dig(node, role, "login")
    return login and login.removesuffix("[bot]")


def _comment(node: Json, pull_url: str) -> Comment:
    key = node.get("fullDatabaseId")
    return Comment(
        author=_login(node, "author"),
        body=node["body"],
        id=int(key) if key else None,
        created_at=moment(node["createdAt"]),
        updated_at=moment(node["updatedAt"]),
        association=node["authorAssociation"],
        url=f"{pull_url}#issuecomment-{key}" if key else None,
    )


def _review(node: Json) -> Review | None:
    if node["state"] == "PENDING":
        return None  # the token owner's unsent draft, which nobody else may see
    return Review(
        author=_login(node, "author"),
        state=node["state"],
        body=node["body"],
        submitted_at=moment(node.get("submittedAt")),
        association=node["authorAssociation"],
    )


def _state_change(node: Json) -> StateChange | None:
    if "createdAt" not in node:
        return None
    return StateChange(
        kind="closed" if node["__typename"] == "ClosedEvent" else "reopened",
        at=datetime.fromisoformat(node["createdAt"]),
        actor=_login(node, "actor"),
        commit=dig(node, "closer", "oid"),
    )


def fetch_files(remote: Remote, heads: dict[int, str]) -> dict[int, list[str]]:
    """The changed paths of each PR that is still at the given head."""
    pages = remote.each_paged(queries.FILES, heads, queries.pull_files, cursor_at("files"))
    return {
        number: [file["path"] for file in files]
        for number, parts in pages.items()
        if (files := joined(parts, "files")) is not None and at_head(parts, heads[number])
    }


def at_head(pages: list[Part], sha: str) -> bool:
    return all(dig(page.value, "headRefOid") == sha for page in pages)
