"""Which way of landing a repository has, and so which policy each of its PRs."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from msgspec import structs

from stackviz.rules.facts import LandingMethod, PullFacts, RepositoryFacts
from stackviz.rules.landing.ghstack_land import GhstackLand
from stackviz.rules.landing.github import GitHubMerge, GitHubStack
from stackviz.rules.landing.merge_bot.policy import MergeBot
from stackviz.rules.landing.policy import LandingPolicy
from stackviz.rules.landing.release_branch import ReleaseBranch


class LandingChoice(NamedTuple):
    method: LandingMethod
    reason: Literal["administrator", "recent_lands", "files", "comments", "default"]

    @property
    def heeds_github(self) -> bool:
        """Whether GitHub's rules and its word on each PR decide. The merge bot has its own."""
        return self.method != "merge_bot"

    @property
    def needs_changed_files(self) -> bool:
        return self.method == "merge_bot"


def choose(repository: RepositoryFacts, stack: Iterable[PullFacts] = ()) -> LandingChoice:
    """The surest evidence decides. Where the repository has none, the stack's comments may."""
    if repository.landing_override:
        return LandingChoice(repository.landing_override, "administrator")
    seen, configured = repository.habits.method, repository.merge_bot
    if seen and not (seen == "merge_bot" and configured is False):
        return LandingChoice(seen, "recent_lands")
    if configured is not None:
        return LandingChoice("merge_bot" if configured else "github", "files")
    if repository.merge_rules:
        return LandingChoice("merge_bot", "files")
    if any(facts.knows_merge_bot for facts in stack):
        return LandingChoice("merge_bot", "comments")
    return LandingChoice(
        "merge_bot" if repository.name.lower() == "pytorch/pytorch" else "github", "default"
    )


def policies(repository: RepositoryFacts, stack: list[PullFacts]) -> dict[int, LandingPolicy]:
    """The policy of each PR of one stack."""
    choice = choose(repository, stack)
    if choice.reason == "administrator":
        habits = structs.replace(repository.habits, ghstack=choice.method)
        repository = replace(repository, habits=habits)
    return {facts.number: _policy(facts, repository, choice.method) for facts in stack}


def _policy(facts: PullFacts, repository: RepositoryFacts, method: LandingMethod) -> LandingPolicy:
    policy: LandingPolicy
    if method == "merge_bot":
        policy = MergeBot(facts, repository)
    elif facts.native_stack:
        return GitHubStack(facts, repository)
    else:
        policy = GhstackLand(facts, repository)
        if not facts.ghstack or _uses_the_button(policy):
            return GitHubMerge(facts, repository)
    return ReleaseBranch(facts, repository) if policy.is_for_a_release else policy


def _uses_the_button(policy: GhstackLand) -> bool:
    """Whether a ghstack PR lands by GitHub's merge button, as one in direct mode can."""
    facts, habits = policy.facts, policy.repository.habits
    if facts.classic:  # the button merges it into its own base, from where a bot must take it on
        return habits.follow_ups and not policy.is_for_a_release
    state = facts.merge_state
    if policy.is_for_a_release or (state and (state.queue_entry or state.auto_merge)):
        return True
    if habits.ghstack:
        return habits.ghstack == "github"
    return habits.method == "github" or policy.may_be_refused
