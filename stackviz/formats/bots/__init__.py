"""Commands to PyTorch's merge bot, and what the bots answer."""

from stackviz.formats.bots.commands import parse_command
from stackviz.formats.bots.message import GREENLIGHT, MERGE_BOT, Message, is_bot
from stackviz.formats.bots.replies import parse_reply

__all__ = ["GREENLIGHT", "MERGE_BOT", "Message", "is_bot", "parse_message"]


def parse_message(author: str | None, body: str) -> Message | None:
    """What a comment or a review's body means for landing, if anything."""
    return parse_reply(author, body) or parse_command(author, body)
