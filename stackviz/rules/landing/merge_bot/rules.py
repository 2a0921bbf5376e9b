"""What `.github/merge_rules.yaml` asks of one PR. Satisfying any one rule is enough."""

from functools import cached_property

from stackviz.formats.merge_rules import MergeRule
from stackviz.rules import words
from stackviz.rules.answers import Failure
from stackviz.rules.facts import PullFacts, RepositoryFacts
from stackviz.rules.landing.policy import ReviewNeed

MOST_IGNORED = 10  # flaky and broken-trunk failures that the merge bot overlooks

# What PyTorch's rules nearly always demand: used where the file itself is not known.
USUAL_RULE = MergeRule(
    name="usual", patterns=["*"], approved_by=[], mandatory_checks=["EasyCLA", "Lint", "pull"]
)


class MergeRules:
    def __init__(self, facts: PullFacts, repository: RepositoryFacts) -> None:
        self.facts, self.repository = facts, repository

    @cached_property
    def covering(self) -> list[MergeRule]:
        """The rules that cover every changed file."""
        files = self.facts.pull.files or []
        return [rule for rule in self.repository.merge_rules or [] if all(map(rule.covers, files))]

    def accepting(self, approvers: list[str]) -> list[MergeRule]:
        """The rules that these approvals satisfy, or else may satisfy."""
        found = (self._approved(approvers) or self._with_unread_teams) if approvers else []
        return found or [USUAL_RULE]

    def review_need(self, approvers: list[str]) -> ReviewNeed:
        lacking = unchecked = None
        if self._approved(approvers):
            if self.facts.pull.files is None:
                unchecked = "whether the approver's merge rule covers the changed files"
        elif self._with_unread_teams:
            unchecked = "whether the approver is in a team that the merge rules name"
        elif self.covering:
            names = words.listing([rule.name for rule in self.covering])
            lacking = f"needs an approval that a merge rule accepts ({names})"
        else:
            lacking = "changes files that no single merge rule covers"
        return ReviewNeed(lacking, unchecked, approvers_checked=True)

    def checks_not_run(self, rule: MergeRule) -> list[str]:
        """Empty also where the names of the checks are not known."""
        checks = self.facts.checks
        if not checks or checks.passed is None:
            return []
        names = "\n".join([*checks.started_names, *checks.skipped])
        return [part for part in rule.mandatory_checks if part not in names]

    def _approved(self, approvers: list[str]) -> list[MergeRule]:
        logins = {login.lower() for login in approvers}
        return [r for r in self.covering if not r.approved_by or logins & self._allowed(r)]

    @cached_property
    def _with_unread_teams(self) -> list[MergeRule]:
        return [rule for rule in self.covering if any("/" in n for n in self._allowed(rule))]

    def _allowed(self, rule: MergeRule) -> set[str]:
        """Logins, and the names of the teams whose members are not known."""
        teams = {team.lower(): logins for team, logins in self.repository.teams.items()}
        names = [name.lower() for name in rule.approved_by]
        return {login.lower() for name in names for login in teams.get(name, [name])}


def is_mandatory(job: str, rule: MergeRule) -> bool:
    return any(part in job for part in rule.mandatory_checks)


def ignore_limit(rule: MergeRule) -> int:
    return MOST_IGNORED if rule.ignore_flaky_failures else 0


def ignored(failures: list[Failure]) -> list[Failure]:
    return [failure for failure in failures if failure.category in ("flaky", "broken_trunk")]
