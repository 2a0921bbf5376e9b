"""The board's groups of stacks: which, in what order, and how many."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from django.core.cache import cache
from django.db.models import Count

from stackviz.rules.answers import StackAnswer
from stackviz.stacks import search
from stackviz.stacks.models import Repository, Stack
from stackviz.stacks.ranking import ranking
from stackviz.stacks.reviews import review_queue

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

_Needs = dict[int, str | None]  # stack ids in order, with their verdicts
# For each verdict: its count, and how to get enough ids to leave n once Needs you has its own.
_Lists = dict[str, tuple[int, Callable[[int], Iterable[int]]]]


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
    filtered = any(clause.key != "verdict" for clause in query.clauses)
    lists = (_filtered if filtered else _unfiltered)(repositories, query, needs)
    counts = {key: count for key, (count, _) in lists.items()} | {NEEDS_YOU: len(needs)}
    wanted = (key for key in LABELS if selection.group in ("", key))
    found = [Group(key, counts[key]) for key in wanted if counts.get(key)]
    size = page_size(found)
    start = (selection.page - 1) * size
    for group in found:
        if group.key == NEEDS_YOU:
            # Ranking reads their answers, so it takes the largest a page at a time.
            group.entries = _ranked(me, list(needs)[start : start + PAGE_SIZE])[:size]
        elif start < group.count:
            leading = lists[group.key][1](start + size)
            others = (stack_id for stack_id in leading if stack_id not in needs)
            group.entries = [Entry(each) for each in islice(others, start, start + size)]
    _add_versions([entry for group in found for entry in group.entries])
    return found


def _filtered(repositories: Sequence[Repository], query: search.Query, taken: _Needs) -> _Lists:
    ranked = ranking(repositories, query)
    elsewhere = Counter(map(ranked.verdict_of, taken))

    def leading(verdict: str, count: int) -> Iterable[int]:
        return islice(ranked.ids(verdict), count + elsewhere[verdict])

    return {v: (ranked.count(v) - elsewhere[v], partial(leading, v)) for v in query.verdicts}


def _unfiltered(repositories: Sequence[Repository], query: search.Query, taken: _Needs) -> _Lists:
    """Without a filter, an index gives each group's page however many stacks there are."""
    stacks, elsewhere = search.matching(repositories, query), Counter(taken.values())
    counts = stacks.filter(verdict__in=query.verdicts).values_list("verdict").annotate(n=Count("*"))
    ids = stacks.order_by(*search.SORTS[query.sort]).values_list("id", flat=True)

    def leading(verdict: str, count: int) -> Iterable[int]:
        return ids.filter(verdict=verdict)[: count + elsewhere[verdict]]

    return {v: (count - elsewhere[v], partial(leading, v)) for v, count in counts}


def page_size(found: list[Group]) -> int:
    alone = len(found) == 1 or sum(group.count for group in found) <= PAGE_SIZE
    return PAGE_SIZE if alone else PREVIEW_SIZE


def _add_versions(entries: list[Entry]) -> None:
    stacks = Stack.objects.filter(id__in=[entry.id for entry in entries])
    versions = dict(stacks.values_list("id", "version"))
    for entry in entries:
        entry.version = versions.get(entry.id, 0)


def _needing(me: str, repositories: Sequence[Repository], query: search.Query) -> _Needs:
    """The stacks that wait for me, the largest first."""
    if not me:
        return {}
    ranked = ranking(repositories, replace(query.narrowed("turn", [me]), sort="size"))
    return {each: ranked.verdict_of(each) for each in islice(ranked.ids(), _MOST_NEEDS)}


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
    if not (queue := review_queue(stack, me)):
        return 0, ""
    reviews = [b.holds_up for b in stack.blockers if b.kind == "review" and b.pull in queue.pulls]
    count = max(reviews, default=0) + 1
    return count, f"Your review unblocks {count} PRs" if count > 1 else "Your review is asked for"
