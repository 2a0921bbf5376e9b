"""When a PR was closed or reopened, and how it was merged."""

from datetime import datetime

from stackviz.snapshot import StateChange
from stackviz.sources.github.answer import Json, dig, login
from stackviz.sources.github.parts import PagedList, PullPart

_LIST = PagedList(
    "timelineItems",
    """__typename ... on ReopenedEvent { createdAt actor { login } }
    ... on ClosedEvent { createdAt actor { login } closer { ... on Commit { oid } } }""",
    arguments="itemTypes: [CLOSED_EVENT, REOPENED_EVENT]",
)


def _state_change(node: Json) -> StateChange | None:
    if "createdAt" not in node:
        return None
    return StateChange(
        kind="closed" if node["__typename"] == "ClosedEvent" else "reopened",
        at=datetime.fromisoformat(node["createdAt"]),
        actor=login(node, "actor"),
        commit=dig(node, "closer", "oid"),
    )


CLOSES = PullPart(
    name="Closes",
    gives="closes and reopens",
    needs="Contents",
    lists=(_LIST,),
    read=lambda pull: {"state_changes": _LIST.read(pull, _state_change)},
    keeps_holes=True,
)

MERGE = PullPart(
    name="Merge",
    gives="merge commits",
    needs="Contents",
    fields="mergedBy { login } mergeCommit { oid }",
    read=lambda pull: {
        "merged_by": login(pull, "mergedBy"),
        "merge_commit": dig(pull, "mergeCommit", "oid"),
    },
    keeps_holes=True,
)
