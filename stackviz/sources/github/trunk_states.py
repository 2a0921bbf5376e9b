"""Whether each of the trunk's latest commits is red or green, from the counts of its checks."""

from stackviz.snapshot import CommitState
from stackviz.sources.github.answer import Json, dig, moment
from stackviz.sources.github.pull_parts.check_counts import CHECK_COUNTS, counts_by_state
from stackviz.sources.github.queries import PAGE, REPOSITORY
from stackviz.sources.github.reads import Query
from stackviz.sources.github.remote import Remote

TRUNK_STATES = Query(
    name="TrunkStates",
    gives="the state of the trunk's CI",
    needs="Checks and Commit statuses",
    variables="$size: Int!",
    largest=50,
    fields=f"""{REPOSITORY} {{ defaultBranchRef {{ target {{ ... on Commit {{
      history(first: $size) {{ {PAGE} nodes {{ oid committedDate {CHECK_COUNTS.fields} }} }}
    }} }} }} }}""",
    example=lambda example: {"size": 1},
)
_RED = {"FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"}
_RUNNING = {"IN_PROGRESS", "QUEUED", "PENDING", "WAITING", "EXPECTED"}


def fetch_trunk_states(remote: Remote) -> list[CommitState]:
    """Tip first."""
    _, commits, _ = remote.page(TRUNK_STATES, "defaultBranchRef", "target", "history")
    return [*map(_state, commits)]


def _state(commit: Json) -> CommitState:
    rollup = commit.get("statusCheckRollup")
    counts = +counts_by_state(rollup)
    states = set(counts) or {dig(rollup, "state")}
    found = CommitState(
        sha=commit["oid"],
        at=moment(commit["committedDate"]),
        running=bool(states & _RUNNING),
        counts=f"{dig(rollup, 'state')} {sorted(counts.items())}" if rollup else "",
    )
    if states & _RED:
        found.state = "failing"
    elif found.running:
        found.state = "pending"
    elif "SUCCESS" in states and "CANCELLED" not in states:  # a newer commit often cancels it
        found.state = "passing"
    return found
