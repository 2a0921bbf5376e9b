"""What all notices share."""

from collections.abc import Iterable
from typing import Any

from stackviz.formats.text import one_line, printable
from stackviz.notify.notice import Notice
from stackviz.rules.answers import Action

MAX_LINES = 8
_MAX_STEPS = 3


def clean(text: str, limit: int = 300) -> str:
    return one_line(printable(text), limit)


def sentence(text: str) -> str:
    return text if text.endswith((".", "!", "?", "…")) else f"{text}."


def steps(actions: list[Action]) -> str | None:
    texts = [
        clean(
            f"{action.text.rstrip('.')} ({action.actor})."
            if action.actor
            else sentence(action.text)
        )
        for action in actions[:_MAX_STEPS]
    ]
    more = len(actions) - _MAX_STEPS
    return " ".join([*texts, *([f"And {more} more."] if more > 0 else [])]) or None


def make_notice(
    title: str,
    lines: list[str],
    actions: Iterable[Action] = (),
    incident: str | None = None,
    **fields: Any,
) -> Notice:
    """The first line is the headline. All text from GitHub is made short and printable here."""
    distinct = list({(a.kind, a.pull, a.actor): a for a in actions}.values())
    return Notice(
        title=clean(title, 150),
        headline=clean(lines[0], 400),
        details=[clean(line) for line in lines[1:MAX_LINES]],
        actions=distinct,
        next_step=steps(distinct),
        command=distinct[0].command if distinct else None,
        incident=incident and clean(incident, 150),
        **fields,
    )
