"""A PR in full: its core, which is essential, and every `PullPart`."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache

from django.conf import settings
from msgspec.structs import replace

from stackviz.snapshot import PullSnapshot
from stackviz.sources.github import batches, queries, reads
from stackviz.sources.github.answer import Json, dig, is_app, login, moment, next_cursor
from stackviz.sources.github.parts import PagedList, PullPart
from stackviz.sources.github.reads import Batch, Fragment
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.results import Result, cursor_at, joined
from stackviz.sources.github.summaries import Summary, read_summary

_SAME_MOMENT = timedelta(seconds=2)

CORE = Fragment(
    name="Core",
    on="PullRequest",
    fields="""number title body state isDraft createdAt updatedAt closedAt mergedAt
      author { __typename login } headRefName headRefOid baseRefName isCrossRepository""",
)
DETAILS = Batch(name="Details", largest=40, example=lambda example: _field(example.number))
MORE = Batch(
    name="More",
    largest=20,
    example=lambda example: queries.pull(example.number, PagedList("labels", "name").query()),
)


@dataclass
class Details:
    snapshot: PullSnapshot  # without checks and ancestry
    summary: Summary | None  # None if there is no such PR
    whole: bool = True
    just_changed: bool = False  # `updatedAt` counts seconds, so it can hide one more change


@cache
def _parts() -> list[PullPart]:
    return reads.all_of(PullPart)


def _field(number: int) -> str:
    return queries.pull(number, " ".join(map(str, [CORE, *_parts()])))


def fetch_details(remote: Remote, numbers: Iterable[int], now: datetime) -> dict[int, Details]:
    """A PR of which GitHub gave nothing is left out."""
    results = batches.each(remote, DETAILS, {number: _field(number) for number in numbers})
    _finish_lists(remote, results)
    found = {}
    for number, result in results.items():
        if result.value:
            result.value["url"] = f"{settings.GITHUB_WEB_URL}/{remote.name}/pull/{number}"
            summary = read_summary(result)
            age = abs(result.at - summary.listed.updated_at) if result.at else None
            recent = age is not None and age <= _SAME_MOMENT
            snapshot = _with_parts(_core(result.value, now), result)
            found[number] = Details(snapshot, summary, not result.damaged, recent)
        elif not result.damaged and not result.has_error("FORBIDDEN"):
            missing = PullSnapshot(number=number, observed_at=now, missing=True)
            found[number] = Details(missing, None)
    return found


def _finish_lists(remote: Remote, results: dict[int, Result]) -> None:
    """Add the rest of each list that has more than one page."""
    lists = {paged.key: (part, paged) for part in _parts() for paged in part.lists}
    cursors = {
        (number, name): after
        for number, result in results.items()
        for name in lists
        if (after := next_cursor(dig(result.value, name)))
    }
    rest = batches.each_paged(
        remote,
        MORE,
        cursors,
        lambda key, after: queries.pull(key[0], lists[key[1]][1].query(after or cursors[key])),
        lambda key, pages: cursor_at(key[1])(key, pages),
    )
    for (number, name), pages in rest.items():
        result, part = results[number], lists[name][0]
        items = dig(result.value, name)["nodes"] = joined([result, *pages], name)
        if items is None or (any(page.damaged for page in pages) and not part.keeps_holes):
            result.damaged = True
            result.left_out.add(part)


def _core(node: Json, now: datetime) -> PullSnapshot:
    return PullSnapshot(
        number=node["number"],
        observed_at=now,
        title=node["title"],
        body=node["body"],
        author=login(node, "author"),
        by_bot=is_app(node, "author") or None,
        state=node["state"],
        draft=node["isDraft"],
        created_at=moment(node["createdAt"]),
        updated_at=moment(node["updatedAt"]),
        closed_at=moment(node.get("closedAt")),
        merged_at=moment(node.get("mergedAt")),
        head_ref=node["headRefName"],
        head_sha=node["headRefOid"],
        base_ref=node["baseRefName"],
        from_fork=node["isCrossRepository"],
    )


def _with_parts(snapshot: PullSnapshot, result: Result) -> PullSnapshot:
    fields: Json = {}
    for part in _parts():
        if part.is_in(result):
            fields |= part.read(result.value or {})
    unread = [part.gives for part in _parts() if part.decides_landing and result.lacks(part)]
    return replace(snapshot, **fields, unread=unread)
