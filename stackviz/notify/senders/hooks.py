"""Channels that take an HTTP POST."""

import hmac
import html
import re
from functools import cache
from http.client import responses

import httpx
import msgspec
from django.utils import timezone
from django.utils.http import parse_http_date_safe

from stackviz.notify.models import Channel, Message
from stackviz.notify.senders import Gone, Rejected, SendError, chat_body, defuse

_TIMEOUT = httpx.Timeout(10, connect=5)
_LONGEST_PAUSE = 6 * 3600
_SLACK_SECTION = 3000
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
    _post(httpx.URL(channel.target), body, headers, gone={410})


def slack(channel: Channel, message: Message) -> None:
    notice = message.notice
    subject = html.escape(defuse(notice.subject), quote=False)
    heading = f"*<{html.escape(notice.url)}|{subject}>*"
    body = html.escape(chat_body(notice), quote=False)
    sections = [
        {"type": "mrkdwn", "text": heading, "verbatim": True},
        {"type": "plain_text", "text": body[:_SLACK_SECTION], "emoji": False},
    ]
    payload = {
        "text": f"{subject}\n{body}",
        "blocks": [{"type": "section", "text": text} for text in sections],
        "mrkdwn": False,
        "unfurl_links": False,
    }
    _post(httpx.URL(channel.target), msgspec.json.encode(payload), {}, gone={403, 404, 410})


def discord(channel: Channel, message: Message) -> None:
    notice = message.notice
    subject, body = (
        _MARKDOWN.sub(r"\\\g<0>", t) for t in (defuse(notice.subject), chat_body(notice))
    )
    link = f"\n<{notice.url}>"
    payload = {
        "content": f"**{subject}**\n{body}"[: _DISCORD_CONTENT - len(link)] + link,
        "allowed_mentions": {"parse": []},
        "flags": _DISCORD_NO_PREVIEWS,
    }
    # Without `wait`, Discord reports success for a message that it did not save.
    url = httpx.URL(channel.target).copy_set_param("wait", "true")
    _post(url, msgspec.json.encode(payload), {}, gone={401, 404, 410})


@cache
def http() -> httpx.Client:
    return httpx.Client(
        timeout=_TIMEOUT, headers={"User-Agent": "stackviz", "Content-Type": "application/json"}
    )


def _post(url: httpx.URL, body: bytes, headers: dict[str, str], gone: set[int]) -> None:
    try:
        # Streamed, so that the answer's body is never read.
        with http().stream("POST", url, content=body, headers=headers) as response:
            status = response.status_code
    except httpx.TimeoutException:
        raise SendError("The receiver did not answer in time.") from None
    except httpx.HTTPError as error:
        raise SendError(f"The receiver could not be reached ({type(error).__name__}).") from None
    if response.is_success:
        return
    reason = f"The receiver answered {status} {responses.get(status, '')}".strip() + "."
    if 300 <= status < 400:
        raise Rejected(f"{reason} Redirects are not followed: use the final address.")
    if status in gone:
        raise Gone(reason)
    if status in (400, 413, 422):
        raise Rejected(reason)
    raise SendError(reason, _retry_after(response.headers.get("Retry-After", "")))


def _retry_after(header: str) -> float:
    if date := parse_http_date_safe(header):
        return min(date - timezone.now().timestamp(), _LONGEST_PAUSE)
    return min(float(header), _LONGEST_PAUSE) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", header) else 0
