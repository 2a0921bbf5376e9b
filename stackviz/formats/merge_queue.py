"""What a removal from GitHub's merge queue means. Its reason is free text."""

from stackviz.formats.bots import Message
from stackviz.snapshot import QueueRemoval


def read_removal(removal: QueueRemoval) -> Message | None:
    """None for the removal that a successful merge ends with."""
    reason = (removal.reason or "").replace("_", " ").strip().lower()
    if reason in ("merged", "merge", "already merged"):
        return None
    if "manual" in reason:
        return Message(
            kind="merge_cancelled", reason="removed from the queue", method="merge queue"
        )
    problem = "other"
    if "conflict" in reason:
        problem = "conflict"
    elif "time" in reason:
        problem = "timeout"
    elif removal.failed or "check" in reason or reason.startswith("ci "):
        problem = "ci"
    return Message(
        kind="merge_failed",
        reason=reason or None,
        problem=problem,
        checks=[check.name for check in removal.failed],
        sha=removal.sha,
        run_url=next((check.url for check in removal.failed if check.url), None),
        method="merge queue",
    )
