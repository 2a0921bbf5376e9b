"""One change in a stack's situation, put into words."""

from stackviz.snapshot import Record

EVENTS = {
    "blocked": "Blocked",
    "unblocked": "Unblocked",
    "ready": "Ready",
    "merge_failed": "Merge failed",
    "landed": "Landed",
    "reverted": "Reverted",
}


class Notice(Record, kw_only=True):
    events: list[str]
