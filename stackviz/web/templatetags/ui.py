"""Icons, times and safe links, for every page."""

import re
from datetime import datetime
from functools import cache

from django import template
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from stackviz.rules.words import duration
from stackviz.stacks.models import Repository

register = template.Library()
register.filter(duration)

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


def inline(stem: str, **values: object) -> SafeString:
    """A template that goes inside a line of text, so without its final line break."""
    return mark_safe(render_to_string(f"ui/{stem}.html", values).strip())


@register.simple_tag
@cache
def icon(name: str, css: str = "") -> SafeString:
    return inline("icon", name=name, css=css, sprite=static("vendor/octicons.svg"))


@register.filter
@cache
def glyph(tone: str) -> SafeString:
    return icon(LOOKS[tone][0], tone)


@register.filter
@cache
def badge(tone: str) -> SafeString:
    name, word = LOOKS[tone]
    return inline("badge", tone=tone, name=name, word=word)


@register.filter
def ago(moment: datetime | None, suffix: str = " ago") -> str:
    if not moment:
        return ""
    age = duration((timezone.now() - moment).total_seconds())
    return inline("time", moment=moment.isoformat(timespec="seconds"), age=age, suffix=suffix)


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
def url_in(repository: Repository, route: str, *args: int | str) -> str:
    """`{% url %}` for a repository's pages: `{% url_in repository "pull" 102 %}`."""
    return repository.url_for(route, *args)
