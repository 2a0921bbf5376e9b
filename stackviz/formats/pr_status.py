"""The "PR Status" section that Dr. CI puts in its comment on a PR that is being triaged."""

import re
from typing import Literal

Stage = Literal["approved", "needs_approval", "ready", "in_progress", "needs_issue"]

_HEADING = re.compile(r"^(?:## )?PR Status: (.{1,100})", re.MULTILINE)
_STAGES: dict[str, Stage] = {
    "approved": "approved",
    "needs additional approval": "needs_approval",
    "ready for maintainer review": "ready",
    "in progress": "in_progress",
    "missing actionable issue": "needs_issue",
}


def parse_stage(comment: str) -> Stage | None:
    """None if the comment has no such section, or names a stage that is not known here."""
    heading = _HEADING.search(comment)
    said = heading[1].lower() if heading else ""
    return next((stage for words, stage in _STAGES.items() if words in said), None)
