"""Ways to finish the last word in the filter bar."""

from collections.abc import Sequence
from typing import NamedTuple

from stackviz.stacks import search
from stackviz.stacks.models import Repository
from stackviz.stacks.terms import fold
from stackviz.web.board.scope import Scope

LIMIT = 12


class Suggestion(NamedTuple):
    word: str
    text: str  # the whole filter, once this is taken
    hint: str = ""


def suggestions(text: str, repositories: Sequence[Repository], scope: Scope) -> list[Suggestion]:
    if len(text) > search.MAX_LENGTH or not text.isprintable():
        return []
    tokens = search.tokens(text)
    last = tokens[-1] if tokens and tokens[-1].end() == len(text) else None
    before = text[: last.end("minus")] if last else text
    start = fold(last["value"]).strip('"') if last else ""
    if not last or not last["key"]:
        return [
            Suggestion(f"{key}:", f"{before}{key}:", hint)
            for key, hint in search.QUALIFIERS.items()
            if key.startswith(start)
        ]
    key = last["key"].lower()
    values = [each for each in _values(key, start, repositories, scope) if each.startswith(start)]
    written = (search.qualifier(key, each) for each in values)
    return [Suggestion(word, f"{before}{word} ") for word in written][:LIMIT]


def _values(
    key: str, start: str, repositories: Sequence[Repository], scope: Scope
) -> Sequence[str]:
    if key in search.CHOICES:
        return search.CHOICES[key]
    if key == "team":
        return [team.slug for team in scope.teams]
    if key == "repo":
        return [repository.key for repository in repositories]
    if key not in search.QUALIFIERS:
        return []
    me = ["@me"] if scope.me and key in search.LOGIN_KEYS else []
    return me + search.values_in_use(repositories, key, start, LIMIT)
