"""Icons, times and safe links, for every page."""

import re
from datetime import datetime
from functools import cache

from django import template
from django.conf import settings
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

register = template.Library()

# A glyph and a word for each tone of a PR, verdict of a stack and state of CI.
LOOKS = {
    "blocked": ("x-circle-fill", "Blocked"),
    "reverted": ("undo", "Reverted"),
    "inherited": ("circle-slash", "Inherits a failure"),
    "failing": ("x-circle", "Failing"),
    "landing": ("git-merge-queue", "Landing"),
    "pending": ("clock", "Pending"),
    "passing": ("check-circle", "Passing"),
    "unknown": ("issue-draft", "Unknown"),
    "landed": ("git-merge", "Landed"),
    "closed": ("git-pull-request-closed", "Closed"),
    "ready": ("check-circle-fill", "Ready"),
    "waiting": ("hourglass", "Waiting"),
    "draft": ("git-pull-request-draft", "Draft"),
    "open": ("git-pull-request", "Open"),
}

# static/js/app.js keeps these texts current, with the same steps.
_UNITS = [(31_536_000, "y"), (2_592_000, "mo"), (86_400, "d"), (3600, "h"), (60, "min"), (1, "s")]


@register.simple_tag
@cache
def icon(name: str, css: str = "") -> SafeString:
    return format_html(
        '<svg class="icon {}" aria-hidden="true"><use href="{}vendor/octicons.svg#{}"/></svg>',
        css,
        settings.STATIC_URL,
        name,
    )


@register.filter
@cache
def glyph(tone: str) -> SafeString:
    return icon(LOOKS[tone][0], tone)


@register.filter
@cache
def badge(tone: str) -> SafeString:
    name, word = LOOKS[tone]
    return format_html('<span class="badge {}">{}{}</span>', tone, icon(name), word)


@register.filter
def duration(seconds: float) -> str:
    size, unit = next((step for step in _UNITS if seconds >= step[0]), _UNITS[-1])
    return f"{int(max(seconds, 0) // size)} {unit}"


@register.filter
def ago(moment: datetime | None, suffix: str = " ago") -> str:
    if not moment:
        return ""
    return format_html(
        '<time datetime="{}" data-suffix="{}">{}{}</time>',
        moment.isoformat(timespec="seconds"),
        suffix,
        duration((timezone.now() - moment).total_seconds()),
        suffix,
    )


@register.filter
def age(moment: datetime | None) -> str:
    return ago(moment, "")


@register.filter
def http_url(url: str | None) -> str:
    """The address if a link to it is safe, else nothing: GitHub's data can hold any scheme."""
    return url if url and url.lower().startswith(("https://", "http://")) else ""


@register.filter
def code_spans(text: object) -> SafeString:
    """Set the `commands` in a one-line message as code."""
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


@register.simple_tag
def command(text: str) -> SafeString:
    return format_html(
        '<div class="command"><code title="{0}">{0}</code>'
        '<button type="button" class="button quiet small" '
        'data-copy="{0}" aria-label="Copy {0}">{1}<span>Copy</span></button></div>',
        text,
        icon("copy"),
    )
