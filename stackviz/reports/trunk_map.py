"""The map: the trunk's commits that matter to a team, and the stacks that sit on each."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import groupby, pairwise

from django.db.models import Q, QuerySet

from stackviz.formats.references.reverts import reverted_title
from stackviz.reports import feed
from stackviz.reports.trunk import Commit, Trunk, TrunkState
from stackviz.stacks import search, trunk_state
from stackviz.stacks.models import Landing, PullRequest, Repository, Stack, TrunkCommit, TrunkEffect

MOST_STACKS = 50
OLD_AFTER = timedelta(days=7)  # before the tip
CONCERNS = ["failing", "old", "stranded"]
_MOST_COMMITS = 5000
_MOST_LANDS, _MOST_REVERTS, _MOST_BREAKS = 10, 6, 4  # the newest of each are drawn


@dataclass
class Branch:
    """An open stack, and what is wrong with its base."""

    stack: Stack
    behind: int | None  # commits; None where its base is not among those stored
    concerns: set[str]
    revert_sha: str | None = None  # of the revert that stranded it, where that is drawn


@dataclass
class Stop:
    """A commit that is drawn, or else the place for stacks whose commit is not stored."""

    sha: str = ""
    title: str = ""
    at: datetime | None = None
    ci_state: str = "unknown"
    kind: str = "commit"  # or landed, reverted, or unknown where there is no commit
    pull: int | None = None  # that it landed or reverted
    more_pulls: int = 0  # that went with it
    in_scope: bool = False  # the PR is by one of the people asked about
    failing_jobs: list[str] = field(default_factory=list)  # where they were read
    hidden: int = 0  # commits between it and the stop below
    hidden_failing: int = 0
    red_below: bool = False  # CI failed all the way from the stop below up to it
    branches: list[Branch] = field(default_factory=list)


@dataclass
class TrunkMap:
    trunk: TrunkState
    stops: list[Stop]  # the tip first
    counts: dict[str, int]  # of stacks, for each concern that can be judged; "" counts them all
    authors: dict[str, list[str]]  # of those stacks, for each concern with few enough to draw
    left_out: int


def trunk_map(
    repository: Repository,
    open_stacks: QuerySet[Stack],
    logins: Collection[str] | None,
    concern: str = "",
) -> TrunkMap:
    """`open_stacks` is in order of preference. `concern` keeps only the stacks that have it."""
    landings = feed.landings(repository)
    trunk = Trunk.read(repository, _MOST_COMMITS)
    recent = _count_recent(repository)
    stranded = _stranded(repository, landings)
    concerns = {
        pk: _base_concerns(trunk, base, recent) | ({"stranded"} if pk in stranded else set())
        for pk, base in open_stacks.values_list("pk", "base_sha")
    }
    wanted = [pk for pk, found in concerns.items() if not concern or concern in found]
    stacks = Stack.objects.in_bulk(wanted[:MOST_STACKS])
    branches = [
        Branch(stacks[pk], trunk.depths.get(stacks[pk].base_sha), concerns[pk])
        for pk in wanted
        if pk in stacks
    ]
    reach = max([recent - 1, *(branch.behind or 0 for branch in branches)])
    changes = {
        depth: change
        for change in _latest_changes(landings, logins)
        if (depth := _depth_of(change, trunk)) is not None and depth <= reach
    }
    for branch in branches:
        revert = stranded.get(branch.stack.pk)
        if revert and (depth := _depth_of(revert, trunk)) is not None:
            changes[depth], branch.revert_sha = revert, trunk.commits[depth].sha
    stops = _stops(trunk, branches, changes, reach, logins)
    countable = CONCERNS if trunk.commits else ["stranded"]
    counts = {name: sum(name in found for found in concerns.values()) for name in countable}
    return TrunkMap(
        trunk=trunk.state(),
        stops=[*stops, *_off_the_line(branches, trunk_is_known=bool(trunk.commits))],
        counts={"": len(concerns), **counts},
        authors=_authors(concerns, {name for name in counts if counts[name] <= MOST_STACKS}),
        left_out=len(wanted) - len(branches),
    )


def _authors(concerns: dict[int, set[str]], wanted: set[str]) -> dict[str, list[str]]:
    """Those with the most open PRs in such stacks come first."""
    troubled = [pk for pk, found in concerns.items() if found & wanted]
    pulls = PullRequest.objects.filter(stack__in=troubled, state="open").exclude(author="")
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for stack, author in pulls.order_by("author").values_list("stack", "author"):
        for concern in concerns[stack] & wanted:
            counts[concern][author] += 1
    return {name: [author for author, _ in found.most_common()] for name, found in counts.items()}


def _base_concerns(trunk: Trunk, base_sha: str, recent: int) -> set[str]:
    if (depth := trunk.depths.get(base_sha)) is None:
        # It is before the stored commits, which shows its age only once those reach far enough.
        return {"old"} if base_sha and len(trunk.commits) > recent else set()
    holds = {"failing": trunk.commits[depth].ci_state == "failing", "old": depth >= recent}
    return {name for name in holds if holds[name]}


def _count_recent(repository: Repository) -> int:
    """How many commits are not old. It goes by the tip, so a quiet trunk makes nobody old."""
    commits = TrunkCommit.objects.filter(repository=repository)
    tip = commits.order_by("-committed_at").values_list("committed_at", flat=True).first()
    return commits.filter(committed_at__gte=tip - OLD_AFTER).count() if tip else 0


def _stranded(
    repository: Repository, landings: QuerySet[Landing]
) -> dict[int, feed.TrunkChange | None]:
    """The open stacks that a revert blocks, or left on a PR that is gone, with that revert."""
    blocked = search.stacks([repository], search.Query().narrowed("blocker", ["reverted"]))
    found: dict[int, feed.TrunkChange | None] = dict.fromkeys(blocked.values_list("pk", flat=True))
    reverts = landings.filter(kind="reverted", pull__stack__open=True)
    closed = reverts.filter(pull__state="closed").select_related("pull")
    gone = [row.pk for row in closed if not row.pull.answer.relanded_as]
    standing = reverts.filter(Q(pk__in=gone) | Q(pull__state="open", pull__stack__in=list(found)))
    for change in reversed(feed.grouped(feed.newest_first(standing))):
        found |= {row.stack_id: change for row in change.rows}
    return found


def _latest_changes(
    landings: QuerySet[Landing], logins: Collection[str] | None
) -> list[feed.TrunkChange]:
    """The team's lands, and anyone's reverts."""
    own = landings if logins is None else landings.filter(author__in=logins)
    lands, _ = feed.page(own.filter(kind="landed"), 0)
    reverts, _ = feed.page(landings.filter(kind="reverted"), 0)
    return lands[:_MOST_LANDS] + reverts[:_MOST_REVERTS]


def _depth_of(change: feed.TrunkChange, trunk: Trunk) -> int | None:
    """Of its last commit."""
    shas = {row.event.sha for row in change.rows}
    return min((trunk.depths[sha] for sha in shas if sha in trunk.depths), default=None)


def _stops(
    trunk: Trunk,
    branches: list[Branch],
    changes: dict[int, feed.TrunkChange],
    reach: int,
    logins: Collection[str] | None,
) -> list[Stop]:
    commits = trunk.commits
    bases = {branch.behind for branch in branches}
    wanted = {0, *bases, *changes, *_ends_of_breaks(commits[: reach + 1])}
    drawn = [depth for depth in range(len(commits)) if depth in wanted]
    stops = dict(zip(drawn, _describe(trunk, [commits[depth] for depth in drawn]), strict=True))
    for depth, change in changes.items():
        stop, apart = stops[depth], {commits[other].sha for other in drawn if other != depth}
        together = feed.TrunkChange([row for row in change.rows if row.event.sha not in apart])
        lead = together.lead
        stop.kind, stop.pull, stop.more_pulls = change.kind, lead.number, len(together.rows) - 1
        stop.title = lead.title or stop.title
        stop.in_scope = logins is None or any(row.author in logins for row in change.rows)
    told = {row.event.sha for change in changes.values() for row in change.rows}
    for upper, lower in pairwise(drawn):
        between = commits[upper + 1 : lower]
        hidden = [commit for commit in between if commit.sha not in told]
        stops[upper].hidden = len(hidden)
        stops[upper].hidden_failing = sum(each.ci_state == "failing" for each in hidden)
        stops[upper].red_below = all(c.ci_state == "failing" for c in [*between, commits[lower]])
    for branch in branches:
        if branch.behind is not None:
            stops[branch.behind].branches.append(branch)
    return list(stops.values())


def _ends_of_breaks(commits: list[Commit]) -> list[int]:
    """For the latest stretches of failing commits: the first, and the commit after the last."""
    runs = groupby(range(len(commits)), lambda depth: commits[depth].ci_state == "failing")
    stretches = [list(run) for is_failing, run in runs if is_failing]
    return [end for stretch in stretches[:_MOST_BREAKS] for end in (stretch[0] - 1, stretch[-1])]


def _describe(trunk: Trunk, commits: list[Commit]) -> list[Stop]:
    rows = TrunkCommit.objects.filter(
        repository=trunk.repository, oid__in=[commit.sha for commit in commits]
    )
    stops = {
        sha: Stop(sha, title, at, state)
        for sha, title, at, state in rows.values_list("oid", "subject", "committed_at", "ci_state")
    }
    for sha, jobs in trunk_state.failing_jobs(trunk.repository, stops).items():
        stops[sha].failing_jobs = jobs
    # A commit that lands a revert PR is told as the revert, which sorts last.
    effects = TrunkEffect.objects.filter(commit__in=rows).order_by("kind", "number")
    for sha, kind, number in effects.values_list("commit__oid", "kind", "number"):
        stop = stops[sha]
        stop.kind, stop.pull = kind, number
        if kind == "reverted":
            stop.title = reverted_title(stop.title) or stop.title
    return [stops[commit.sha] for commit in commits]


def _off_the_line(branches: list[Branch], *, trunk_is_known: bool) -> list[Stop]:
    older, unknown = Stop(kind="unknown"), Stop(kind="unknown")
    older.title, unknown.title = "Older commits, or other branches", "Base commit not known"
    for branch in branches:
        if branch.behind is None:
            (older if branch.stack.base_sha and trunk_is_known else unknown).branches.append(branch)
    return [stop for stop in (older, unknown) if stop.branches]
