"""What people have said on a PR, as far as it bears on whose turn it is."""

import re
import zlib
from datetime import datetime

import msgspec
from msgspec.structs import replace

from stackviz.formats.bots import is_bot, parse_message
from stackviz.formats.stack_list import without_stack_lists
from stackviz.snapshot import Comment, PullSnapshot, Record, Review, ReviewThread

_MENTION = re.compile(r"(?<![\w/])@([A-Za-z0-9][\w-]{0,59})")
_QUOTATION = re.compile(r"^>.*", re.MULTILINE)
_BOT_COMMAND = re.compile(r"\s*+(?:@([\w-]{1,60})|/[a-z-]{1,30}(?!\S))")


class Remark(Record, kw_only=True):
    """A person's comment, without its text."""

    author: str
    at: datetime | None = None
    mentions: list[str] = []  # lower case


def by_person(remark: Comment | Review) -> bool:
    return bool(remark.author) and not remark.by_bot and not is_bot(remark.author)


def is_discussion(remark: Comment | Review) -> bool:
    """Whether a person says something to people, and not to a bot or through a tool."""
    return by_person(remark) and not _is_command(remark) and bool(without_stack_lists(remark.body))


def _is_command(remark: Comment | Review) -> bool:
    command = _BOT_COMMAND.match(remark.body)
    to_a_bot = command is not None and (command[1] is None or is_bot(command[1]))
    return to_a_bot or parse_message(remark.author, remark.body) is not None


def read_remarks(snapshot: PullSnapshot) -> list[Remark]:
    return [
        Remark(author=comment.author or "", at=comment.created_at, mentions=_mentions(comment))
        for comment in snapshot.comments or []
        if is_discussion(comment)
    ]


def _mentions(comment: Comment) -> list[str]:
    return sorted({name.lower() for name in _MENTION.findall(_QUOTATION.sub("", comment.body))})


def reviews_without_texts(reviews: list[Review]) -> list[Review]:
    """Also without the unsent ones, and those that only hold a command to a bot."""
    return [
        replace(review, body="", url=None)
        for review in reviews
        if review.state != "PENDING"
        and (review.state != "COMMENTED" or (by_person(review) and not _is_command(review)))
    ]


def threads_without_texts(threads: list[ReviewThread]) -> list[ReviewThread]:
    return [
        replace(thread, comments=[Comment(author=said.author, body="") for said in thread.comments])
        for thread in threads
    ]


def discussion_checksum(snapshot: PullSnapshot) -> int:
    """It changes with any text that the Review part shows, so that open pages draw it again."""
    said: list[Comment | Review] = [*(snapshot.comments or []), *(snapshot.reviews or [])]
    texts = [remark.body for remark in said if by_person(remark)]
    shown = snapshot.body, texts, snapshot.threads, snapshot.files
    return zlib.crc32(msgspec.json.encode(shown))
