"""What a commit adds to the history of failures. Generic errors are left out: they link nothing."""

from dataclasses import replace
from datetime import datetime

from stackviz.rules.ci import jobs
from stackviz.rules.ci.errors import errors_of
from stackviz.rules.ci.history import CommitFailures, Sighting, earlier_errors, sighting
from stackviz.rules.tree import Node
from stackviz.snapshot import Checks


def on_pull(node: Node, now: datetime) -> CommitFailures:
    pull, sha, checks = node.facts.pull, node.ci.sha or "", node.facts.checks
    where = sha, pull.updated_at or now, node.number, pull.author
    found = {}
    for key, shared in node.ci_result.errors.items():
        first = shared.jobs[0]
        if not (shared.error.generic or first.category == "above"):
            seen = sighting(first.check, shared.error, *where)
            found[key] = replace(seen, called_flaky="flaky" in shared.categories)
    passed = (checks and checks.passed) or []
    sightings = _with_reruns(found, checks, where)
    return CommitFailures(sha, node.number, sightings, passed, node.state == "open")


def on_trunk(checks: Checks, at: datetime) -> CommitFailures:
    where = checks.sha or "", at, None, None
    found = {
        error.key: sighting(check, error, *where)
        for check in reversed(checks.failed or [])
        for error in errors_of(check)
        if not error.generic
    }
    return CommitFailures(where[0], None, _with_reruns(found, checks, where), checks.passed or [])


def _with_reruns(
    found: dict[str, Sighting],
    checks: Checks | None,
    where: tuple[str, datetime, int | None, str | None],
) -> list[Sighting]:
    for check, error, passed in earlier_errors(checks):
        if not error.generic:
            seen = found.setdefault(error.key, sighting(check, error, *where))
            found[error.key] = replace(seen, passed_on_rerun=seen.passed_on_rerun or passed)
    return [seen for seen in found.values() if not jobs.is_about_the_pull(seen.job)]
