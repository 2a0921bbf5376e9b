"""The board's groups of stacks: which, in what order, and how many."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.core.cache import cache
from django.db.models import Count, QuerySet

from stackviz.rules.answers import StackAnswer
from stackviz.stacks import search
from stackviz.stacks.models import Repository, Stack

NEEDS_YOU = "needs-you"
LABELS = {
    NEEDS_YOU: "Needs you",
    "blocked": "Blocked",
    "ready": "Ready",
    "landing": "Landing",
    "waiting": "Waiting",
    "draft": "Drafts",
    "landed": "Landed",
    "closed": "Closed",
}
PAGE_SIZE = 50  # of a group on its own
PREVIEW_SIZE = 12  # of a group among others
_MOST_NEEDS = 900  # more stay under their verdicts

_Lists = dict[str, tuple[int, Any]]  # for each group, its count and its ids, in order, to slice


@dataclass
class Entry:
    id: int
    version: int = 0
    ask: str = ""  # what is wanted of the viewer


@dataclass
class Group:
    key: str
    count: int
    entries: list[Entry] = field(default_factory=list)

    @property
    def label(self) -> str:
        return LABELS[self.key]


@dataclass(frozen=True)
class Selection:
    query: search.Query
    authors: tuple[str, ...] | None = None
    me: str = ""  # whose Needs you comes first
    group: str = ""  # the only group to show
    page: int = 1


def groups(repositories: Sequence[Repository], selection: Selection) -> list[Group]:
    query, me = selection.query, selection.me
    if selection.authors is not None:
        query = query.narrowed("author", selection.authors)
    # Other people's stacks can wait for my review, so Mine does not narrow Needs you.
    needs = _needing(me, repositories, selection.query if selection.authors == (me,) else query)
    stacks = search.matching(repositories, query)
    filtered = any(clause.key != "verdict" for clause in query.clauses)
    lists = (_in_one_pass if filtered else _verdict_by_verdict)(stacks, query, set(needs))
    lists[NEEDS_YOU] = len(needs), needs
    wanted = (key for key in LABELS if key in lists and selection.group in ("", key))
    found = [Group(key, lists[key][0]) for key in wanted if lists[key][0]]
    size = page_size(found)
    start = (selection.page - 1) * size
    for group in found:
        if group.key == NEEDS_YOU:
            # Ranking reads their answers, so it takes the largest a page at a time.
            group.entries = _ranked(me, needs[start : start + PAGE_SIZE])[:size]
        elif start < group.count:
            group.entries = [Entry(each) for each in lists[group.key][1][start : start + size]]
    _add_versions([entry for group in found for entry in group.entries])
    return found


def _in_one_pass(stacks: QuerySet[Stack], query: search.Query, taken: set[int]) -> _Lists:
    """A filter costs as much for one group as for all, so it is run once."""
    ordered = stacks.filter(verdict__in=query.verdicts).order_by(
        "verdict", *search.SORTS[query.sort]
    )
    ids = defaultdict(list)
    for verdict, stack_id in ordered.values_list("verdict", "id"):
        if stack_id not in taken:
            ids[verdict].append(stack_id)
    return {verdict: (len(found), found) for verdict, found in ids.items()}


def _verdict_by_verdict(stacks: QuerySet[Stack], query: search.Query, taken: set[int]) -> _Lists:
    """Without a filter, an index gives each group's page however many stacks there are."""
    stacks = stacks.exclude(id__in=taken)
    counts = stacks.filter(verdict__in=query.verdicts).values_list("verdict").annotate(n=Count("*"))
    ids = stacks.order_by(*search.SORTS[query.sort]).values_list("id", flat=True)
    return {verdict: (count, ids.filter(verdict=verdict)) for verdict, count in counts}


def page_size(found: list[Group]) -> int:
    alone = len(found) == 1 or sum(group.count for group in found) <= PAGE_SIZE
    return PAGE_SIZE if alone else PREVIEW_SIZE


def _add_versions(entries: list[Entry]) -> None:
    stacks = Stack.objects.filter(id__in=[entry.id for entry in entries])
    versions = dict(stacks.values_list("id", "version"))
    for entry in entries:
        entry.version = versions.get(entry.id, 0)


def _needing(me: str, repositories: Sequence[Repository], query: search.Query) -> list[int]:
    """The stacks that wait for me, the largest first."""
    if not me:
        return []
    stacks = search.matching(repositories, query.narrowed("turn", [me]))
    return list(stacks.order_by("-size", "id").values_list("id", flat=True)[:_MOST_NEEDS])


def _ranked(me: str, ids: list[int]) -> list[Entry]:
    """Those that unblock the most PRs first, then those that have waited longest."""
    rows = Stack.objects.filter(id__in=ids).order_by("since", "id").values_list("id", "version")
    keys = {stack_id: f"wanted:{stack_id}:{version}:{me}" for stack_id, version in rows}
    wanted = cache.get_many(keys.values())
    unknown = [stack_id for stack_id, key in keys.items() if key not in wanted]
    answers = Stack.objects.filter(id__in=unknown).only("answer_json")
    fresh = {keys[stack.pk]: _wanted_of(me, stack.answer) for stack in answers}
    cache.set_many(fresh)
    wanted |= fresh
    ranks = {stack_id: wanted[key] for stack_id, key in keys.items() if key in wanted}
    ordered = sorted(ranks, key=lambda stack_id: -ranks[stack_id][0])
    return [Entry(stack_id, ask=ranks[stack_id][1]) for stack_id in ordered]


def _wanted_of(me: str, stack: StackAnswer) -> tuple[int, str]:
    """The number of PRs that I can unblock, and how."""
    mine = [b for b in stack.blockers if b.needs_action and (b.actor or "").lower() == me]
    if mine and stack.verdict == "blocked":
        return max(blocker.holds_up for blocker in mine) + 1, ""
    asked = {member.number for member in stack.pulls if me in member.asked}
    reviews = [b.holds_up for b in stack.blockers if b.kind == "review" and b.pull in asked]
    count = max(reviews, default=0) + 1
    return count, f"Your review unblocks {count} PRs" if count > 1 else "Your review is asked for"
