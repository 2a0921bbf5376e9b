"""Tags for the pages of stacks and PRs."""

import zlib
from functools import lru_cache
from urllib.parse import quote, urlencode

from django import template
from django.conf import settings
from django.utils.html import format_html_join
from django.utils.safestring import SafeString

from stackviz.rules import words
from stackviz.stacks import search
from stackviz.stacks.models import Repository
from stackviz.web import markdown as markdown_renderer
from stackviz.web.templatetags.ui import inline

register = template.Library()

_AVATAR_COLOURS = 6  # as in static/css/base.css


@register.simple_tag
def label_url(repository: Repository, label: str, state: str) -> str:
    """The stacks with a PR's label. If that PR is finished, so may its stack be."""
    text = search.qualifier("label", label) + ("" if state == "open" else " is:all")
    return f"{repository.get_absolute_url()}?{urlencode({'q': text}, safe=':')}"


@register.simple_tag(takes_context=True)
def pull_link(context: template.Context, numbers: int | list[int]) -> SafeString:
    """Links to PRs. Those of the open stack fill the pane; the others lead to their own."""
    opened = context["opened"]
    members = {member.number for member in context["answer"].pulls}

    def link(number: int) -> SafeString:
        stay = number in members
        url = opened.pull_url(number) if stay else context["repository"].url_for("pull", number)
        return inline("pull_link", number=number, url=url, stay=stay)

    listed = [numbers] if isinstance(numbers, int) else numbers
    return format_html_join(", ", "{}", ((link(number),) for number in listed))


@register.simple_tag(takes_context=True)
def avatar(context: template.Context, name: str) -> SafeString:
    """Only in a repository that is synced is a name known to be that person's on GitHub."""
    return _avatar(name, settings.AVATARS_URL if context["repository"].followed else "")


@lru_cache(maxsize=2048)
def _avatar(name: str, pictures: str) -> SafeString:
    is_team = "/" in name
    return inline(
        "avatar",
        name=name,
        initial=name.rpartition("/")[2][:1],
        colour=zlib.crc32(name.lower().encode()) % _AVATAR_COLOURS,
        is_team=is_team,
        picture=f"{pictures}/{quote(name)}?s=40" if pictures and not is_team else "",
    )


@register.filter
def markdown(text: str, length: int = 1500) -> SafeString:
    """At most `length` characters of it: the rest is a click away, on GitHub."""
    return markdown_renderer.render(text if len(text) <= length else f"{text[:length]}…")


@register.filter
def first_and_last(items: list[object]) -> list[object]:
    return items[:1] + items[1:][-1:]


@register.filter
def listing(names: list[str]) -> str:
    """The first two, or the first and how many more."""
    return words.listing(names, 2)


@register.filter
def count_of(number: int, noun: str) -> str:
    """`{{ 3|count_of:"job" }}` gives "3 jobs"."""
    return words.count(number, noun)
