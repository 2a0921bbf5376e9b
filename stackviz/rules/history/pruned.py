"""The CI of a PR whose checks were pruned."""

from stackviz.rules.answers import CI
from stackviz.rules.facts import Observations


def frozen_ci(observed: Observations) -> CI:
    """What its last push ended as. Dr. CI's comment outlives the checks, and may be older."""
    note = "The checks of this PR are too old to be kept."
    if not observed.pushes:
        return CI(note=note)
    last = observed.pushes[-1]
    return CI(state=last.ci_state, sha=last.sha, note=note)
