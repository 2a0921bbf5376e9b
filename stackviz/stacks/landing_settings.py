"""A repository's way of landing, as an administrator sees and sets it."""

from dataclasses import dataclass

from stackviz.rules import words
from stackviz.rules.facts import LandingMethod, RepositoryFacts
from stackviz.rules.landing.choice import LandingChoice, choose
from stackviz.snapshot import BranchRules
from stackviz.stacks import landing, repositories
from stackviz.stacks.models import Repository
from stackviz.stacks.rebuild import rebuild_due

METHODS: dict[LandingMethod, str] = {
    "merge_bot": "PyTorch's merge bot",
    "ghstack_land": "ghstack land",
    "github": "GitHub's merge button",
}
_REASONS = {
    "administrator": "An administrator chose it.",
    "files": "Too few lands are known, so the files in .github/ decide.",
    "default": "Too few lands are known to tell.",
}


@dataclass(frozen=True)
class Description:
    method: str
    notes: list[str]  # sentences: why, and what a PR needs


def describe(repository: Repository) -> Description:
    facts = landing.repository_facts(repository)
    choice = choose(facts)
    notes = [_why(repository, choice), *(_needs(facts) if choice.heeds_github else [])]
    return Description(METHODS[choice.method], notes)


def override(repository: Repository, method: LandingMethod | None) -> None:
    """None goes back to the evidence. The new verdicts are no news: no PR has changed."""
    if repositories.update(repository, landing_override=method or ""):
        rebuild_due(quiet=True, repository=repository)


def _why(repository: Repository, choice: LandingChoice) -> str:
    if choice.reason != "recent_lands":
        return _REASONS[choice.reason]
    lands = landing.latest_lands(repository)
    alike = sum(land.method == choice.method for land in lands)
    return f"{alike} of the latest {len(lands)} lands went this way."


def _needs(facts: RepositoryFacts) -> list[str]:
    rules, notes = facts.branch_rules, []
    if rules is None:
        notes.append("The branch's rules are not known, so GitHub's word on each PR counts.")
    elif required := _requirements(rules):
        notes.append(f"{facts.default_branch} requires {words.listing(required, most=9)}.")
    if facts.habits.lands_unreviewed and not (rules and rules.approvals):
        notes.append("Most PRs land without an approval, so none is waited for.")
    return notes


def _requirements(rules: BranchRules) -> list[str]:
    named = {
        words.count(len(rules.checks), "check"): bool(rules.checks),
        words.count(rules.approvals, "approval"): bool(rules.approvals),
        "a code owner's approval": rules.code_owners,
        "resolved conversations": rules.resolved_conversations,
        "an up-to-date branch": rules.up_to_date,
        "the merge queue": rules.merge_queue,
    }
    return [text for text, applies in named.items() if applies] + rules.others
