"""People's Markdown as HTML that runs nothing, loads nothing, and links only to other sites."""

from collections.abc import Sequence
from typing import Any

import nh3
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

_TAGS = """
a b blockquote br code del details em h1 h2 h3 h4 h5 h6 hr i kbd li ol p pre s strong sub summary
sup table tbody td th thead tr ul
"""
_cleaner = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={"a": {"href"}, "ol": {"start"}, "*": set()},
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel="nofollow noopener noreferrer",
)


def _image_as_link(renderer: Any, tokens: Sequence[Token], index: int, *_: Any) -> str:
    image = tokens[index]
    return format_html('<a href="{}">{}</a>', image.attrGet("src"), image.content or "image")


_parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
_parser.add_render_rule("image", _image_as_link)


def render(text: str) -> SafeString:
    return mark_safe(_cleaner.clean(_parser.render(text)))
