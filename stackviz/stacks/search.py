"""Finding stacks by a filter in GitHub's syntax: `author:@me -is:draft label:"ci: sev" conv`."""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_
from typing import get_args

from django.db.models import Q, QuerySet

from stackviz.errors import UserError
from stackviz.rules.answers import BlockerKind, Verdict
from stackviz.stacks import upgrading
from stackviz.stacks.models import Repository, Stack, StackTerm
from stackviz.stacks.terms import TERM_LENGTH, fold, word_term, words

MAX_LENGTH = 300

QUALIFIERS = {
    "author": "wrote a PR of the stack",
    "team": "someone in the team wrote a PR",
    "reviewer": "was asked to review, or did",
    "needs": "must act on a blocker",
    "asked": "still owes a review",
    "turn": "has a step to take",
    "label": "is on a PR of the stack",
    "is": "blocked, ready, stacked, landed…",
    "blocker": "the kind of thing in the way",
    "repo": "owner/name",
    "sort": "updated, oldest, waiting, size",
}
SORTS = {
    "updated": ("-activity_at", "id"),
    "oldest": ("activity_at", "id"),
    "waiting": ("since", "id"),
    "size": ("-size", "-activity_at", "id"),
}
LOGIN_KEYS = {"author", "reviewer", "needs", "asked", "turn"}
VERDICTS = get_args(Verdict)
CHOICES = {
    "is": (*VERDICTS, "stacked", "landable", "reverted", "open", "all"),
    "blocker": get_args(BlockerKind),
    "sort": tuple(SORTS),
}

_GITHUB_SPELLINGS = {
    "review-requested": "asked",
    "reviewed-by": "reviewer",
    "state": "is",
    "is:merged": "landed",
    "is:pr": "",
    "sort:updated-desc": "updated",
    "sort:updated-asc": "oldest",
}
_FINISHED = {"landed", "closed"}
_QUOTED = r'"((?:\\["\\]|[^"])*)"?'
_TOKEN = re.compile(rf'(?P<minus>-?)(?:(?P<key>[A-Za-z-]+):)?(?P<value>(?:{_QUOTED}|[^\s"])*)')
_VALUE = re.compile(rf'{_QUOTED}|([^,"]+)')
_ESCAPE = re.compile(r'\\(["\\])')
_PHRASE_LENGTH = TERM_LENGTH - len("word: _")

TeamLogins = Callable[[str], Iterable[str] | None]


@dataclass(frozen=True)
class Clause:
    """Holds when any of its values does. The values of a text clause are words in a row.

    A text clause's key says how its last word ends: a `prefix` may go on, a `phrase` is whole, and
    a `name` is not followed by more parts either.
    """

    key: str
    values: tuple[str, ...]
    negated: bool = False


@dataclass(frozen=True)
class Query:
    clauses: tuple[Clause, ...] = ()
    sort: str = "updated"
    finished: bool = False  # landed and closed stacks are searched too

    @property
    def verdicts(self) -> list[str]:
        allowed = [verdict for verdict in VERDICTS if self.finished or verdict not in _FINISHED]
        for clause in self.clauses:
            if clause.key == "verdict":
                allowed = [each for each in allowed if (each in clause.values) != clause.negated]
        return allowed

    @property
    def names_people(self) -> bool:
        return any(
            clause.key in (*LOGIN_KEYS, "team") and not clause.negated for clause in self.clauses
        )

    def narrowed(self, key: str, values: Iterable[str]) -> "Query":
        return Query((*self.clauses, Clause(key, tuple(values))), self.sort, self.finished)


def tokens(text: str) -> list[re.Match[str]]:
    return [match for match in _TOKEN.finditer(text) if match[0]]


def qualifier(key: str, value: str) -> str:
    """The filter for exactly this value, whatever characters it holds."""
    if re.fullmatch(r'[^\s,"]+', fold(value)):
        return f"{key}:{value}"
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'{key}:"{escaped}"'


def parse(text: str, *, me: str = "", team_logins: TeamLogins = lambda name: None) -> Query:
    """Read a filter. `me` stands for `@me`; `team_logins` gives None for an unknown team."""
    if len(text) > MAX_LENGTH:
        raise UserError(f"The filter is over {MAX_LENGTH} characters long. Shorten it.")
    clauses: list[Clause] = []
    alternatives: dict[str, tuple[str, ...]] = {}
    sort, finished = "updated", False
    for clause in _clauses(text, me, team_logins):
        if clause.key == "sort":
            sort = clause.values[-1]
            continue
        if clause.key == "is":
            values = set(clause.values)
            finished |= "open" in values if clause.negated else bool(values & {*_FINISHED, "all"})
            if values.issubset(VERDICTS):
                clause = Clause("verdict", clause.values, clause.negated)
            elif "all" in values and not clause.negated:
                continue
        # Nobody who repeats one of these means "both at once".
        if clause.key in ("author", "team", "repo", "verdict") and not clause.negated:
            alternatives[clause.key] = alternatives.get(clause.key, ()) + clause.values
        else:
            clauses.append(clause)
    clauses += [Clause(key, values) for key, values in alternatives.items()]
    return Query(tuple(dict.fromkeys(clauses)), sort, finished)


def _clauses(text: str, me: str, team_logins: TeamLogins) -> Iterator[Clause]:
    for token in tokens(fold(text)):
        key, negated = _GITHUB_SPELLINGS.get(token["key"], token["key"]), bool(token["minus"])
        if key not in QUALIFIERS:
            # Symbols alone are no word of any stack, but a lone "-" or quote is only half typed.
            if found := words(token[0]) or list(filter(None, [token[0].strip('-"')])):
                yield Clause(_text_key(found, quoted='"' in token[0]), tuple(found), negated)
            continue
        written = (
            bare or _ESCAPE.sub(r"\1", text) for text, bare in _VALUE.findall(token["value"])
        )
        values = [_checked(key, value, me) for value in written if value]
        if key == "team" and values:
            logins = [login for name in values for login in _members(name, team_logins)]
            yield Clause(key, tuple(logins), negated)
        elif any(values):
            yield Clause(key, tuple(filter(None, values)), negated)


def _text_key(found: list[str], *, quoted: bool) -> str:
    if found[-1].startswith("_"):
        # Unquoted, test_sort finds test_sort_cuda_float32 too, but never test_sorted.
        return "name" if quoted else "phrase"
    return "phrase" if quoted or found[-1].isdecimal() else "prefix"


def _checked(key: str, value: str, me: str) -> str:
    value = _GITHUB_SPELLINGS.get(f"{key}:{value}", value)
    if key in CHOICES and value and value not in CHOICES[key]:
        raise UserError(f"There is no {key}:{value}. Use one of {', '.join(CHOICES[key])}.")
    if key not in LOGIN_KEYS:
        return value
    if value == "@me" and not me:
        raise UserError("Your GitHub login is not known, so @me has no meaning. Write the login.")
    return me.lower() if value == "@me" else value.removeprefix("@")


def _members(name: str, team_logins: TeamLogins) -> list[str]:
    logins = team_logins(name)
    if logins is None:
        raise UserError(f"There is no team called {name!r}. The board's tabs name them.")
    return [login.lower() for login in logins]


def stacks(repositories: Sequence[Repository], query: Query) -> QuerySet[Stack]:
    """The matching stacks, in the query's order."""
    if query.finished:
        upgrading.finish(repositories)
    found = Stack.objects.filter(repository__in=[each.pk for each in repositories])
    terms = _terms(repositories, finished=query.finished)
    for clause in query.clauses:
        if clause.key != "verdict":
            condition = _condition(clause, terms, repositories)
            found = found.filter(~condition if clause.negated else condition)
    verdicts = set(query.verdicts)
    if verdicts == set(VERDICTS) - _FINISHED:
        found = found.filter(open__in=[True])  # one range of an index, already in order
    elif verdicts != set(VERDICTS):
        found = found.filter(verdict__in=query.verdicts)
    else:
        found = found.exclude(verdict="")  # the rules crashed on it
    return found.order_by(*SORTS[query.sort])


def _terms(repositories: Sequence[Repository], *, finished: bool) -> QuerySet[StackTerm]:
    # `open` is always named, and as a list, so that the index reaches the term.
    return StackTerm.objects.filter(
        repository__in=[each.pk for each in repositories],
        open__in=[True, False] if finished else [True],
    )


def _condition(clause: Clause, terms: QuerySet[StackTerm], repositories: Sequence[Repository]) -> Q:
    def has(condition: Q) -> Q:
        return Q(id__in=terms.filter(condition).values("stack"))

    key, values = "author" if clause.key == "team" else clause.key, clause.values
    if key == "repo":
        return Q(repository__in=[each.pk for each in repositories if each.key in values])
    if key in ("prefix", "phrase", "name"):
        return reduce(and_, map(has, _text_conditions(clause)))
    condition = has(Q(term__in=[f"{key}:{value}"[:TERM_LENGTH] for value in values]))
    if key != "is":
        return condition
    if "all" in values:
        return Q(verdict__in=VERDICTS)
    verdicts = {*values, *(set(VERDICTS) - _FINISHED if "open" in values else ())}
    if verdicts := verdicts.intersection(VERDICTS):
        return condition | Q(verdict__in=sorted(verdicts))
    return condition


def _text_conditions(clause: Clause) -> Iterator[Q]:
    """One for each piece of the phrase that a term can hold, which is nearly always all of it."""
    *pieces, last = textwrap.wrap(" ".join(clause.values), _PHRASE_LENGTH, break_long_words=False)
    yield from (_starts_with(word_term(f"{piece} ")) for piece in pieces)
    start = word_term(last if clause.key == "prefix" else f"{last} ")
    if clause.key == "name" and len(start) < TERM_LENGTH:
        yield _starts_with(start) & ~_starts_with(f"{start}_")
    else:
        yield _starts_with(start)


def _starts_with(prefix: str) -> Q:
    # A range uses the index; LIKE would not.
    prefix = prefix[:TERM_LENGTH]
    return Q(term__gte=prefix, term__lt=prefix + "\U0010ffff")


def values_in_use(
    repositories: Sequence[Repository], key: str, start: str, limit: int
) -> list[str]:
    """What can follow `key:` on an open stack, beginning with `start`."""
    terms = _terms(repositories, finished=False).filter(_starts_with(f"{key}:{start}"))
    found = terms.order_by("term").values_list("term", flat=True).distinct()[:limit]
    return [term.removeprefix(f"{key}:") for term in found]


def with_revision(repositories: Sequence[Repository], revision: str) -> QuerySet[Stack]:
    """The stacks that hold a Differential Revision."""
    upgrading.finish(repositories)
    terms = _terms(repositories, finished=True).filter(term=f"diff:{revision.lower()}")
    return Stack.objects.filter(id__in=terms.values("stack"))
