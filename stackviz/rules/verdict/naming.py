"""Which of its PRs' titles a stack goes by."""

import re

from stackviz.rules.answers import Member

_TAGS = re.compile(r"^(?:\s*\[[^\]]*\])+")  # "[inductor][2/N]"
_WORD = re.compile(r"[^\W\d_]{4,}")
_CHORE = re.compile(
    r"\[(?:be|ez|easy|docs?|tests?|testing|lint|do not land)\]"
    r"|\b(?:typos?|nits?|lint|reformat|clean ?up|refactor\w*|rename|bump|chore)\b"
    r"|\b(?:add|more|fix|update) (?:an? |the |unit )?(?:tests?|docs?|comments?)\b"
    r"|^\s*(?:tests?|docs?)[:(]"
    r"|\b(?:it|them)\b",  # "Use it when decoding" says nothing by itself
    re.IGNORECASE,
)
_STEM = 5  # letters, so that "epilogue" meets "epilogues"


def most_telling(members: list[Member]) -> Member:
    """The PR whose title shares most words with the others', unless it is a chore.

    Among equals it is the largest, and then the highest.
    """
    topics = {member.number: _topics(member.title or "") for member in members}

    def merit(member: Member) -> tuple[int, ...]:
        own = topics[member.number]
        shared = sum(len(own & theirs) for theirs in topics.values()) - len(own)
        is_work = bool(member.title) and not _CHORE.search(member.title or "")
        return is_work, member.lane == 0, shared, (member.additions or 0) + (member.deletions or 0)

    return max(reversed(members), key=merit)


def _topics(title: str) -> set[str]:
    return {word[:_STEM] for word in _WORD.findall(_TAGS.sub("", title).lower())}
