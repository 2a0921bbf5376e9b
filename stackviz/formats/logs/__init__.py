"""Why a CI job failed, from its log. docs/logs.md describes how a log is read."""

from stackviz.formats.logs.boilerplate import is_boilerplate
from stackviz.formats.logs.explaining import explain, read_headline
from stackviz.formats.logs.results import Explanation, Failure, Kind

__all__ = ["Explanation", "Failure", "Kind", "explain", "is_boilerplate", "read_headline"]

is_generic = is_boilerplate


def excerpt_from_log(text: str) -> str | None:
    """The first failed test's name, or else the most telling line."""
    return next((each.test or each.headline for each in explain(text).failures), None)


def excerpt_from_annotations(messages: list[str]) -> str | None:
    """The same from a check run's failure annotations, unless all are boilerplate."""
    failures = explain("", annotations=messages).failures
    return next((f.test or f.headline for f in failures if not is_boilerplate(f.headline)), None)
