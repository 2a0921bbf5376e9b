"""How many of a PR's checks are in each state, which is far cheaper to read than their names."""

from collections import Counter
from dataclasses import dataclass

from stackviz.snapshot import Checks
from stackviz.sources.checks import Run, summarize_checks
from stackviz.sources.github.answer import Json, dig
from stackviz.sources.github.parts import PullPart
from stackviz.sources.github.reads import Fragment
from stackviz.sources.github.results import Result

REFUSED = "FORBIDDEN"  # as the state, where the token may not read checks

# Without these, every PR's checks are listed.
_BY_STATE = Fragment(
    name="CountsByState",
    gives="the counts of checks",
    needs="Checks and Commit statuses",
    on="StatusCheckRollup",
    fields="""contexts(first: 1) {
      checkRunCountsByState { state count } statusContextCountsByState { state count } }""",
)
CHECK_COUNTS = PullPart(
    name="CheckCounts",
    gives="checks",
    needs="Checks and Commit statuses",
    fields=f"statusCheckRollup {{ state {_BY_STATE} }}",
)


@dataclass(frozen=True)
class CheckCounts:
    """GitHub's counts of a commit's checks. They include superseded runs."""

    checks: Checks
    total: int | None  # None: there are checks, but GitHub did not count them
    state: str = ""
    open: bool = False  # whether the PR is

    @property
    def headline(self) -> str:
        """What cannot change without the verdict being in question."""
        checks = self.checks
        return f"{checks.sha} {self.state} {checks.failed_count} {checks.running_count > 0};"

    def __str__(self) -> str:
        return f"{self.headline}{self.checks.passed_count} {self.checks.running_count} {self.total}"


def read_counts(result: Result) -> CheckCounts | None:
    """None if they are worth asking for again."""
    node = result.value or {}
    sha, is_open = node["headRefOid"], node["state"] == "OPEN"
    if "statusCheckRollup" not in node:
        refused = CheckCounts(Checks(sha=sha, unavailable=True), 0, REFUSED)
        return None if result.damaged else refused
    if (rollup := node["statusCheckRollup"]) is None:
        return CheckCounts(summarize_checks(sha, []), 0, open=is_open)
    counts = counts_by_state(rollup)
    # One stand-in run for each state, so that states are sorted as they are for real runs.
    kinds = summarize_checks(sha, [Run(name=state, conclusion=state) for state in counts])
    checks = Checks(
        sha=sha,
        passed_count=sum(counts[state] for state in kinds.passed or []),
        failed_count=sum(counts[check.name] for check in kinds.failed or []),
        running_count=sum(counts[state] for state in kinds.running or []),
    )
    counted = None not in _lists(rollup) and counts.total() > 0
    return CheckCounts(checks, counts.total() if counted else None, rollup["state"], is_open)


def counts_by_state(rollup: Json | None) -> Counter[str]:
    counts: Counter[str] = Counter()
    for items in _lists(rollup):
        for item in items or []:
            counts[item["state"]] += item["count"]
    return counts


def _lists(rollup: Json | None) -> list[list[Json] | None]:
    kinds = ("checkRun", "statusContext")
    return [dig(rollup, "contexts", f"{kind}CountsByState") for kind in kinds]
