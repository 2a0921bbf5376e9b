"""The words for events, which pages, drawings and the terminal share."""

from stackviz.formats.bots.failures import without_names
from stackviz.rules.answers import Event


def numbers(pulls: list[int]) -> str:
    return ", ".join(f"#{number}" for number in pulls)


def without_checks(event: Event) -> str | None:
    """An event's reason, for a place that lists its checks apart."""
    if event.kind != "merge_failed" or not event.checks or not event.reason:
        return event.reason
    return without_names(event.reason)


def describe(event: Event) -> str:
    """An event in one line: "Reverted by sam (nosignal): broke the build"."""
    words = "Relanded" if event.reland else event.kind.replace("_", " ").capitalize()
    if event.actor:
        words += f" {'for' if event.kind.endswith('_failed') else 'by'} {event.actor}"
    if notes := [*filter(None, [event.revert_class]), *event.flags, *["inferred"] * event.inferred]:
        words += f" ({', '.join(notes)})"
    return f"{words}: {event.reason}" if event.reason else words
