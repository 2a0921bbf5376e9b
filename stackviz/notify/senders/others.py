"""Every service that Apprise knows."""

import apprise

from stackviz.notify.models import Channel, Message
from stackviz.notify.senders import SendError, chat_body, defuse


def service(url: str) -> apprise.NotifyBase | None:
    found = apprise.Apprise.instantiate(url, apprise.AppriseAsset(app_id="stackviz"))
    if found:
        found.redirects = False  # set here, since a URL can override the asset's setting
    return found


def send(channel: Channel, message: Message) -> None:
    notice = message.notice
    sent = apprise.Apprise(service(channel.target)).notify(
        title=defuse(notice.subject),
        body=f"{chat_body(notice)}\n{notice.url}",
        body_format=apprise.NotifyFormat.TEXT,
    )
    if not sent:
        raise SendError(f"Apprise could not deliver to {channel.label}.")
