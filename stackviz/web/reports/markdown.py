"""Status to paste into a stand-up note, a chat or an issue."""

import re
from collections import defaultdict
from collections.abc import Iterable

from django.utils import timezone

from stackviz.formats.text import printable
from stackviz.rules.answers import StackAnswer
from stackviz.rules.words import duration
from stackviz.stacks.models import Stack
from stackviz.web.board.listing import LABELS
from stackviz.web.templatetags.ui import LOOKS

# Square brackets are common in titles, and harmless unless a link's target follows them.
_MARKUP = re.compile(r"[\\`*<~$]|(?<![^\W_])_|_(?![^\W_])|&(?=[\w#]+;)|(?<=\])[(\[]")
_MENTION = re.compile(r"(?<!\w)@(?=\w)")


def escape(text: str) -> str:
    """Text that renders as itself, and pings nobody."""
    return _MENTION.sub("@\u200b", _MARKUP.sub(r"\\\g<0>", printable(text).strip()))


def stack_status(stack: Stack, pull_url: str) -> str:
    """`pull_url` is the address of a PR without its number."""
    answer = stack.answer
    verdict = LOOKS[answer.verdict][1]
    lines = [f"**{verdict}:** {escape(answer.title)}{_details(stack)}", "", _summary(answer), ""]
    for member in reversed(answer.pulls):
        words = filter(None, [escape(member.title or ""), escape(member.note)])
        box = "x" if member.state == "landed" else " "
        lines.append(f"- [{box}] {_link(member.number, pull_url)} {' — '.join(words)}")
    return "\n".join([*lines, ""])


def team_status(heading: str, stacks: Iterable[Stack], pull_url: str) -> str:
    groups: dict[str, list[str]] = defaultdict(list)
    for stack in stacks:
        answer = stack.answer
        first = next((each for each in answer.pulls if each.state == "open"), answer.pulls[0])
        number = answer.blockers[0].pull if answer.verdict == "blocked" else first.number
        name = f"{_link(number, pull_url)} {escape(answer.title)}{_details(stack)}"
        groups[answer.verdict].append(f"- {name}: {_summary(answer)}")
    lines = [f"## {escape(heading)}, {timezone.now():%Y-%m-%d}"]
    for verdict, label in LABELS.items():
        if verdict in groups:
            lines += ["", f"### {label} ({len(groups[verdict])})", "", *groups[verdict]]
    return "\n".join([*lines, ""] if groups else [*lines, "", "No stacks.", ""])


def _link(number: int, pull_url: str) -> str:
    return f"[#{number}]({pull_url}{number})"


def _details(stack: Stack) -> str:
    details = [escape(stack.answer.author or "")]
    if stack.size > 1:
        details.append(f"{stack.size} open PRs")
    if stack.open and stack.answer.since:
        details.append(f"for {duration((timezone.now() - stack.answer.since).total_seconds())}")
    return f" ({', '.join(filter(None, details))})" if any(details) else ""


def _summary(answer: StackAnswer) -> str:
    if not answer.next_step:
        return escape(answer.summary)
    who = f" ({answer.turn})" if answer.turn else ""
    return escape(f"{answer.summary} Next{who}: {answer.next_step.removesuffix('.')}.")
