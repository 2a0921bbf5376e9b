"""A merge that has been asked for and has no outcome yet."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from stackviz.rules import words
from stackviz.rules.answers import Event
from stackviz.rules.history.events import MERGE_TIMEOUT

if TYPE_CHECKING:
    from stackviz.rules.tree import Node, Tree

_BOT_ANSWERS_WITHIN = timedelta(minutes=5)


@dataclass(frozen=True)
class RunningMerge:
    text: str  # a clause that follows "#N"
    note: str  # a few words for the PR's row
    since: datetime | None = None
    url: str | None = None
    ends_by: datetime | None = None  # after this, silence means that it has died
    taken_along: bool = False  # by the merge of a PR above
    waits_for_review: bool = False  # it goes on until people have done their part


def bot_merge(node: "Node", tree: "Tree") -> RunningMerge | None:
    """Its own merge, or else the one above that takes it along. Both can run at once."""
    live = [attempt for attempt in node.history.attempts if _is_live(attempt, tree)]
    if not live:
        return _just_requested(node, tree)
    attempt = next((own for own in reversed(live) if not own.via), live[-1])
    return RunningMerge(
        _text(node, attempt),
        "merging",
        since=attempt.at,
        url=attempt.url,
        ends_by=attempt.at + MERGE_TIMEOUT if attempt.at else None,
        taken_along=attempt.via is not None,
    )


def _just_requested(node: "Node", tree: "Tree") -> RunningMerge | None:
    """The bot takes a minute to answer, and a second command would cancel the first."""
    last = node.facts.bot_comments[-1] if node.facts.bot_comments else None
    if not (last and last.at and last.message.kind == "merge_requested"):
        return None
    if tree.now >= (ends_by := last.at + _BOT_ANSWERS_WITHIN):
        return None
    text = "waits for the merge bot to start" + (
        f" at {last.author}'s request" if last.author else ""
    )
    return RunningMerge(text, "merge requested", last.at, last.url, ends_by)


def _is_live(attempt: Event, tree: "Tree") -> bool:
    if attempt.at and tree.now >= attempt.at + MERGE_TIMEOUT:
        return False
    # The outcome of a stack's merge is only posted on the PR that got the command.
    top = tree.nodes.get(attempt.via or 0)
    return not (top and top.history.last("merge_started") and not top.history.attempts)


def _text(node: "Node", attempt: Event) -> str:
    text = "is being merged"
    if node.facts.ghstack and (under := len(list(node.ancestors()))):
        text += f" with {words.the_pulls(under)} under it"
    text += f" at {attempt.actor}'s request" if attempt.actor else ""
    if "force" in attempt.flags:
        text += ", by force"
    elif attempt.checks:
        text += f", ignoring {words.count(len(attempt.checks), 'failed check')}"
    latest = node.history.last("merge_started", "merge_waiting")
    return text + (
        ", and waits for greenlight" if latest and latest.kind == "merge_waiting" else ""
    )
