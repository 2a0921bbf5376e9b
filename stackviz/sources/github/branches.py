"""Finding a stack by its branches, where no list in a PR's text names its members."""

from collections.abc import Iterable

import networkx

from stackviz.sources.github import batches
from stackviz.sources.github.answer import Json, nodes
from stackviz.sources.github.queries import quoted
from stackviz.sources.github.reads import Batch
from stackviz.sources.github.remote import Remote

_ROUNDS = 3

BY_BRANCH = Batch(
    name="ByBranch", largest=60, example=lambda example: _field("head", example.head_ref)
)


def _field(end: str, branch: str) -> str:
    where = f"{end}RefName: {quoted(branch)}, " if branch else ""
    return f"""pullRequests({where}first: 100, states: [OPEN],
      orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
        nodes {{ number headRefName baseRefName isCrossRepository }} }}"""


def pulls_around(remote: Remote, branches: Iterable[str], trunk: str) -> dict[int, str]:
    """The open PRs from these branches and those stacked with them, with their head branches."""
    start = set(branches) - {trunk, ""}
    known: dict[int, Json] = {}
    reached, asked = set(start), set[str]()
    # The last changed PRs come along free, and usually save a request for each level.
    fields = {("", ""): _field("", "")}
    for _ in range(_ROUNDS):
        if reached <= asked:
            break
        fields |= {(e, b): _field(e, b) for b in sorted(reached - asked) for e in ("head", "base")}
        asked |= reached
        for result in batches.each(remote, BY_BRANCH, fields).values():
            known |= {pull["number"]: pull for pull in nodes(result.value) or []}
        fields, reached = {}, _connected(known.values(), start, trunk)
    return {
        number: pull["headRefName"]
        for number, pull in known.items()
        if pull["headRefName"] in (start if pull["isCrossRepository"] else reached)
    }


def _connected(pulls: Iterable[Json], start: set[str], trunk: str) -> set[str]:
    """A PR joins its two branches. A shared base that is no PR's head joins nothing."""
    own = [pull for pull in pulls if not pull["isCrossRepository"]]
    heads = {pull["headRefName"] for pull in own} - {trunk}
    graph: networkx.Graph[str] = networkx.Graph()
    graph.add_nodes_from(start)
    graph.add_edges_from(
        (pull["headRefName"], pull["baseRefName"]) for pull in own if pull["baseRefName"] in heads
    )
    reached = set().union(*(networkx.node_connected_component(graph, name) for name in start))
    bases = {pull["baseRefName"] for pull in own if pull["headRefName"] in reached}
    return (reached | bases) - {trunk}
