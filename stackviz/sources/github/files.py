"""The paths that a PR changes."""

from stackviz.sources.github import batches
from stackviz.sources.github.queries import PAGE, first, pull
from stackviz.sources.github.reads import Batch
from stackviz.sources.github.remote import Remote
from stackviz.sources.github.results import at_head, cursor_at, joined

FILES = Batch(
    name="Files",
    gives="changed files",
    needs="Contents",
    largest=50,
    example=lambda example: _field(example.number, None),
)


def _field(number: int, after: str | None) -> str:
    return pull(number, f"headRefOid files({first(after)}) {{ {PAGE} nodes {{ path }} }}")


def fetch_files(remote: Remote, heads: dict[int, str]) -> dict[int, list[str]]:
    """The changed paths of each PR that is still at the given head."""
    found = batches.each_paged(remote, FILES, heads, _field, cursor_at("files"))
    return {
        number: [file["path"] for file in files]
        for number, pages in found.items()
        if (files := joined(pages, "files")) is not None and at_head(pages, heads[number])
    }
