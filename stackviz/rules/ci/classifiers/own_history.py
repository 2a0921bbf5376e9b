"""Without Dr. CI, a failure is excused only if the trunk under the stack has the very same one."""

from collections import defaultdict
from functools import cached_property

from stackviz.rules.ci import jobs
from stackviz.rules.ci.classifiers.base import Classifier, FailedJob
from stackviz.rules.ci.errors import Error, alike, errors_of
from stackviz.snapshot import FailedCheck


class OwnHistory(Classifier):
    def failed_jobs(self) -> list[FailedJob]:
        failed = []
        for check in (self.facts.checks and self.facts.checks.failed) or []:
            errors = errors_of(check, self.policy.repository.name)
            failed.append(FailedJob(check, self._category(check, errors), errors))
        return failed

    def _category(self, check: FailedCheck, errors: list[Error]) -> str:
        if check.outcome in ("awaiting_approval", "cancelled"):
            return check.outcome
        same = not check.more_errors and all(self._is_on_trunk(check, error) for error in errors)
        return "broken_trunk" if same else "new"

    def _is_on_trunk(self, check: FailedCheck, error: Error) -> bool:
        # A job that broke before its tests ran has shown nothing about the PR's own code.
        ran_to_its_end = error.test or jobs.is_static_check(check.name)
        if error.generic or error.infra or not ran_to_its_end:
            return False
        theirs = self._trunk_errors.get((jobs.family(check.name), error.key), [])
        return any(alike(error.message, other.message) for other in theirs)

    @cached_property
    def _trunk_errors(self) -> dict[tuple[str, str], list[Error]]:
        trunk, found = self.facts.pull.trunk_checks, defaultdict(list)
        for check in (trunk and trunk.failed) or []:
            for error in errors_of(check):
                found[jobs.family(check.name), error.key].append(error)
        return found
