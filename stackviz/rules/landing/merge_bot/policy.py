"""The merge bot lands a ghstack PR with all those under it, and asks less of the lower ones."""

import shlex
from collections.abc import Iterator
from functools import cached_property

from stackviz.formats.merge_rules import MergeRule
from stackviz.rules import words
from stackviz.rules.answers import Blocker
from stackviz.rules.ci import jobs
from stackviz.rules.landing.merge_bot import gates
from stackviz.rules.landing.merge_bot.rules import (
    USUAL_RULE,
    MergeRules,
    ignore_limit,
    ignored,
    is_mandatory,
)
from stackviz.rules.landing.policy import LandingPolicy, ReviewNeed
from stackviz.rules.tree import Node, Tree


class MergeBot(LandingPolicy):
    ignores_unlisted_cancellations = True
    excuses_only_classified = True
    lands_orig_branch = True
    # It asks these only of the PR that gets the command, or in the weaker form of `_meets_rule`.
    waived_on_lower = frozenset(
        {"changes_requested", "missing_label", "too_many_unrelated", "ci_pending", "draft"}
    )

    @cached_property
    def rules(self) -> MergeRules:
        return MergeRules(self.facts, self.repository)

    @property
    def reverts_pulls_above(self) -> bool:
        return self.facts.ghstack

    # CI

    def blocks(self, job: str, excused: bool) -> bool:
        return not excused or (gates.changes_docker(self.facts) and jobs.builds_docker_images(job))

    @cached_property
    def missing_checks(self) -> list[str]:
        return min(map(self.rules.checks_not_run, self.rules.covering), key=len, default=[])

    def waits_for_running_jobs(self, node: Node) -> bool:
        """It waits for all but unstable ones."""
        checks, report, ci = self.facts.checks, self.facts.report, node.ci
        unstable = set(report.unstable_running) if report and not ci.report_outdated else set()
        if checks and checks.running is not None:
            unstable = {job for job in checks.running if job in unstable or "unstable" in job}
        return not (_is_judged(node) and 0 < ci.pending <= len(unstable) and ci.state == "pending")

    # Review

    def review_need(self, approvers: list[str]) -> ReviewNeed:
        if self.repository.merge_rules:
            return self.rules.review_need(approvers)
        return super().review_need(approvers)

    # What lands

    @property
    def needs_release_label(self) -> bool:
        return self.facts.pull.labels is not None or super().needs_release_label

    def blockers(self, node: Node, tree: Tree) -> Iterator[Blocker]:
        rules = self.rules.accepting(node.approval.approvers)
        found = [
            gates.too_many_unrelated(node, rules),
            gates.docker_images(node),
            gates.greenlight(node, self.rules),
        ]
        yield from filter(None, found)

    def lands_with(self, lower: LandingPolicy) -> bool:
        return self.facts.ghstack and lower.facts.ghstack

    def can_merge(self, node: Node) -> bool:
        return super().can_merge(node) and self._meets_a_rule(node)

    def can_be_taken_along(self, node: Node) -> bool:
        kinds = {blocker.kind for blocker in node.blockers}
        return kinds <= self.waived_on_lower and self._meets_a_rule(node)

    def _meets_a_rule(self, node: Node) -> bool:
        # A failure that Dr. CI has not judged may yet turn out to block.
        if node.untested or not _is_judged(node):
            return False
        rules = self.rules.accepting(node.approval.approvers)
        return any(self._meets_rule(node, rule) for rule in rules)

    def _meets_rule(self, node: Node, rule: MergeRule) -> bool:
        """Whether the rule's mandatory checks have all finished well enough."""
        checks, not_run = self.facts.checks, self.rules.checks_not_run(rule)
        if node.ci.pending and self.waits_for_running_jobs(node):
            if not checks or checks.running is None or not_run:
                return False
            if any(is_mandatory(job, rule) for job in checks.running):
                return False
        if rule is not USUAL_RULE and not_run:
            return False
        unrelated = [f for f in ignored(node.ci.failures) if is_mandatory(f.job, rule)]
        return len(unrelated) <= ignore_limit(rule)

    def caveats(self, node: Node, path: list[Node]) -> Iterator[str]:
        number = node.number
        if path[-1:] == [node] and not self._has_run_trunk_jobs():
            yield f"Trunk jobs have not run on #{number}: they start with the merge, and can fail."
        for blocker in node.blockers if node in path[:-1] else []:
            if blocker.kind in ("changes_requested", "draft"):
                yield f"#{number} {blocker.text}, and the merge bot would land it anyway."
        last = node.history.last("merge_requested", "merge_started", "command_refused")
        if node in path and last and last.kind == "command_refused":
            yield f"The bot refused the last command on #{number}: {words.quote(last.reason)}."
        if above := self._would_land_failures(node):
            yield (
                f"Merging #{above.number} would land #{number} despite its failures:"
                " the merge bot lets them through, as none is mandatory."
            )

    def _has_run_trunk_jobs(self) -> bool:
        passed = self.facts.checks.passed or [] if self.facts.checks else []
        return self.facts.has_label("ciflow/trunk") or any(j.startswith("trunk / ") for j in passed)

    def _would_land_failures(self, node: Node) -> Node | None:
        """The bot only looks at a lower PR's mandatory checks, so it can land a real failure."""
        if not (node.blocker("ci_failure") and node.approval.granted):
            return None
        failed = [failure.job for failure in node.ci.failures if failure.blocking]
        rules = self.rules.accepting(node.approval.approvers)
        if all(any(is_mandatory(job, rule) for job in failed) for rule in rules):
            return None
        return next((up for up in node.children if up.state == "open" and not up.blockers), None)

    def unchecked(self, node: Node, path: list[Node]) -> Iterator[str]:
        if not self.repository.merge_rules:
            yield "the merge rules"
        elif not self.facts.checks or self.facts.checks.passed is None:
            yield "whether every mandatory check ran"
        if self.facts.pull.files is None:
            yield "changes to Docker images"
        if node is path[-1] and self.facts.pull.labels is None:
            yield "the release notes label"
        yield "submodule and internal-only changes"
        yield from super().unchecked(node, path)

    # Commands

    def _command(self, arguments: str) -> str:
        return f"gh pr comment {self.url} --body {shlex.quote(f'@pytorchbot {arguments}')}"

    @property
    def land_command(self) -> str:
        return self._command("merge")

    @property
    def land_ignoring_failures_command(self) -> str:
        return self._command("merge -i")

    @property
    def rebase_command(self) -> str:
        return self._command("rebase")

    @property
    def rebase_onto_tip_command(self) -> str:
        """By default it rebases onto `viable/strict`, which can lack a fresh fix."""
        return self._command(f"rebase -b {self.trunk or 'main'}")

    def label_command(self, label: str) -> str:
        return self._command(f'label "{label}"')

    def revert_command(self, shas: list[str | None]) -> str:
        return self._command('revert -m "WHY" -c nosignal')


def _is_judged(node: Node) -> bool:
    return all(failure.category != "unjudged" for failure in node.ci.failures)
