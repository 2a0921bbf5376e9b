"""A cheap look at a PR: enough to tell whether anything about it has to be fetched."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from stackviz.snapshot import Checks
from stackviz.sources.checks import Run, summarize_checks
from stackviz.sources.github import queries
from stackviz.sources.github.answer import Json, dig, moment, nodes
from stackviz.sources.github.remote import Part, Remote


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
class CheckCounts:
    """GitHub's counts of a commit's checks. They include superseded runs."""

    checks: Checks
    total: int | None  # None: there are checks, but GitHub did not count them
    state: str = ""

    @property
    def headline(self) -> str:
        """What cannot change without the verdict being in question."""
        checks = self.checks
        return f"{checks.sha} {self.state} {checks.failed_count} {checks.running_count > 0};"

    def __str__(self) -> str:
        return f"{self.headline}{self.checks.passed_count} {self.checks.running_count} {self.total}"


@dataclass(frozen=True)
class Summary:
    """None is unknown."""

    listed: ListedPull
    edited_at: datetime | None
    conflicting: bool | None
    counts: CheckCounts | None


def field(number: int) -> str:
    return queries.pull(number, "...Summary")


def fetch_summaries(remote: Remote, numbers: Iterable[int]) -> list[Summary]:
    parts = remote.each(queries.SUMMARY, {number: field(number) for number in numbers})
    return [read_summary(part) for part in parts.values() if part.value]


def read_summary(part: Part) -> Summary:
    """Reads a PR's details as well, which hold the same fields."""
    node = part.value or {}
    comments = (nodes(node.get("comments")) or [])[: queries.WATCHED_COMMENTS]
    return Summary(
        listed=ListedPull.of(node),
        edited_at=moment(max((comment["updatedAt"] for comment in comments), default=None)),
        conflicting={"CONFLICTING": True, "MERGEABLE": False}.get(node["mergeable"]),
        counts=_tally(node, forbidden=part.has_error("FORBIDDEN")),
    )


def _tally(node: Json, *, forbidden: bool) -> CheckCounts | None:
    sha = node["headRefOid"]
    if "statusCheckRollup" not in node:
        return CheckCounts(Checks(sha=sha, unavailable=True), 0, "FORBIDDEN") if forbidden else None
    if (rollup := node["statusCheckRollup"]) is None:
        return CheckCounts(summarize_checks(sha, []), 0)
    runs, statuses = (
        dig(rollup, "contexts", f"{kind}CountsByState") for kind in ("checkRun", "statusContext")
    )
    counts: Counter[str] = Counter()
    for item in (runs or []) + (statuses or []):
        counts[item["state"]] += item["count"]
    # One stand-in run for each state, so that states are sorted as they are for real runs.
    kinds = summarize_checks(sha, [Run(name=state, conclusion=state) for state in counts])
    checks = Checks(
        sha=sha,
        passed_count=sum(counts[state] for state in kinds.passed or []),
        failed_count=sum(counts[check.name] for check in kinds.failed or []),
        running_count=sum(counts[state] for state in kinds.running or []),
    )
    counted = runs is not None and statuses is not None and counts.total() > 0
    return CheckCounts(checks, counts.total() if counted else None, rollup["state"])
