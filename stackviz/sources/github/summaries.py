"""A cheap look at a PR: enough to tell whether anything about it has to be fetched."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cache

import msgspec

from stackviz.sources.github import batches, queries, reads
from stackviz.sources.github.answer import Json
from stackviz.sources.github.parts import PullPart
from stackviz.sources.github.pull_parts.check_counts import CHECK_COUNTS, CheckCounts, read_counts
from stackviz.sources.github.reads import Batch
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.results import Result

LISTED_FIELDS = "number state updatedAt headRefOid"

SUMMARY = Batch(name="Summary", largest=60, example=lambda example: field(example.number))


@dataclass(frozen=True)
class ListedPull:
    """A PR as a listing shows it."""

    number: int
    open: bool
    updated_at: datetime
    head_sha: str

    @classmethod
    def of(cls, node: Json) -> "ListedPull":
        updated_at = datetime.fromisoformat(node["updatedAt"])
        return cls(node["number"], node["state"] == "OPEN", updated_at, node["headRefOid"])


@dataclass(frozen=True)
class Summary:
    listed: ListedPull
    watched: dict[str, int]  # a checksum for each watched part whose value is known
    counts: CheckCounts | None  # None is unknown


@cache
def _watched_parts() -> list[PullPart]:
    return [part for part in reads.all_of(PullPart) if part.watch]


def field(number: int) -> str:
    watched = " ".join(str(part.watched) for part in _watched_parts())
    return queries.pull(number, f"{LISTED_FIELDS} {CHECK_COUNTS} {watched}")


def fetch_summaries(remote: Remote, numbers: Iterable[int]) -> list[Summary]:
    results = batches.each(remote, SUMMARY, {number: field(number) for number in numbers})
    return [read_summary(result) for result in results.values() if result.value]


def read_summary(result: Result) -> Summary:
    """Reads a PR's details as well, which hold the same fields."""
    node = result.value or {}
    values = {p.name: p.watch(node) for p in _watched_parts() if p.watch and not result.lacks(p)}
    return Summary(
        listed=ListedPull.of(node),
        watched={name: _checksum(value) for name, value in values.items() if value is not None},
        counts=read_counts(result),
    )


def _checksum(value: object) -> int:
    """0 for what is empty or false, which is also what a PR starts with."""
    return zlib.crc32(msgspec.json.encode(value)) if value else 0
