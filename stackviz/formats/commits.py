"""Commit messages: the PR that a commit belongs to, and what it reverts."""

import re

from stackviz.formats.text import NUMBER, PULL_URL

_TRAILER = re.compile(
    rf"^(?:Pull[ -]Request(?:[ -]resolved)?:\s++{PULL_URL}"
    rf"|gh-metadata: (?P<owner>[\w.-]++) (?P<name>[\w.-]++) (?P<early_number>{NUMBER}) gh/)",
    re.MULTILINE | re.IGNORECASE,
)


def pull_of_orig(message: str, names: set[str]) -> int | None:
    """The PR that a commit on a `gh/*/orig` branch was submitted as.

    Such a branch is in this repository, so a lone trailer counts under any name: a former one.
    """
    trailers = [_target(trailer) for trailer in _TRAILER.finditer(message)]
    own = [number for name, number in trailers if name in names or len(trailers) == 1]
    return own[-1] if own else None


def _target(trailer: re.Match[str]) -> tuple[str, int]:
    name = trailer["repository"] or f"{trailer['owner']}/{trailer['name']}"
    return name.lower(), int(trailer["number"] or trailer["early_number"])
