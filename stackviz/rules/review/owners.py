"""A PR that a bot opens to take someone's change further belongs to that person."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from stackviz.formats.bots import is_bot
from stackviz.formats.text import NUMBER
from stackviz.rules.facts import FollowUp, PullFacts
from stackviz.snapshot import PullSnapshot

# The branches of PyTorch's bot, of the backport actions and of Mergify.
_CHERRY_PICK = re.compile(
    rf"(?:cherry-pick-|backport[-/](?:pr-)?|mergify/(?:bp|copy)/.+/pr-)({NUMBER})(?:-by-|-to-|$)"
)
_NAMED_AUTHOR = re.compile(r"^ghstack PR number:\s++\S++ by @([\w-]{1,60})", re.MULTILINE)
_ORIG_BRANCH = re.compile(r"gh/([^/]+)/\d+/orig")


def read_follow_up(snapshot: PullSnapshot, carries: int | None) -> FollowUp | None:
    # A machine user looks like a person to GitHub, so here its name counts too.
    named_as_bot = (snapshot.author or "").lower().endswith("bot") and not snapshot.from_fork
    if not (snapshot.by_bot or is_bot(snapshot.author) or named_as_bot):
        return None
    branch = snapshot.head_ref or ""
    if carries:
        named = _NAMED_AUTHOR.search(snapshot.body or "") or _ORIG_BRANCH.fullmatch(branch)
        return FollowUp(original=carries, author=named[1] if named else None)
    picked = _CHERRY_PICK.match(branch)
    return FollowUp(original=int(picked[1])) if picked else None


def with_owners(pulls: Mapping[int, PullFacts]) -> dict[int, PullFacts]:
    """The same PRs, with the original's author as the author of each bot's follow-up."""
    owned = dict(pulls)
    for number, facts in sorted(pulls.items()):  # an original is older than its follow-up
        if not facts.follow_up:
            continue
        original = owned.get(facts.follow_up.original)
        if owner := (original.pull.author if original else None) or facts.follow_up.author:
            pull = replace(facts.pull, author=owner)
            owned[number] = replace(facts, pull=pull, opened_by=facts.pull.author)
    return owned
