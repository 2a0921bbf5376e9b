"""The words for causes and their blame."""

from stackviz.rules.answers import Cause

_BLAMES = {
    "this_pr": "caused by this PR",
    "trunk": "broken on the trunk",
    "flaky": "flaky",
    "infrastructure": "infrastructure",
    "unknown": "cause not known",
}


def blame_words(cause: Cause) -> str:
    return f"caused by #{cause.origin}" if cause.blame == "lower_pr" else _BLAMES[cause.blame]
