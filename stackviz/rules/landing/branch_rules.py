"""What GitHub's rulesets and branch protection ask of a PR, however it is landed.

The token may not see the rules, so GitHub's own word on the PR counts as well: which of its checks
are required, its review decision and its merge state.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from stackviz.rules import words
from stackviz.rules.answers import Blocker
from stackviz.rules.ci import jobs
from stackviz.rules.landing import refusals
from stackviz.rules.landing.policy import LandingPolicy, ReviewNeed
from stackviz.rules.tree import Node, Tree
from stackviz.snapshot import BranchRules

_RUNS_NO_CODE = re.compile(
    r"lint|\bformat|fmt\b|\bstyle\b|spell|typos|\bdocs?\b|changelog|\btitle\b|semantic|licen[sc]e"
    r"|pre-commit|\bruff\b|flake8|prettier|\bwip\b|sign-?off|conventional|secret"
    r"|mypy|pyright|codeql|sonar|snyk|semgrep|guardian|security|danger|description|task-?list"
    r"|review|approval|owners|policy|do[ _-]not[ _-]merge|mergify|label",
    re.IGNORECASE,
)
_RUNS_CODE = re.compile(r"(?<![a-z])(?:tests?|unit|pytest|e2e)(?![a-z])", re.IGNORECASE)


def _tests_the_code(job: str) -> bool:
    """Either its own name or its workflow's can show that it does not."""
    own_name = jobs.spellings(job)[1]
    if jobs.is_about_the_pull(job) or _RUNS_NO_CODE.search(own_name):
        return False
    return bool(_RUNS_CODE.search(job)) or not _RUNS_NO_CODE.search(job)


class UnderBranchRules(LandingPolicy):
    @cached_property
    def rules(self) -> BranchRules:
        return self._known_rules or BranchRules()

    @property
    def _known_rules(self) -> BranchRules | None:
        return None if self.is_for_a_release else self.repository.branch_rules

    @property
    def status(self) -> str | None:
        """GitHub's `mergeStateStatus`. On a ghstack `base` branch it says nothing of the trunk."""
        state = self.facts.merge_state
        known = state and state.status != "UNKNOWN" and not self.facts.classic
        return state.status if state and known else None

    # CI

    def is_required(self, job: str) -> bool:
        state = self.facts.merge_state
        by_name = any(name in self.rules.checks for name in jobs.spellings(job))
        return by_name or bool(state and job in state.required_checks)

    @cached_property
    def _required_checks_test_the_code(self) -> bool:
        """If only a CLA or a linter is required, the team still means its tests to pass."""
        return any(self.is_required(job) and _tests_the_code(job) for job in self._ran)

    @cached_property
    def _ran(self) -> list[str]:
        return self.facts.checks.started_names if self.facts.checks else []

    def is_optional(self, job: str) -> bool:
        return self._required_checks_test_the_code and not self.is_required(job)

    def blocks(self, job: str, excused: bool) -> bool:
        return self.is_required(job) or not (excused or self.is_optional(job))

    @cached_property
    def missing_checks(self) -> list[str]:
        checks = self.facts.checks
        if not checks or checks.passed is None:
            return []
        reported = jobs.all_spellings([*self._ran, *checks.skipped])
        return [name for name in self.rules.checks if name not in reported]

    def waits_for_running_jobs(self, node: Node) -> bool:
        running = self.facts.checks.running if self.facts.checks else None
        return node.untested or not running or not all(map(self.is_optional, running))

    # Review

    @property
    def requires_review(self) -> bool:
        demanded = self.facts.pull.review_decision == "REVIEW_REQUIRED" or self.rules.approvals > 0
        return demanded or not self.repository.habits.lands_unreviewed

    def review_need(self, approvers: list[str]) -> ReviewNeed:
        decision = None if self.facts.classic else self.facts.pull.review_decision
        if decision == "APPROVED":
            return ReviewNeed(approvers_checked=True)
        if (short := self.rules.approvals - len(approvers)) > 0:
            more = "another approval" if short == 1 else f"{short} more approvals"
            return ReviewNeed(f"needs {more} ({self.trunk} requires {self.rules.approvals})")
        if self.rules.code_owners and (decision or self.facts.pull.code_owners):
            return ReviewNeed("needs the approval of a code owner")
        return super().review_need(approvers)

    # What lands

    def blockers(self, node: Node, tree: Tree) -> Iterator[Blocker]:
        found = list(filter(None, [self._conversations(node), self._behind(node)]))
        yield from found
        if not found and not self._is_explained(node) and (refusal := self.refusal(node, tree)):
            yield refusal

    def _conversations(self, node: Node) -> Blocker | None:
        if self.rules.resolved_conversations and self.facts.open_threads:
            return refusals.unresolved_conversations(node, self.facts.open_threads)
        return None

    def _behind(self, node: Node) -> Blocker | None:
        if self.status != "BEHIND" or node.blocker("conflict"):
            return None
        return refusals.out_of_date(node, rebase=self.rules.linear_history)

    def _is_explained(self, node: Node) -> bool:
        """GitHub's refusal names no rule, so it is only reported where nothing else blocks."""
        kinds = {blocker.kind for blocker in node.blockers}
        return bool(kinds - (set() if self.waits_for_running_jobs(node) else {"ci_pending"}))

    def refusal(self, node: Node, tree: Tree) -> Blocker | None:
        state = self.facts.merge_state
        if state and (state.queue_entry or state.auto_merge):
            return None  # GitHub is the one that waits
        if self.status == "BLOCKED":
            return refusals.blocked_by_github(node, self.rules)
        if self.status is None and not self.facts.classic and self._only_github_can_tell:
            return refusals.not_judged_by_github(node)
        return None

    @property
    def _only_github_can_tell(self) -> bool:
        rules, pull = self.rules, self.facts.pull
        unread_threads = rules.resolved_conversations and self.facts.open_threads is None
        unnamed_checks = rules.checks and (
            not self.facts.checks or self.facts.checks.passed is None
        )
        reviews = rules.code_owners and pull.review_decision != "APPROVED"
        return any([rules.up_to_date, rules.others, unread_threads, unnamed_checks, reviews])

    def caveats(self, node: Node, path: list[Node]) -> Iterator[str]:
        failed = [failure.job for failure in node.ci.failures if self.is_optional(failure.job)]
        if failed:
            verb = "fails" if len(failed) == 1 else "fail"
            yield f"Not required, so not blocking #{node.number}: {words.listing(failed)} {verb}."
        if node in path and node.ci.pending:
            running = words.count(node.ci.pending, "job")
            yield f"Not required, so not waited for on #{node.number}: {running} still running."

    def unchecked(self, node: Node, path: list[Node]) -> Iterator[str]:
        if self.status is None and not self._known_rules:
            yield "the branch's protection rules"
        yield from super().unchecked(node, path)
