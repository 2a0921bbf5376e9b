"""Where in a stack each cause starts. A PR's CI includes every PR under it."""

from collections.abc import Iterator
from datetime import timedelta

from stackviz.rules.answers import Cause, Cell, GridRow
from stackviz.rules.ci import jobs
from stackviz.rules.ci.wording import failing_test
from stackviz.rules.tree import Node, Tree

_Occurrence = tuple[Node, Cause]

_ONE_SUBMIT = timedelta(minutes=10)


def trace_origins(tree: Tree) -> None:
    """Fill in each cause's `origin`, `origin_certain`, `origin_waits_for` and `fixed_by`."""
    # For each PR, the causes seen on it or under it, with their occurrences from the bottom.
    seen_up_to: dict[Node | None, dict[str, list[_Occurrence]]] = {None: {}}
    for node in tree.nodes.values():
        if not node.unfinished:
            for cause in node.ci.causes:
                cause.origin = node.number
            continue
        seen_up_to[node] = dict(seen_up_to[node.parent])
        here = {cause.key for cause in node.ci.causes}
        for key in seen_up_to[node].keys() - here if _contains_tested_parent(node) else ():
            if _has_passed(node, seen_up_to[node][key][0][1]):
                for _, cause in seen_up_to[node][key]:
                    cause.fixed_by = cause.fixed_by or node.number
        for cause in node.ci.causes:
            occurrences = [*seen_up_to[node].get(cause.key, []), (node, cause)]
            if not cause.own:
                seen_up_to[node][cause.key] = occurrences
            _attribute(occurrences)


def _attribute(occurrences: list[_Occurrence]) -> None:
    (origin, first), (node, cause) = occurrences[0], occurrences[-1]
    cause.origin = origin.number
    # A failure that a PR in between had fixed may be anyone's.
    fixed_between = first.fixed_by and any(n.number == first.fixed_by for n in node.ancestors())
    cause.origin_certain = cause.blocking and not fixed_between and _is_certain(origin, first)
    if cause.blocking and not (cause.own or cause.infra or cause.origin_certain):
        cause.origin_waits_for = sorted(_undecided(origin, first))
    culprit = next((lower for lower, seen in occurrences if seen.blocking), node)
    if culprit is not node and not fixed_between:
        node.inherited[cause.key] = culprit.number


def _undecided(origin: Node, cause: Cause) -> Iterator[int]:
    """The PRs under the origin on which the cause's jobs have no result yet."""
    families = {jobs.family(job) for job in cause.jobs}
    for lower in origin.ancestors():
        checks = lower.facts.checks
        if not families.isdisjoint(lower.passed_families):
            return
        failed = [c for c in (checks and checks.failed) or [] if jobs.family(c.name) in families]
        running = {jobs.family(job) for job in (checks and checks.running) or []}
        bare = {failure.job for failure in lower.ci.failures if not failure.excerpt}
        unread = not cause.generic and any(
            check.name in bare and check.errors is None and check.outcome == "failed"
            for check in failed
        )
        to_start = lower.ci.pending and not failed
        if lower.state == "open" and (unread or to_start or not families.isdisjoint(running)):
            yield lower.number


def _is_certain(origin: Node, cause: Cause) -> bool:
    if cause.infra or cause.generic or not cause.blocking or origin.placement.holds_closed:
        return False
    if origin.parent is None:
        return not origin.placement.cut
    passed_under = origin.parent.passed_families
    return _contains_tested_parent(origin) and any(
        jobs.family(job) in passed_under for job in cause.jobs
    )


def _contains_tested_parent(node: Node) -> bool:
    """Whether the parent's CI ran on the revision of it that this PR holds."""
    if node.parent is None or node.placement.outdated:
        return False
    facts, lower = node.facts, node.parent.facts
    if node.placement.source == "list":
        # One submit writes the same list everywhere, and pushes its PRs together.
        ours, theirs = node.pushed_at, node.parent.pushed_at
        pushed_later = theirs and (not ours or theirs > ours + _ONE_SUBMIT)
        return facts.rows == lower.rows and not pushed_later
    if node.placement.source == "branch":
        return facts.pull.base_sha in (None, lower.head_sha)
    return True


def _has_passed(node: Node, cause: Cause) -> bool:
    return node.passed_families.issuperset(map(jobs.family, cause.jobs))


def cause_grid(tree: Tree) -> list[GridRow]:
    """Every cause of the open PRs against every unfinished PR, blocking causes first."""
    found: dict[str, dict[int, Cause]] = {}
    for node in tree.open:
        for cause in node.ci.causes:
            found.setdefault(cause.key, {})[node.number] = cause
    unfinished = {number: node for number, node in tree.nodes.items() if node.unfinished}
    rows = []
    for key, causes in found.items():
        first = next(iter(causes.values()))
        fixers = {cause.fixed_by for cause in causes.values()}
        cells = {
            number: _cell(node, causes.get(number), first, number in fixers)
            for number, node in unfinished.items()
        }
        blocking = any(cause.blocking for cause in causes.values())
        rows.append(
            GridRow(
                key=key,
                text=first.text,
                blocking=blocking,
                infra=first.infra,
                cells=cells,
                test=failing_test(first),
            )
        )
    return sorted(rows, key=lambda row: not row.blocking)


def _cell(node: Node, cause: Cause | None, first: Cause, fixes: bool) -> Cell:
    if cause is None:
        return "fixed" if fixes else "passed" if _has_passed(node, first) else "absent"
    if not cause.blocking:
        return "failed"
    return "inherited" if cause.key in node.inherited else "origin"
