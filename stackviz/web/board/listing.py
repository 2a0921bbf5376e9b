"""The board's groups of stacks: which, in what order, and how many."""

from collections.abc import Sequence
from dataclasses import dataclass, field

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
_RANKED = 300  # the largest of the stacks that need someone; the rest stay under their verdicts


@dataclass
class Entry:
    id: int
    version: int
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
    query = selection.query
    if selection.authors is not None:
        query = query.narrowed("author", selection.authors)
    # Other people's stacks can wait for my review, so Mine does not narrow this group.
    needs = _needs_you(
        repositories,
        selection.query if selection.authors == (selection.me,) else query,
        selection.me,
    )
    stacks = search.stacks(repositories, query).exclude(id__in=[entry.id for entry in needs])
    counts = dict(stacks.order_by().values_list("verdict").annotate(count=Count("*")))
    counts[NEEDS_YOU] = len(needs)
    found = [
        Group(key, counts[key])
        for key in LABELS
        if counts.get(key) and selection.group in ("", key)
    ]
    size = page_size(found)
    window = slice((selection.page - 1) * size, selection.page * size)
    for group in found:
        group.entries = needs[window] if group.key == NEEDS_YOU else _page(stacks, group, window)
    return found


def page_size(found: list[Group]) -> int:
    alone = len(found) == 1 or sum(group.count for group in found) <= PAGE_SIZE
    return PAGE_SIZE if alone else PREVIEW_SIZE


def _page(stacks: QuerySet[Stack], group: Group, window: slice) -> list[Entry]:
    rows = stacks.filter(verdict=group.key).values_list("id", "version")[window]
    return [Entry(*row) for row in rows]


def _needs_you(repositories: Sequence[Repository], query: search.Query, me: str) -> list[Entry]:
    if not me:
        return []
    waiting = search.stacks(repositories, query.narrowed("turn", [me]))
    stacks = waiting.order_by("-size", "id").only("version", "answer_json", "since")[:_RANKED]
    ranked = sorted(
        ((_wanted_of(me, stack.answer), stack) for stack in stacks),
        key=lambda pair: (-pair[0][0], pair[1].since),
    )
    return [Entry(stack.pk, stack.version, ask) for (_, ask), stack in ranked]


def _wanted_of(me: str, stack: StackAnswer) -> tuple[int, str]:
    """The number of PRs that I can unblock, and how."""
    mine = [b for b in stack.blockers if b.needs_action and (b.actor or "").lower() == me]
    if mine and stack.verdict == "blocked":
        return max(blocker.holds_up for blocker in mine) + 1, ""
    asked = {member.number for member in stack.pulls if me in member.asked}
    reviews = [b.holds_up for b in stack.blockers if b.kind == "review" and b.pull in asked]
    count = max(reviews, default=0) + 1
    return count, f"Your review unblocks {count} PRs" if count > 1 else "Your review is asked for"
