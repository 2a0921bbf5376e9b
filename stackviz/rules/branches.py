"""What branch names and commit ids say."""

import re

_GHSTACK = re.compile(r"gh/[^/]+/\d+/(head|base|orig|next)")
_TRUNK = re.compile(r"main|master|trunk|develop|dev|nightly|viable/strict")
_VERSION = r"v?\d+(?:\.(?:\d+|x))"
_RELEASE = re.compile(
    r"(?:releases?|lts|stable)(?:/.+|[-_]v?\d.*)?"
    rf"|(?:(?:rel|branch|maint|maintenance|support)[/-])?{_VERSION}{{1,2}}"
    r"(?:-(?:release|stable|lts|branch|maintenance))?"
)


def ghstack_role(ref: str | None) -> str | None:
    """For `gh/USER/N/head` give "head", and likewise for ghstack's other branches."""
    match = _GHSTACK.fullmatch(ref or "")
    return match[1] if match else None


def as_head(base_ref: str) -> str:
    """The head branch of the PR that this base stands for: direct mode stages on `/next`."""
    if ghstack_role(base_ref) == "next":
        return base_ref.removesuffix("next") + "head"
    return base_ref


def is_trunk(ref: str, default_branch: str) -> bool:
    return ref == default_branch or bool(_TRUNK.fullmatch(ref)) or is_release(ref)


def is_release(ref: str) -> bool:
    return bool(_RELEASE.fullmatch(ref))


def same_commit(one: str | None, other: str | None) -> bool:
    """Rendered pages shorten commit ids."""
    return bool(one and other and (one.startswith(other) or other.startswith(one)))
