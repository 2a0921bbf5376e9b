"""How many lines a PR changes, and in which files."""

from stackviz.sources.github.answer import Json, next_cursor, nodes
from stackviz.sources.github.parts import PullPart
from stackviz.sources.github.queries import PAGE, first

SIZE = PullPart(
    name="Size",
    gives="the sizes of PRs",
    needs="Pull requests",
    fields="additions deletions",
    read=lambda pull: {"additions": pull["additions"], "deletions": pull["deletions"]},
)


def _read_paths(pull: Json) -> Json:
    """A list of several pages is left to a later step, so that it holds up no other PR."""
    files = nodes(pull.get("files"))
    if files is None or next_cursor(pull["files"]) or pull["state"] != "OPEN":
        return {}
    return {"files": [file["path"] for file in files]}


FIRST_FILES = PullPart(
    name="FirstFiles",
    gives="the files of small PRs",
    needs="Contents",
    fields=f"files({first(None)}) {{ {PAGE} nodes {{ path }} }}",
    read=_read_paths,
)
