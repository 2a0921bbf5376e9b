"""The terms by which a stack is found. All are lower case.

author:LOGIN    wrote a member            reviewer:LOGIN  was asked, or has approved
needs:LOGIN     must act on a blocker     asked:LOGIN     still owes a review
turn:LOGIN      has a step to take. Like `asked`, it names teams and their members too
label:NAME      blocker:KIND              diff:d123       is:stacked, is:landable, is:reverted
word:WORDS      a PR's number, its title or a blocking cause, from one of its words on

A text has a term for each word that it holds, so any phrase in it is the start of some term.
"Fix test_sort" gives "word:fix test _sort ", "word:test _sort " and "word:sort ".
"""

import re
from collections.abc import Iterable, Iterator

from stackviz.rules.answers import PullAnswer, StackAnswer
from stackviz.stacks.turns import unblocked_by_person

TERM_LENGTH = 120
_WORD = re.compile(r"(?:(?<=[^\W_])_)?[^\W_]+")
_CAUSE_LENGTH = 300


def fold(text: str) -> str:
    """The spelling in which terms and filters are compared."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else " " for char in text)
    return text.casefold()


def words(text: str) -> list[str]:
    """The parts of a name are words too, and keep the underscore that joins them."""
    return _WORD.findall(fold(text))


def word_term(phrase: str) -> str:
    return f"word:{phrase.removeprefix('_')}"


def _text_terms(text: str) -> Iterator[str]:
    found = words(text)
    return (word_term(" ".join(found[start:]) + " ") for start in range(len(found)))


def terms_of(stack: StackAnswer, pulls: Iterable[PullAnswer]) -> dict[str, int]:
    """Each with its `StackTerm.unblocks`."""
    terms = {term for pull in pulls for term in _pull_terms(pull)}
    terms.update(f"asked:{login}" for member in stack.pulls for login in member.asked)
    terms.update(_text_terms(stack.title))
    for blocker in stack.blockers:
        terms.add(f"blocker:{blocker.kind}")
        if blocker.actor and blocker.needs_action and stack.verdict == "blocked":
            terms.add(f"needs:{blocker.actor}")
    if len(stack.pulls) > 1:
        terms.add("is:stacked")
    if stack.landable:
        terms.add("is:landable")
    counts = dict.fromkeys(terms, 0)
    counts |= {f"turn:{name}": count for name, count in unblocked_by_person(stack).items()}
    return {fold(term)[:TERM_LENGTH]: count for term, count in counts.items()}


def _pull_terms(pull: PullAnswer) -> Iterator[str]:
    yield from _text_terms(str(pull.number))
    if pull.author:
        yield f"author:{pull.author}"
    if pull.differential_revision:
        yield f"diff:{pull.differential_revision}"
    if any(event.kind == "reverted" for event in pull.events):
        yield "is:reverted"
    yield from (f"label:{label}" for label in pull.labels)
    yield from (f"reviewer:{login}" for login in pull.review_requests)
    yield from (f"reviewer:{reviewer.name}" for reviewer in pull.reviewers)
    yield from _text_terms(pull.title or "")
    if pull.state != "open":
        return
    for cause in pull.ci.causes:
        if cause.blocking:
            yield from _text_terms(cause.text[:_CAUSE_LENGTH])
            yield from _text_terms((cause.test or "")[:_CAUSE_LENGTH])
