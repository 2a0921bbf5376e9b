"""Whose fault each cause is, and the evidence. Blame explains; it lets no failure through."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from stackviz.formats.logs import Kind
from stackviz.rules.answers import Blame, Cause
from stackviz.rules.ci import jobs
from stackviz.rules.ci.causes import SharedError
from stackviz.rules.ci.classifiers.base import EXCUSED
from stackviz.rules.ci.errors import alike
from stackviz.rules.ci.history import Sighting, TrunkRun, earlier_errors
from stackviz.rules.ci.trunk import TrunkView, view_trunk
from stackviz.rules.tree import Node, Tree

ENOUGH_AUTHORS = 2  # so many others do not make the same mistake at the same time
_AT_THE_SAME_TIME = timedelta(days=3)
_FLAKY_FOR = timedelta(days=14)
_TOO_OFTEN_FOR_CHANCE = 3  # failures in one stack
_CLASSIFIED: dict[str, Blame] = {"broken_trunk": "trunk", "flaky": "flaky", "unstable": "flaky"}


@dataclass
class FailureCase:
    """All that is known about one cause on one PR."""

    node: Node
    tree: Tree
    cause: Cause
    shared: SharedError
    sightings: list[Sighting]  # of this cause, newest first
    trunk: TrunkView
    times_in_stack: int  # the jobs that have it, on all PRs of the stack
    failed_again: bool  # on a re-run of this very commit

    @cached_property
    def failed_at(self) -> datetime:
        return self.shared.failed_at or self.node.facts.pull.updated_at or self.tree.now

    def _alike_within(self, span: timedelta) -> Iterator[Sighting]:
        for seen in self.sightings:
            near = abs(seen.at - self.failed_at) <= span
            if near and alike(seen.symptom, self.shared.error.symptom):
                yield seen

    @cached_property
    def elsewhere(self) -> list[Sighting]:
        """On the PRs of other stacks."""
        recent = self._alike_within(_AT_THE_SAME_TIME)
        return [seen for seen in recent if seen.pull and seen.pull not in self.tree.nodes]

    @cached_property
    def other_authors(self) -> set[str]:
        ours = {(node.facts.pull.author or "").lower() for node in self.tree.nodes.values()}
        return {seen.author for seen in self.elsewhere if seen.author} - ours

    @property
    def is_widespread(self) -> bool:
        """If they have all pushed since, a few others may each have fixed a fault of their own."""
        theirs = [seen for seen in self.elsewhere if seen.author in self.other_authors]
        over = all(seen.pushed_since for seen in theirs)
        return len(self.other_authors) >= ENOUGH_AUTHORS * (2 if over else 1)

    @cached_property
    def reruns(self) -> list[Sighting]:
        """Where it passed on a re-run."""
        return [seen for seen in self._alike_within(_FLAKY_FOR) if seen.passed_on_rerun]

    @property
    def persistent(self) -> bool:
        """A flaky test can be broken for good, too."""
        return self.failed_again or self.times_in_stack >= _TOO_OFTEN_FOR_CHANCE

    @property
    def trunk_name(self) -> str:
        return self.node.policy.trunk or "the trunk"

    @property
    def timed_out(self) -> bool:
        outcome = self.shared.jobs[0].check.outcome
        return outcome == "timed_out" or self.shared.error.kind == Kind.TIMEOUT

    @property
    def is_classified(self) -> bool:
        return is_classified(self.node, self.shared)

    @property
    def called_new(self) -> bool:
        """A classifier knows of no such failure on the merge base."""
        return bool(self.node.ci_result.classifier) and "new" in self.shared.categories

    @property
    def on_tested_trunk(self) -> bool:
        """Whether the trunk that this run included has, or may have, the failure."""
        trunk = self.trunk
        if trunk.at_base == "same" or not trunk.failed_in:
            return trunk.at_base == "same"
        if self.node.facts.classic:  # it is tested on its own base
            passes = trunk.at_base in ("passed", "other") or (self.called_new and not trunk.lasting)
            return not passes and not (trunk.before_base and trunk.fixed_in)
        # Any other is tested merged with the trunk as it then was, which its base only suggests.
        began = self.shared.jobs[0].check.started_at or self.shared.failed_at
        fixed_at = trunk.fixed_in and trunk.fixed_in.at
        broke_at = trunk.broke_in and trunk.broke_in.at
        return not (began and ((fixed_at and fixed_at < began) or (broke_at and broke_at > began)))


def is_classified(node: Node, shared: SharedError) -> bool:
    """Whether a classifier with a history of its own has excused every job that has the error."""
    return bool(node.ci_result.classifier) and shared.categories <= EXCUSED - {"unjudged"}


def gather_cases(tree: Tree) -> list[FailureCase]:
    """One for each cause of each open PR, bottom first. The history is read only if it can help."""
    found = [(n, c, n.ci_result.errors[c.key]) for n in tree.open for c in n.ci.causes]
    open_questions = {
        cause.key
        for node, cause, shared in found
        if not (cause.generic or cause.own) and (cause.blocking or not is_classified(node, shared))
    }
    history = tree.repository.failure_history
    sightings = history.sightings(open_questions) if open_questions else {}
    on_default_branch = open_questions and not tree.open[0].policy.is_for_a_release
    recent = history.trunk() if on_default_branch else []
    times = dict.fromkeys((cause.key for _, cause, _ in found), 0)
    for _, cause, _ in found:
        times[cause.key] += len(cause.jobs)
    bases = {node: _base(node, tree) for node in tree.open if node.ci.causes}
    again = {
        (node, error.key)
        for node in bases
        for _, error, passed in earlier_errors(node.facts.checks)
        if not passed
    }
    return [
        FailureCase(
            node,
            tree,
            cause,
            shared,
            sightings.get(cause.key, []),
            view_trunk(shared, bases[node], recent if cause.key in open_questions else []),
            times[cause.key],
            (node, cause.key) in again,
        )
        for node, cause, shared in found
    ]


def _base(node: Node, tree: Tree) -> TrunkRun | None:
    checks = node.facts.pull.trunk_checks
    if checks:
        return TrunkRun.of(checks)
    return TrunkRun(sha=tree.base_sha) if tree.base_sha else None


def blame_of(case: FailureCase) -> Blame:
    """The first that fits."""
    cause = case.cause
    if cause.infra:
        return "infrastructure"
    if case.is_classified:
        blames = (_CLASSIFIED[name] for name in _CLASSIFIED if name in case.shared.categories)
        return next(blames, "unknown")
    if cause.own:
        return "unknown" if case.shared.jobs[0].cancelled else "this_pr"
    if cause.generic:
        return "unknown"
    return _outside_blame(case) or _stack_blame(case)


def _outside_blame(case: FailureCase) -> Blame | None:
    trunk = case.trunk
    flaky = bool(case.reruns or trunk.intermittent)
    if case.on_tested_trunk and (trunk.lasting or case.persistent or not flaky):
        return "trunk"
    if flaky:
        return "unknown" if case.persistent else "flaky"
    if case.is_widespread:
        steady = case.persistent or all(map(jobs.is_never_flaky, case.cause.jobs))
        return "flaky" if trunk.at_base == "passed" and not steady else "trunk"
    if trunk.fixed_in and not (trunk.lasting or trunk.before_base or case.persistent):
        return "flaky"  # one later commit had it, and this run did not include that commit
    return "unknown" if case.other_authors or trunk.failed_in else None


def _stack_blame(case: FailureCase) -> Blame:
    """The stack is blamed only where the job is known to pass right under the origin."""
    cause = case.cause
    origin = case.tree.nodes[cause.origin or case.node.number]
    may_be_flake = cause.fixed_by and not all(map(jobs.is_never_flaky, cause.jobs))
    if not cause.origin_certain or may_be_flake or case.trunk.at_base == "failed":
        return "unknown"
    if origin.parent is None and case.trunk.at_base != "passed" and not case.called_new:
        return "unknown"
    return "this_pr" if origin is case.node else "lower_pr"
