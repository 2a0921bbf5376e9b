"""What is timed as whole processes, from start to exit."""

import itertools
import json
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack

import httpx
from django.conf import settings

from stackviz.sources.demo import NAME
from tests.benchmarks import generate
from tests.benchmarks.cases import Case
from tests.processes import Installation

IMPORTED = generate.Size(open=200, finished=800)


def cases(size) -> Iterator[Case]:
    for arguments in (
        ["--version"],
        ["show", NAME, str(size.finished + 1)],
        ["status", NAME, "--author", generate.VIEWER],
        ["status", NAME],
        ["status", NAME, "--json"],
    ):
        name = " ".join(arguments).replace(NAME, "REPO")
        yield Case(f"`stackviz {name}`", None, lambda arguments=arguments: _run(*arguments))
    names = (f"imported/copy{n}" for n in itertools.count())
    export = _export()
    yield Case(
        f"`stackviz import`, {sum(IMPORTED):,} PRs",
        None,
        lambda: _run("import", export, "--repo", next(names)),
    )
    yield from _first_page()


def _run(*arguments):
    subprocess.run(Installation.command(*arguments), check=True, capture_output=True)


def _first_page() -> Iterator[Case]:
    numbers = itertools.count()

    def start():
        fresh = running.enter_context(Installation(settings.HOME / f"fresh{next(numbers)}"))
        server = fresh.serve("--demo", "--no-browser")
        httpx.get(f"{server.url}/{NAME}/").raise_for_status()

    with ExitStack() as running:
        name = "`stackviz serve --demo`, from no database to the board"
        yield Case(name, None, start, before=running.close)


def _export():
    """A file in the form of `gh pr list --json`."""
    pulls = [_as_gh(pull) for stack in generate.stacks(IMPORTED) for pull in stack.pulls]
    path = settings.HOME / "export.json"
    path.write_text(json.dumps(pulls, default=lambda moment: moment.isoformat()))
    return path


def _as_gh(pull):
    failed = {check.name for check in pull.checks.failed} if pull.checks else set()
    return {
        "number": pull.number,
        "title": pull.title,
        "body": pull.body,
        "author": {"login": pull.author},
        "state": pull.state,
        "createdAt": pull.created_at,
        "updatedAt": pull.updated_at,
        "headRefName": pull.head_ref,
        "headRefOid": pull.head_sha,
        "baseRefName": pull.base_ref,
        "labels": [{"name": label} for label in pull.labels],
        "comments": [
            {"author": {"login": each.author}, "body": each.body, "createdAt": each.created_at}
            for each in pull.comments
        ],
        "statusCheckRollup": [
            {
                "__typename": "CheckRun",
                "name": job,
                "status": "COMPLETED",
                "conclusion": "FAILURE" if job in failed else "SUCCESS",
            }
            for job in (generate.JOBS if pull.checks else [])
        ],
    }
