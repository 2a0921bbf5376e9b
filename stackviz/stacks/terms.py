"""The terms by which a stack is found. All are lower case.

author:LOGIN    wrote a member            reviewer:LOGIN  was asked, or has approved
needs:LOGIN     must act on a blocker     asked:LOGIN     still owes a review
turn:LOGIN      has a step to take. Like `asked`, it names teams and their members too
label:NAME      blocker:KIND              diff:d123       is:stacked, is:landable, is:reverted
word:WORD       a PR's number, a word of its title, or of a blocking cause
"""

import re
from collections.abc import Iterable, Iterator

from stackviz.rules.answers import PullAnswer, StackAnswer
from stackviz.stacks.turns import unblocked_by_person

TERM_LENGTH = 120
_WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def terms_of(stack: StackAnswer, pulls: Iterable[PullAnswer]) -> dict[str, int]:
    """Each with its `StackTerm.unblocks`."""
    terms = {term for pull in pulls for term in _pull_terms(pull)}
    terms.update(f"asked:{login}" for member in stack.pulls for login in member.asked)
    terms.update(f"word:{word}" for word in words(stack.title))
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
    return {term.lower()[:TERM_LENGTH]: count for term, count in counts.items()}


def _pull_terms(pull: PullAnswer) -> Iterator[str]:
    yield f"word:{pull.number}"
    if pull.author:
        yield f"author:{pull.author}"
    if pull.differential_revision:
        yield f"diff:{pull.differential_revision}"
    if any(event.kind == "reverted" for event in pull.events):
        yield "is:reverted"
    yield from (f"label:{label}" for label in pull.labels)
    yield from (f"reviewer:{login}" for login in pull.review_requests)
    yield from (f"reviewer:{reviewer.name}" for reviewer in pull.reviewers)
    yield from (f"word:{word}" for word in words(pull.title or ""))
    if pull.state != "open":
        return
    for cause in pull.ci.causes:
        if cause.blocking:
            yield from (f"word:{word}" for word in words(cause.text[:300]))
