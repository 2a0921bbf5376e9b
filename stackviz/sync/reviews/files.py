"""Reading the paths of open PRs that change too many files to be read with the PR."""

from django.utils import timezone

from stackviz.snapshot import PullSnapshot
from stackviz.sources.github.files import fetch_files
from stackviz.sync.due_steps import PullStep
from stackviz.sync.session import Session


def _read(session: Session, numbers: list[int]) -> None:
    """A push forgets the stored paths, so those that are stored are the head's."""
    pulls = session.open_snapshots(numbers)
    heads = {pull.number: pull.head_sha for pull in pulls if pull.head_sha and pull.files is None}
    observed_at, found = timezone.now(), fetch_files(session.remote, heads)
    session.save_extras(
        [PullSnapshot(number=n, observed_at=observed_at, files=paths) for n, paths in found.items()]
    )


read = PullStep("files", _read, batch=100)
