"""The open issues that announce trouble with CI."""

import msgspec

from stackviz.snapshot import Incident
from stackviz.sources.github.answer import Json, nodes
from stackviz.sources.github.parts import RepositoryPart


def _read(repository: Json) -> Json:
    if (issues := nodes(repository.get("issues"))) is None:
        return {}
    incidents = [
        Incident(title=issue["title"], url=issue["url"], blocking=_blocks(issue))
        for issue in issues
    ]
    return {"incidents_json": msgspec.json.encode(incidents).decode()}


def _blocks(issue: Json) -> bool:
    return any(label["name"].lower() == "merge blocking" for label in nodes(issue["labels"]) or [])


INCIDENTS = RepositoryPart(
    name="Incidents",
    gives="CI incidents",
    needs="Issues",
    fields="""issues(first: 20, states: [OPEN], labels: ["ci: sev"]) {
      nodes { title url labels(first: 100) { nodes { name } } } }""",
    read=_read,
)
