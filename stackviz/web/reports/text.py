"""Wording shared by drawings, Markdown and the terminal."""

import re

from stackviz.rules.answers import Event

_NAMES_FOLLOW = re.compile(r",? (?:[Tt]he )?first few (?:of them )?are:")


def numbers(pulls: list[int]) -> str:
    return ", ".join(f"#{number}" for number in pulls)


def without_checks(event: Event) -> str | None:
    """An event's reason, for a place that lists its checks apart."""
    if event.kind != "merge_failed" or not event.checks or not event.reason:
        return event.reason
    return _NAMES_FOLLOW.split(event.reason, maxsplit=1)[0]


def describe(event: Event) -> str:
    """An event in one line: "Reverted by sam (nosignal): broke the build"."""
    words = "Relanded" if event.reland else event.kind.replace("_", " ").capitalize()
    if event.actor:
        words += f" {'for' if event.kind.endswith('_failed') else 'by'} {event.actor}"
    if notes := [*filter(None, [event.revert_class]), *event.flags, *["inferred"] * event.inferred]:
        words += f" ({', '.join(notes)})"
    return f"{words}: {event.reason}" if event.reason else words
