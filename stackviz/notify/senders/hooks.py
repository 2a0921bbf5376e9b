"""Channels that take an HTTP POST."""

import hmac
import html
import re

import httpx
import msgspec

from stackviz.formats.text import one_line, printable
from stackviz.notify.models import Channel, Message
from stackviz.notify.senders import chat_body, defuse, http

_SLACK_SECTION = 3000
_SLACK_ERROR = re.compile(r"[a-z_]{1,50}")
_DISCORD_API = re.compile(r"^/api(/v\d+)?/")
_DISCORD_CONTENT = 2000
_DISCORD_NO_PREVIEWS = 1 << 2
_MARKDOWN = re.compile(r"[\\*_~`|\[\]<>]")


def webhook(channel: Channel, message: Message) -> None:
    notice = message.notice
    body = msgspec.json.encode(
        {
            "id": message.uid,
            "event": notice.event,
            "events": notice.events,
            "at": message.created_at,
            "text": f"{defuse(notice.subject)}\n{chat_body(notice)}\n{notice.url}",
            "url": notice.url,
            "pull": notice.pull,
            "actions": [msgspec.structs.asdict(action) for action in notice.actions],
            "stack": msgspec.Raw(message.stack_json or "null"),
        }
    )
    signature = hmac.new(channel.secret.encode(), body, "sha256").hexdigest()
    headers = {
        "X-Stackviz-Event": notice.event,
        "X-Stackviz-Delivery": str(message.uid),
        "X-Stackviz-Signature-256": f"sha256={signature}",
    }
    # A 404 may be a deployment in progress.
    http.raise_for_status(http.post(httpx.URL(channel.target), body, headers), gone={410})


def slack(channel: Channel, message: Message) -> None:
    notice = message.notice
    subject = html.escape(defuse(notice.subject), quote=False)
    heading = f"*<{html.escape(notice.url)}|{subject}>*"
    body = html.escape(chat_body(notice), quote=False)
    sections = [
        {"type": "mrkdwn", "text": heading, "verbatim": True},
        *({"type": "plain_text", "text": part, "emoji": False} for part in _slack_sections(body)),
    ]
    payload = {
        "text": f"{subject}\n{body}",
        "blocks": [{"type": "section", "text": text} for text in sections],
        "mrkdwn": False,
        "unfurl_links": False,
    }
    response = http.post(httpx.URL(channel.target), msgspec.json.encode(payload), read_errors=True)
    code = response.text if response.is_error and _SLACK_ERROR.fullmatch(response.text) else ""
    http.raise_for_status(response, gone={403, 404, 410}, detail=code)


def _slack_sections(body: str) -> list[str]:
    sections: list[str] = []
    for line in body.splitlines():
        if sections and len(sections[-1]) + len(line) < _SLACK_SECTION:
            sections[-1] += f"\n{line}"
        else:
            sections.append(line[:_SLACK_SECTION])
    return sections


def discord(channel: Channel, message: Message) -> None:
    notice = message.notice
    subject, body = (
        _MARKDOWN.sub(r"\\\g<0>", t) for t in (defuse(notice.subject), chat_body(notice))
    )
    link = f"\n<{notice.url}>"
    text, room = f"**{subject}**\n{body}", _DISCORD_CONTENT - len(link)
    payload = {
        "content": (text if len(text) <= room else f"{text[: room - 1]}…") + link,
        "allowed_mentions": {"parse": []},
        "flags": _DISCORD_NO_PREVIEWS,
    }
    url = httpx.URL(channel.target)
    # A copied URL names no version, and so gets v6, whose Retry-After is in milliseconds.
    url = url.copy_with(path=_DISCORD_API.sub("/api/v10/", url.path))
    # Without `wait`, Discord reports success for a message that it did not save.
    url = url.copy_set_param("wait", "true")
    response = http.post(url, msgspec.json.encode(payload), read_errors=True)
    http.raise_for_status(response, gone={401, 404, 410}, detail=_discord_error(response))


class _DiscordError(msgspec.Struct):
    message: str


def _discord_error(response: httpx.Response) -> str:
    if not response.is_error:
        return ""
    try:
        error = msgspec.json.decode(response.content, type=_DiscordError)
    except msgspec.DecodeError:  # a page from the proxy in front of Discord
        return ""
    return one_line(printable(error.message), 100).rstrip(".")
