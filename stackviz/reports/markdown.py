"""Markdown to paste into a stand-up note, a chat or an issue.

`pull_url` is the URL of a PR without its number.
"""

import re

from django.utils import timezone

from stackviz.formats.text import printable
from stackviz.reports.standup import Standup, next_step
from stackviz.rules.words import duration
from stackviz.stacks.models import Stack

# Square brackets are common in titles, and harmless unless a link's target follows them.
_MARKUP = re.compile(r"[\\`*<~$]|(?<![^\W_])_|_(?![^\W_])|&(?=[\w#]+;)|(?<=\])[(\[]")
_MENTION = re.compile(r"(?<!\w)@(?=\w)")


def escape(text: str) -> str:
    """Text that renders as itself, and pings nobody."""
    return _MENTION.sub("@\u200b", _MARKUP.sub(r"\\\g<0>", printable(text).strip()))


def standup_markdown(report: Standup, heading: str, pull_url: str) -> str:
    lines = [f"## {escape(heading)}, {timezone.now():%Y-%m-%d}", "", report.headline]
    for person in report.people:
        lines += ["", f"### {escape(person.login) or 'Author not known'}", ""]
        for item in person.items:
            words = " — ".join(filter(None, [escape(item.title), escape(item.detail)]))
            lines.append(f"- **{item.label}:** {_link(item.pull, pull_url)} {words}".rstrip())
    if not report.people:
        lines += ["", "No stacks."]
    return "\n".join([*lines, "", f"_{report.data_note}_", ""])


def stack_markdown(stack: Stack, pull_url: str) -> str:
    answer = stack.answer
    heading = f"**{answer.verdict.capitalize()}:** {escape(answer.title)}{_details(stack)}"
    lines = [heading, "", escape(next_step(answer)), ""]
    for member in reversed(answer.pulls):
        words = filter(None, [escape(member.title or ""), escape(member.note)])
        box = "x" if member.state == "landed" else " "
        lines.append(f"- [{box}] {_link(member.number, pull_url)} {' — '.join(words)}")
    return "\n".join([*lines, ""])


def _link(number: int, pull_url: str) -> str:
    return f"[#{number}]({pull_url}{number})"


def _details(stack: Stack) -> str:
    details = [escape(stack.answer.author or "")]
    if stack.size > 1:
        details.append(f"{stack.size} open PRs")
    if stack.open and stack.answer.since:
        details.append(f"for {duration((timezone.now() - stack.answer.since).total_seconds())}")
    return f" ({', '.join(filter(None, details))})" if any(details) else ""
