"""Which way of landing a repository has, and so which policy each of its PRs."""

from collections.abc import Iterable

from stackviz.rules.facts import PullFacts, RepositoryFacts
from stackviz.rules.landing.ghstack_land import GhstackLand
from stackviz.rules.landing.github import GitHubMerge
from stackviz.rules.landing.merge_bot.policy import MergeBot
from stackviz.rules.landing.policy import LandingPolicy


def policies(repository: RepositoryFacts, stack: list[PullFacts]) -> dict[int, LandingPolicy]:
    """The policy of each PR of one stack."""
    bot = _uses_merge_bot(repository, stack)
    return {facts.number: _policy(facts, bot)(facts, repository) for facts in stack}


def _policy(facts: PullFacts, bot: bool) -> type[LandingPolicy]:
    if bot:
        return MergeBot
    return GhstackLand if facts.ghstack else GitHubMerge


def _uses_merge_bot(repository: RepositoryFacts, stack: Iterable[PullFacts]) -> bool:
    if repository.merge_bot is not None:
        return repository.merge_bot
    return (
        bool(repository.merge_rules)
        or repository.name.lower() == "pytorch/pytorch"
        or any(facts.knows_merge_bot for facts in stack)
    )
