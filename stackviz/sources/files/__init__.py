"""Snapshots from saved files: `gh`'s JSON, and PR pages saved as text."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from stackviz.errors import UserError
from stackviz.formats.stack_list import MAX_STACK, StackTooDeep, parse_stack_lists
from stackviz.snapshot import PullSnapshot
from stackviz.sources.files import gh_json, threads

MAX_FILE_BYTES = 100 * 1024 * 1024

_JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
_JSON_START = re.compile(r'[\s\[]*+\{\s*+["}]|\s*+\[\s*+\]')  # a title can begin "[wip]"
_TOO_LARGE = f"It is larger than {MAX_FILE_BYTES >> 20} MB. Split it into smaller files."


class SavedPull(NamedTuple):
    path: Path
    repository: str
    snapshot: PullSnapshot


class Problem(NamedTuple):
    path: Path
    text: str  # the cause, then the cure


def read_paths(paths: Iterable[Path], repository: str | None) -> Iterator[SavedPull | Problem]:
    """Read files and folders. `repository` is for PRs that do not name their own."""
    for path in paths:
        try:
            files = _files_in(path) if path.is_dir() else [path]
        except OSError as error:
            yield Problem(Path(error.filename), _unreadable(error))
            continue
        if not files:
            yield Problem(path, "The folder has no files. Check the path.")
        for file in files:
            yield from _read_file(file, repository)


def _files_in(folder: Path) -> list[Path]:
    """Regular files at any depth, but for hidden ones such as `.git` and `.DS_Store`."""
    files = []
    for parent, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    return sorted(file for file in files if file.is_file())


def _raise(error: OSError) -> None:
    raise error


def _read_file(path: Path, fallback: str | None) -> Iterator[SavedPull | Problem]:
    """A file with broken syntax gives nothing. One bad PR in it does not hold up the others."""
    first_refusal, refused = "", 0
    for item in _read_entries(path, fallback):
        if isinstance(item, UserError):
            refusal: str | None = str(item)
        elif not (repository := item[0] or fallback):
            refusal = f"#{item[1].number} does not name its repository. Add --repo OWNER/NAME."
        elif not (refusal := _too_deep(item[1])):
            yield SavedPull(path, repository, item[1])
        if refusal:
            first_refusal, refused = first_refusal or refusal, refused + 1
    if refused:
        more = f" ({refused - 1:,} more in this file were skipped.)" if refused > 1 else ""
        yield Problem(path, first_refusal + more)


def _read_entries(
    path: Path, fallback: str | None
) -> Iterator[tuple[str | None, PullSnapshot] | UserError]:
    try:
        text = _read_text(path)
        if path.suffix.lower() in _JSON_SUFFIXES or _JSON_START.match(text):
            yield from gh_json.read_pulls(text)
        else:
            yield threads.read_thread(text, path.stem, fallback)
    except UserError as error:
        yield error


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(_TOO_LARGE)
        size = path.stat().st_size if path.is_file() else MAX_FILE_BYTES  # a pipe has none
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(size + 1)
    except OSError as error:
        raise UserError(_unreadable(error)) from error
    except UnicodeDecodeError as error:
        raise UserError("It is not UTF-8 text. Save it as UTF-8.") from error
    if len(text) > MAX_FILE_BYTES:
        raise UserError(_TOO_LARGE)
    if not text or text.isspace():
        raise UserError("It is empty. Save it again.")
    return text


def _unreadable(error: OSError) -> str:
    return f"{error.strerror}. Check the path and its permissions."


def _too_deep(pull: PullSnapshot) -> str | None:
    own_comments = [c.body for c in pull.comments or [] if c.author and c.author == pull.author]
    try:
        for text in (pull.body or "", *own_comments):
            if text.count("\n") > MAX_STACK:
                parse_stack_lists(text)
    except StackTooDeep as error:
        return f"#{pull.number}: {error}"
    return None
