"""Reading a channel's address. Errors never quote it, since a URL is a secret."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from stackviz.errors import UserError
from stackviz.notify.models import Channel

Kind = Channel.Kind

_MAX_LENGTH = 2000
# Matched whole against the text as typed, so that no URL parser can be led to another host.
_CHAT_HOOKS = {
    Kind.SLACK: re.compile(r"https://hooks\.slack(-gov)?\.com/services(/[\w-]+)+/?", re.ASCII),
    Kind.DISCORD: re.compile(
        r"https://((ptb|canary)\.)?discord(app)?\.com/api(/v\d+)?/webhooks/\d+/[\w-]+/?"
        r"(\?thread_id=\d+)?",
        re.ASCII,
    ),
}
_FORMS = "Give an e-mail address, an http(s) URL or an Apprise URL."


@dataclass(frozen=True)
class Address:
    kind: str
    target: str
    label: str  # the part that may be shown


def kind_of(text: str) -> str:
    scheme, separator, _ = text.partition("://")
    if not separator:
        return Kind.EMAIL
    if scheme.lower() not in ("http", "https"):
        return Kind.APPRISE
    return next((kind for kind, hook in _CHAT_HOOKS.items() if hook.fullmatch(text)), Kind.WEBHOOK)


def read(text: str, with_apprise: bool) -> Address:
    if not text or len(text) > _MAX_LENGTH or not text.isprintable():
        raise UserError(f"An address is one line of up to {_MAX_LENGTH} characters. {_FORMS}")
    kind = kind_of(text)
    if kind == Kind.EMAIL:
        mailbox = _mailbox(text)
        return Address(kind, mailbox, mailbox)
    if kind == Kind.APPRISE:
        return Address(kind, text, _apprise_service(text) if with_apprise else "")
    return Address(kind, text, _host(text))


def _mailbox(text: str) -> str:
    mailbox = text.lower().removeprefix("mailto:")
    try:
        validate_email(mailbox)
    except ValidationError:
        raise UserError("That is neither an e-mail address nor a whole URL.") from None
    return mailbox


def _host(text: str) -> str:
    try:
        url = urlsplit(text)
        valid = url.hostname and url.port != 0 and " " not in text and "\\" not in url.netloc
    except ValueError:
        valid = False
    if not valid:
        raise UserError("That URL is malformed. Check its host and port.")
    return url.netloc.rpartition("@")[2][:300]


def _apprise_service(text: str) -> str:
    from stackviz.notify.senders import others  # slow to load

    if service := others.service(text):
        return str(service.service_name)
    raise UserError(f"Apprise cannot read that URL. {_FORMS}")
