"""How a repository's PRs really land, read from its latest lands. Files can be left over."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from stackviz.formats.bots import MERGE_BOT, is_bot
from stackviz.rules.answers import Event
from stackviz.rules.branches import is_trunk
from stackviz.rules.facts import LandingHabits, LandingMethod, PullFacts

LANDS_READ = 20
_ENOUGH = 3
_NEW_HABIT = 5  # so many lands in a row outweigh all before them

T = TypeVar("T")


@dataclass(frozen=True)
class Land:
    method: LandingMethod
    ghstack: bool
    reviewed: bool | None
    followed_up: bool  # a ghstack PR was merged into its own base, and another PR took it on


def read_land(event: Event, facts: PullFacts | None, default_branch: str) -> Land | None:
    """None if it says nothing of how to reach the default branch. The PR may be unread."""
    pull = facts.pull if facts else None
    base = pull.base_ref if pull else None
    if base and default_branch and base != default_branch and is_trunk(base, default_branch):
        return None
    if not (method := _method(event, facts)):
        return None
    reviewed = None
    if pull and pull.reviews is not None and not is_bot(pull.author) and not pull.by_bot:
        reviewed = any(review.state in ("APPROVED", "DISMISSED") for review in pull.reviews)
    classic = bool(facts and facts.classic and facts.pull.state == "MERGED")
    followed_up = classic and method == "github" and event.via is not None
    return Land(method, bool(facts and facts.ghstack), reviewed, followed_up)


def _method(event: Event, facts: PullFacts | None) -> LandingMethod | None:
    if event.method == "Phabricator":
        return None
    if facts and facts.pull.state == "MERGED" and facts.pull.base_ref and not facts.classic:
        return "github"
    if event.method == "merge bot" or (facts and _was_closed_by_the_bot(facts)):
        return "merge_bot"
    if event.method == "merge button":
        return "github"
    if not (event.method == "ghstack land" and facts and facts.ghstack):
        return None
    # The bot's commits carry the same trailer, but it labels what it lands and is their committer.
    no_trace_of_the_bot = facts.pull.labels is not None and not facts.knows_merge_bot
    by_ghstack = facts.pull.state == "MERGED" or event.actor or no_trace_of_the_bot
    return "ghstack_land" if by_ghstack else None


def _was_closed_by_the_bot(facts: PullFacts) -> bool:
    closers = [change.actor for change in facts.pull.state_changes or []]
    return facts.has_label("merged") or MERGE_BOT in closers


def read_habits(lands: list[Land]) -> LandingHabits:
    """`lands` are the newest first."""
    reviews = [land.reviewed for land in lands if land.reviewed is not None]
    ghstack = [land for land in lands if land.ghstack and land.method != "merge_bot"]
    return LandingHabits(
        method=_usual(land.method for land in lands),
        ghstack=_usual((land.method for land in ghstack), enough=1),
        follow_ups=bool(_usual((land.followed_up for land in ghstack), enough=1)),
        lands_unreviewed=len(reviews) >= _ENOUGH and sum(reviews) * 2 < len(reviews),
    )


def _usual(newest_first: Iterable[T], enough: int = _ENOUGH) -> T | None:
    values = list(newest_first)
    if len(values) < enough:
        return None
    if len(set(values[:_NEW_HABIT])) == 1:
        return values[0]
    return Counter(values).most_common(1)[0][0]
