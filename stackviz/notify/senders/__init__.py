"""One function for each kind of channel. Their errors never hold the channel's address."""

import re
from concurrent.futures import Future
from threading import Thread

from django.utils.module_loading import import_string

from stackviz.notify.models import Channel, Message
from stackviz.notify.notice import Notice

ATTEMPT_SECONDS = 20
TOO_SLOW = "The receiver did not answer in time."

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


class MailServerError(SendError):
    """Our own mail server or its settings are at fault, so the channel is not to blame."""


def send(channel: Channel, message: Message) -> SendError | None:
    """Make one attempt, and return what went wrong. It takes at most ATTEMPT_SECONDS."""
    sender = import_string(f"{__name__}.{_SENDERS[channel.kind]}")
    outcome: Future[SendError | None] = Future()

    def attempt() -> None:
        try:
            sender(channel, message)
        except SendError as error:
            outcome.set_result(error)
        except Exception as error:  # its text might hold the address
            outcome.set_result(SendError(f"Sending failed ({type(error).__name__})."))
        else:
            outcome.set_result(None)

    # smtplib and Apprise time each read, so a server that answers byte by byte never times out.
    Thread(target=attempt, daemon=True).start()
    try:
        return outcome.result(ATTEMPT_SECONDS)
    except TimeoutError:
        return SendError(TOO_SLOW)


def defuse(text: str) -> str:
    """Break mentions with a zero-width space, since any receiver may pass text on to a chat."""
    return _MENTION.sub("\\g<0>\u200b", text)


def chat_body(notice: Notice) -> str:
    return defuse("\n".join(notice.lines))
