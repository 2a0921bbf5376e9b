"""What one head commit changes against its base, reduced to what a rebase leaves alone."""

import hashlib
from urllib.parse import quote

import msgspec

from stackviz.snapshot import FilePatch, Patch
from stackviz.sources.github.errors import Forbidden, Unreadable
from stackviz.sources.github.reads import Endpoint
from stackviz.sources.github.remote import Remote

_MOST_FILES = 300  # GitHub cuts the list here, and does not say so
_HASH_LENGTH = 12

COMPARE = Endpoint(
    name="Compare",
    gives="what changed since a review",
    needs="Contents",
    example=lambda example: _path(example.trunk, example.head_sha),
)


class _File(msgspec.Struct):
    filename: str
    status: str = ""
    sha: str | None = None
    previous_filename: str = ""
    patch: str | None = None  # none for a binary file, or a very long change


class _Commit(msgspec.Struct):
    sha: str


class _Comparison(msgspec.Struct):
    files: list[_File]
    merge_base_commit: _Commit | None = None


def _path(base_ref: str, head_sha: str) -> str:
    return f"/compare/{quote(base_ref)}...{quote(head_sha, safe='')}"


def fetch_patch(remote: Remote, base_ref: str, head_sha: str) -> Patch:
    """GitHub compares from the merge base, which for an old head is the base that it had."""
    try:
        answer = remote.rest(COMPARE, _path(base_ref, head_sha), per_page=1)
        comparison = msgspec.convert(answer, _Comparison)
    except Forbidden:
        raise
    except (Unreadable, msgspec.ValidationError):  # the branch or the commit is gone
        return Patch(head_sha=head_sha)
    base_sha = comparison.merge_base_commit.sha if comparison.merge_base_commit else None
    if base_sha == head_sha or len(comparison.files) >= _MOST_FILES:
        return Patch(head_sha=head_sha)
    files = {file.filename: _reduce(file) for file in comparison.files}
    return Patch(head_sha=head_sha, base_sha=base_sha, files=files)


def _reduce(file: _File) -> FilePatch:
    """Like `git patch-id`, it leaves out the line numbers. It leaves out the context too."""
    blob = file.sha and file.sha[:_HASH_LENGTH]
    if not file.patch:
        return FilePatch(blob=blob)
    lines = [line for line in file.patch.split("\n") if line.startswith(("+", "-"))]
    text = "\n".join([file.status, file.previous_filename, *lines])
    return FilePatch(lines=hashlib.sha256(text.encode()).hexdigest()[:_HASH_LENGTH], blob=blob)
