"""What GitHub says about merging a PR. It works that out on demand, so few PRs share a query."""

from collections.abc import Collection, Mapping
from datetime import datetime

from stackviz.snapshot import AutoMerge, MergeState, NativeStack, QueueEntry, QueueRemoval
from stackviz.sources.checks import Run
from stackviz.sources.github import batches
from stackviz.sources.github.answer import Json, dig, login, moment, nodes
from stackviz.sources.github.pull_parts.merging import QUEUE, STACK_POSITION
from stackviz.sources.github.queries import PAGE, first, pull
from stackviz.sources.github.reads import Batch, Fragment
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.results import cursor_at, joined

_CONTEXTS = ("statusCheckRollup", "contexts")
_READS = 3  # the first read of an unknown status only makes GitHub start on it

STATUS = Fragment(
    name="MergeStatus",
    gives="GitHub's verdict on merging",
    needs="Pull requests",
    on="PullRequest",
    fields="mergeStateStatus",
)
REMOVALS = Fragment(
    name="QueueRemovals",
    gives="removals from the merge queue",
    needs="Pull requests and Contents",
    on="PullRequest",
    fields="""removals: timelineItems(last: 20, itemTypes: [REMOVED_FROM_MERGE_QUEUE_EVENT]) {
      nodes { ... on RemovedFromMergeQueueEvent { createdAt reason beforeCommit { oid } } } }""",
)
STACK = Fragment(
    name="NativeStack",
    belongs_to=STACK_POSITION,
    on="PullRequest",
    fields="""stack { baseRefName
      entries(first: 100) { nodes { position pullRequest { number } } } }""",
)
MERGE_STATES = Batch(
    name="MergeStates",
    gives="merge states",
    needs="Pull requests",
    largest=40,
    example=lambda example: _field(example.number, with_status=True),
)
REQUIRED = Batch(
    name="RequiredChecks",
    gives="which checks are required",
    needs="Checks and Commit statuses",
    largest=40,
    example=lambda example: _required_field(example.number, None),
)


def _field(number: int, *, with_status: bool) -> str:
    return pull(number, f"headRefOid {QUEUE} {REMOVALS} {STACK} {STATUS if with_status else ''}")


def _required_field(number: int, after: str | None) -> str:
    required = f"isRequired(pullRequestNumber: {number:d})"
    return pull(
        number,
        f"""statusCheckRollup {{ contexts({first(after)}) {{ {PAGE} nodes {{
          ... on StatusContext {{ context {required} }}
          ... on CheckRun {{ name {required}
            checkSuite {{ workflowRun {{ workflow {{ name }} }} }} }} }} }} }}""",
    )


def fetch_merge_states(
    remote: Remote, numbers: Collection[int], with_status: Collection[int]
) -> dict[int, MergeState]:
    """Without `required_checks`, and without the failures of the queue's commits."""
    fields = {number: _field(number, with_status=number in with_status) for number in numbers}
    results = batches.each(remote, MERGE_STATES, fields)
    states = {number: _state(found.value) for number, found in results.items() if found.value}
    for _ in range(_READS - 1):
        unknown = [number for number, state in states.items() if state.status == "UNKNOWN"]
        fields = {number: pull(number, f"headRefOid {STATUS}") for number in unknown}
        for number, found in batches.each(remote, MERGE_STATES, fields).items():
            if dig(found.value, "headRefOid") == states[number].sha:
                states[number].status = dig(found.value, "mergeStateStatus") or "UNKNOWN"
    return states


def _state(node: Json) -> MergeState:
    state = MergeState(sha=node["headRefOid"], status=node.get("mergeStateStatus"))
    if entry := node.get("mergeQueueEntry"):
        at = moment(entry.get("enqueuedAt"))
        state.queue_entry = QueueEntry(position=entry["position"], state=entry["state"], at=at)
    if request := node.get("autoMergeRequest"):
        at = moment(request.get("enabledAt"))
        state.auto_merge = AutoMerge(at=at, actor=login(request, "enabledBy"))
    state.queue_removals = [
        QueueRemoval(
            at=datetime.fromisoformat(event["createdAt"]),
            reason=event.get("reason"),
            sha=dig(event, "beforeCommit", "oid"),
        )
        for event in nodes(node.get("removals")) or []
        if "createdAt" in event
    ]
    if entries := nodes(dig(node, "stack", "entries")):
        entries.sort(key=lambda entry: entry["position"])
        numbers = [entry["pullRequest"]["number"] for entry in entries if entry.get("pullRequest")]
        state.stack = NativeStack(trunk=node["stack"]["baseRefName"], pulls=numbers)
    return state


def fetch_required_checks(remote: Remote, numbers: Collection[int]) -> Mapping[int, list[str]]:
    found = batches.each_paged(remote, REQUIRED, numbers, _required_field, cursor_at(*_CONTEXTS))
    return {
        number: sorted({_name(check) for check in checks if check.get("isRequired")})
        for number, pages in found.items()
        if (checks := joined(pages, *_CONTEXTS)) is not None
    }


def _name(check: Json) -> str:
    workflow = dig(check, "checkSuite", "workflowRun", "workflow", "name")
    return Run(name=check.get("name") or check["context"], workflow=workflow).full_name
