"""Why a CI job failed, from its log. docs/logs.md describes how a log is read."""

from stackviz.formats.logs.boilerplate import is_boilerplate
from stackviz.formats.logs.explaining import explain, read_headline
from stackviz.formats.logs.results import Explanation, Failure, Kind

__all__ = ["Explanation", "Failure", "Kind", "explain", "is_boilerplate", "read_headline"]
