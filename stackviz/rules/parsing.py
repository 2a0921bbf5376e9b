"""Parse a snapshot's texts into facts."""

from collections.abc import Iterator
from datetime import timedelta
from heapq import merge

from msgspec.structs import replace

from stackviz.formats import drci
from stackviz.formats.bots import is_bot, parse_message
from stackviz.formats.commits import pull_of_orig, pull_trailer
from stackviz.formats.merge_queue import read_removal
from stackviz.formats.pr_status import parse_stage
from stackviz.formats.references import References, parse_references
from stackviz.formats.references.carried import landed_as, landed_in
from stackviz.formats.stack_list import StackList, StackTooDeep, parse_stack_lists
from stackviz.rules.facts import Ancestor, BotComment, PullFacts
from stackviz.rules.history.events import EARLIEST
from stackviz.rules.review.owners import read_follow_up
from stackviz.rules.review.remarks import (
    discussion_checksum,
    read_remarks,
    reviews_without_texts,
    threads_without_texts,
)
from stackviz.snapshot import Comment, PullSnapshot

_TRUSTED = {"OWNER", "MEMBER", "COLLABORATOR"}
_BY_GHSTACK = "[ghstack-poisoned]"  # in every commit that it puts on a head branch
_CLOSING_REMARK = timedelta(hours=1)
_FOLLOW_UP_LENGTH = 2000
_FOLLOW_UP_SECONDS = 24 * 3600


def read_facts(snapshot: PullSnapshot, names: set[str]) -> PullFacts:
    """`names` are the lower-case names of the PR's repository."""
    facts = PullFacts(
        pull=_without_texts(snapshot),
        references=_references(snapshot, names),
        bot_comments=list(
            merge(
                _bot_comments(_remarks(snapshot)),
                _queue_removals(snapshot),
                key=lambda comment: comment.at or EARLIEST,
            )
        ),
        remarks=read_remarks(snapshot),
        discussion_checksum=discussion_checksum(snapshot),
    )
    facts.follow_up = read_follow_up(snapshot, facts.references.carries)
    try:
        facts.own_list = _own_list(snapshot)
    except StackTooDeep:
        facts.list_too_deep = True
    _read_ancestry(facts, snapshot, names)
    for comment in snapshot.comments or []:
        if report := drci.parse_report(comment.author, comment.body):
            facts.report, facts.report_at = report, comment.updated_at
            facts.stage = parse_stage(comment.body)
            break  # of several, the oldest is the one that Dr. CI edits
    if snapshot.checks and snapshot.checks.drci_summary:
        facts.summary = drci.parse_summary(snapshot.checks.drci_summary)
    return facts


def _references(snapshot: PullSnapshot, names: set[str]) -> References:
    found, own = parse_references(snapshot.title, snapshot.body, names), snapshot.number
    closing = _closing_remarks(snapshot)
    carriers = (landed_in(remark, names) for remark in closing)
    return replace(
        found,
        reland_of=None if found.reland_of == own else found.reland_of,
        carries=None if found.carries == own else found.carries,
        landed_in=next((number for number in carriers if number and number != own), None),
        landed_as=next(filter(None, map(landed_as, closing)), None),
        reverts=[number for number in found.reverts if number != own],
    )


def _closing_remarks(snapshot: PullSnapshot) -> list[str]:
    """Only a remark made about the time of closing explains the close. Newest first."""
    if snapshot.state != "CLOSED":
        return []
    remarks = []
    earliest = snapshot.closed_at and snapshot.closed_at - _CLOSING_REMARK
    for comment in reversed(_trusted_comments(snapshot)):
        if earliest and comment.created_at and comment.created_at < earliest:
            break
        remarks.append(comment.body)
    return remarks


def _trusted_comments(snapshot: PullSnapshot) -> list[Comment]:
    return [
        comment
        for comment in snapshot.comments or []
        if comment.association in _TRUSTED or (comment.author and comment.author == snapshot.author)
    ]


def _without_texts(snapshot: PullSnapshot) -> PullSnapshot:
    return replace(
        snapshot,
        observed_at=None,
        body=None,
        comments=None,
        ancestry=None,
        head_commit=None,
        checks=snapshot.checks and replace(snapshot.checks, drci_summary=None),
        reviews=snapshot.reviews and reviews_without_texts(snapshot.reviews),
        threads=snapshot.threads and threads_without_texts(snapshot.threads),
    )


def _own_list(snapshot: PullSnapshot) -> StackList | None:
    texts = [snapshot.body or "", *(comment.body for comment in _trusted_comments(snapshot))]
    lists = (found for text in texts for found in parse_stack_lists(text))
    return next((found for found in lists if found.marked == snapshot.number), None)


def _read_ancestry(facts: PullFacts, snapshot: PullSnapshot, names: set[str]) -> None:
    if not (snapshot.ancestry and snapshot.ancestry.commits and facts.ghstack):
        return
    tip, *under = snapshot.ancestry.commits
    if pull_of_orig(tip.message, names) not in (None, snapshot.number):
        return  # ghstack reuses a deleted branch's name for another PR
    facts.tree, facts.orig_sha, facts.trunk = tip.tree, tip.oid, snapshot.ancestry.trunk
    facts.trunk_sha = snapshot.ancestry.base_sha
    if (head := snapshot.head_commit) and head.oid == snapshot.head_sha:
        facts.head_edited = head.tree != tip.tree and _BY_GHSTACK not in head.message
    facts.stray_commits = sum(not pull_trailer(commit.message) for commit in under)
    facts.ancestors = [
        Ancestor(number=number, tree=commit.tree)
        for commit in under
        if (number := pull_of_orig(commit.message, names)) and number != snapshot.number
    ]


def _remarks(snapshot: PullSnapshot) -> list[Comment]:
    """Comments, and the bodies of reviews, which can hold commands too."""
    comments = snapshot.comments or []
    remarks = comments + [
        Comment(author=review.author, body=review.body, created_at=review.submitted_at)
        for review in snapshot.reviews or []
        if review.body and review.submitted_at and review.state != "PENDING"
    ]
    if len(remarks) > len(comments) and all(remark.created_at for remark in remarks):
        remarks.sort(key=lambda remark: remark.created_at or 0)
    return remarks


def _bot_comments(remarks: list[Comment]) -> Iterator[BotComment]:
    awaiting_follow_up: BotComment | None = None
    for remark in remarks:
        if message := parse_message(remark.author, remark.body):
            comment = BotComment(
                message=message, author=remark.author, at=remark.created_at, url=remark.url
            )
            if message.kind == "revert_requested":
                awaiting_follow_up = comment
            elif message.kind == "merge_requested":
                awaiting_follow_up = None
            yield comment
        elif awaiting_follow_up and _follows(remark, awaiting_follow_up):
            awaiting_follow_up.follow_up = remark.body.strip()[:_FOLLOW_UP_LENGTH]
            awaiting_follow_up = None


def _queue_removals(snapshot: PullSnapshot) -> Iterator[BotComment]:
    for removal in snapshot.merge_state.queue_removals if snapshot.merge_state else []:
        if message := read_removal(removal):
            yield BotComment(message=message, author=None, at=removal.at)


def _follows(remark: Comment, request: BotComment) -> bool:
    if not remark.author or remark.author != request.author or is_bot(remark.author):
        return False
    if remark.created_at and request.at:
        return (remark.created_at - request.at).total_seconds() < _FOLLOW_UP_SECONDS
    return True
