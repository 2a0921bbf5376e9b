"""Asking the same about many things at once, so that none of them can spoil the others."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from typing import TypeVar

from stackviz.sources.github import refusals
from stackviz.sources.github.answer import Json
from stackviz.sources.github.document import Document
from stackviz.sources.github.errors import Overloaded, Refused
from stackviz.sources.github.queries import REPOSITORY, aliased
from stackviz.sources.github.reads import Batch, Read
from stackviz.sources.github.remote import IDENTITY, TRIES, Remote
from stackviz.sources.github.results import Result

K = TypeVar("K", bound=Hashable)

_MOST_HOPELESS = 3


def each(remote: Remote, batch: Batch, fields: Mapping[K, str]) -> dict[K, Result]:
    """Ask for a field for each key. Every key gets a result, which says what it lacks."""
    results = _ask(remote, batch, fields)
    _note_parts(remote, batch, fields, results)
    # An error in a field that may not be null takes the whole item with it.
    lost = {key: found for key, found in results.items() if found.value is None and found.failed}
    culprits = {part for found in lost.values() for part in found.failed} - {batch.part}
    if culprits:
        for key, again in _ask(remote, batch, {key: fields[key] for key in lost}, culprits).items():
            again.damaged |= lost[key].damaged
            again.errors += lost[key].errors
            results[key] = again
    return results


def each_paged(
    remote: Remote,
    batch: Batch,
    keys: Iterable[K],
    field: Callable[[K, str | None], str],
    more: Callable[[K, list[Result]], str | None],
) -> dict[K, list[Result]]:
    """Like `each`, for as long as `more` gives a cursor after the pages so far."""
    pages: dict[K, list[Result]] = {key: [] for key in keys}
    cursors: Mapping[K, str | None] = dict.fromkeys(pages)
    while cursors:
        results = each(remote, batch, {key: field(key, after) for key, after in cursors.items()})
        for key, result in results.items():
            pages[key].append(result)
        cursors = {key: after for key in results if (after := more(key, pages[key]))}
    return pages


def text(batch: Batch, fields: list[str]) -> str:
    return aliased(fields) if batch.top_level else f"{REPOSITORY} {{ {aliased(fields)} }}"


def _ask(
    remote: Remote, batch: Batch, fields: Mapping[K, str], without: Collection[Read] = ()
) -> dict[K, Result]:
    waiting, results = list(fields), {}
    tries: Counter[K] = Counter()
    hopeless = 0  # items in a row that time out even alone

    def build(size: int) -> tuple[str, Json]:
        return text(batch, [fields[key] for key in waiting[:size]]), {}

    while waiting:
        try:
            reply = remote.ask_sized(batch, len(waiting), build, without)
        except Overloaded:
            remote.ask(IDENTITY)  # raises if the fault is GitHub's, not this batch's
            if remote.size(batch) == 1:
                key = waiting.pop(0)
                results[key] = _without_slow_parts(remote, batch, str(key), fields[key])
                hopeless += results[key].value is None
                if hopeless >= _MOST_HOPELESS:
                    return results | {key: Result(None, damaged=True) for key in waiting}
                waiting.reverse()  # so that the same few cannot always stand before the others
            continue
        except Refused:
            if not (batch.part and remote.has_dropped(batch)):
                raise
            return results | {key: Result(None, left_out={batch.part}) for key in waiting}
        asked, waiting, hopeless = waiting[: reply.size], waiting[reply.size :], 0
        for index, key in enumerate(asked):
            results[key] = Result.of(reply.answer, reply.document, *batch.root, f"a{index}")
            tries[key] += not reply.answer.too_big or reply.size == 1
            if results[key].damaged and tries[key] < TRIES:
                waiting.append(key)
    return results


def _without_slow_parts(remote: Remote, batch: Batch, subject: str, field: str) -> Result:
    """For an item that times out even when it is asked for alone."""
    fields = text(batch, [field])
    culprits = remote.failing_parts(batch, fields, {}, Overloaded)
    for part in culprits:
        remote.limits.failed(part, "timeout", [subject], costly=True)
        if remote.has_dropped(part):
            remote.limits.batch_sizes.pop(batch.name, None)
    if batch.part not in culprits:
        with suppress(Overloaded):
            reply = remote.send(batch, fields, {}, culprits)
            result = Result.of(reply.answer, reply.document, *batch.root, "a0")
            result.damaged |= bool(culprits)
            return result
    return Result(None, damaged=True, left_out=set(culprits))


def _note_parts(
    remote: Remote, batch: Batch, fields: Mapping[K, str], results: Mapping[K, Result]
) -> None:
    if not (remote.limits.refusals or any(result.failed for result in results.values())):
        return
    worked, failed = defaultdict(list), defaultdict(list)
    for key, result in results.items():
        for part in Document(batch, fields[key], remote.limits.dropped).parts:
            if part in result.failed:
                failed[part].append(key)
            elif part not in result.left_out and result.value is not None:
                worked[part].append(str(key))
    for part, subjects in worked.items():
        remote.limits.worked(part, subjects)
    for part, keys in failed.items():
        result = results[keys[0]]
        costly = part not in worked and (result.damaged or result.value is None)
        cause = refusals.cause_of(result.failed[part])
        remote.limits.failed(part, cause, list(map(str, keys)), costly=costly)
