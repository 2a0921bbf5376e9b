"""Whether a PR conflicts with its base."""

from stackviz.sources.github.parts import PullPart

# GitHub says UNKNOWN whenever the base moves, and then works it out again.
_CONFLICTING = {"CONFLICTING": True, "MERGEABLE": False}

CONFLICTS = PullPart(
    name="Conflicts",
    gives="merge conflicts",
    needs="Contents",
    fields="mergeable",
    read=lambda pull: {"mergeable": pull["mergeable"]} if pull["mergeable"] in _CONFLICTING else {},
    decides_landing=True,
    watch=lambda pull: _CONFLICTING.get(pull["mergeable"]),
)
