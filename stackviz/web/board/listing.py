"""The board's groups of stacks: which, in what order, and how many."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from stackviz.stacks import search, turns
from stackviz.stacks.models import Repository

YOUR_TURN = "needs-you"  # in URLs
LABELS = {
    YOUR_TURN: "Your turn",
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


@dataclass(frozen=True)
class Group:
    key: str
    count: int
    stack_ids: list[int]  # those on this page

    def label(self, someone_else: str | None) -> str:
        """`someone_else` is whose turn comes first, unless it is the reader's."""
        is_theirs = someone_else and self.key == YOUR_TURN
        return f"{someone_else}’s turn" if is_theirs else LABELS[self.key]


@dataclass(frozen=True)
class Selection:
    query: search.Query
    authors: tuple[str, ...] | None = None
    me: str = ""  # whose turn comes first
    group: str = ""  # the only group to show
    page: int = 1


def groups(repositories: Sequence[Repository], selection: Selection) -> list[Group]:
    query, me = selection.query, selection.me
    if selection.authors is not None:
        query = query.narrowed("author", selection.authors)
    verdicts = dict(search.stacks(repositories, query).values_list("id", "verdict"))
    ids: dict[str, list[int]] = defaultdict(list)
    if me:
        for stack_id in turns.waiting_for(me, repositories).values_list("stack", flat=True):
            # Other people's stacks can wait for my review, so Mine does not narrow Your turn.
            if verdicts.pop(stack_id, None) or selection.authors == (me,):
                ids[YOUR_TURN].append(stack_id)
    for stack_id, verdict in verdicts.items():
        ids[verdict].append(stack_id)
    counts = {key: len(ids[key]) for key in LABELS if ids[key] and selection.group in ("", key)}
    size = page_size(list(counts.values()))
    start = (selection.page - 1) * size
    return [Group(key, count, ids[key][start : start + size]) for key, count in counts.items()]


def groups_outside(repositories: Sequence[Repository], selection: Selection) -> list[Group]:
    """Everyone's matches of a filter that has none in its tab."""
    if selection.authors is None or not selection.query.clauses:
        return []
    if search.stacks(repositories, selection.query.narrowed("author", selection.authors)).exists():
        return []  # they are in another group
    return groups(repositories, replace(selection, authors=None))


def page_size(counts: list[int]) -> int:
    return PAGE_SIZE if len(counts) == 1 or sum(counts) <= PAGE_SIZE else PREVIEW_SIZE
