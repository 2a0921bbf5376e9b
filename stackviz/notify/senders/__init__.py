"""One function for each kind of channel. Their errors never hold the channel's address."""

import re

from django.utils.module_loading import import_string

from stackviz.notify.models import Channel, Message
from stackviz.notify.notice import Notice

# By name, so that a command loads only the libraries that it sends with.
_SENDERS = {
    "webhook": "hooks.webhook",
    "slack": "hooks.slack",
    "discord": "hooks.discord",
    "email": "mail.send",
    "apprise": "others.send",
}
_MENTION = re.compile(r"@(?=[\w&])|<(?=[!@#])")


class SendError(Exception):
    """The message did not arrive, and may on another try."""

    def __init__(self, reason: str, retry_after: float = 0) -> None:
        super().__init__(reason)
        self.retry_after = retry_after


class Rejected(SendError):
    """The receiver will never take this message, though it may take others."""


class Gone(SendError):
    """The receiver will never take any message."""


def send(channel: Channel, message: Message) -> None:
    import_string(f"{__name__}.{_SENDERS[channel.kind]}")(channel, message)


def defuse(text: str) -> str:
    """Break mentions with a zero-width space, since any receiver may pass text on to a chat."""
    return _MENTION.sub("\\g<0>\u200b", text)


def chat_body(notice: Notice) -> str:
    return defuse("\n".join(notice.lines))
