"""What can only be said of a PR's CI by looking at its whole stack, and beyond."""

from stackviz.rules.ci.after_revert import revert_checklist
from stackviz.rules.ci.blame import FailureCase, blame_of, gather_cases
from stackviz.rules.ci.evidence import evidence
from stackviz.rules.ci.origins import trace_origins
from stackviz.rules.ci.workflows import find_untested
from stackviz.rules.tree import Tree


def diagnose(tree: Tree) -> list[FailureCase]:
    find_untested(tree)
    trace_origins(tree)
    for node in tree.open:
        node.ci_result.after_revert = revert_checklist(node, tree)
    cases = gather_cases(tree)
    for case in cases:
        cause = case.cause
        cause.blame = blame_of(case)
        cause.evidence = evidence(case)
        if cause.blame in ("trunk", "flaky", "infrastructure"):
            cause.origin_certain, cause.origin_waits_for = False, []
    return cases
