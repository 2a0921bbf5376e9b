"""`python -m tests.benchmarks.sync [SIZE]` prints the sync's budgets beside their measurements.

GitHub is the fake, which charges points by GitHub's formula. Where they went goes to stderr.
"""

import os
import re
import sys
import tempfile
import time
from pathlib import Path

import django

import tests.settings  # noqa: F401  (cuts this process and its children off from real data)
from tests.benchmarks import generate, sync_live
from tests.fake_github import FakeGitHub
from tests.processes import Installation


def main(size):
    """`size` is one of generate.SIZES, or "live" for the rows that take real time."""
    print("| Sync | Measured | Budget |\n|---|--:|--:|", flush=True)
    if size == "live":
        for row in sync_live.rows():
            _row(*row)
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(folder) as app,
        FakeGitHub() as github,
    ):
        repo = github.repo(generate.NAME)
        fill(github, repo, generate.SIZES[size])
        app.use_github(github.url)
        app.env["STACKVIZ_HISTORY_DAYS"] = "0"  # the backfill is outside the budget
        _share_database(app)
        _first_sync(app, github, repo)
        github.requests.clear()
        app.run("sync")
        _row("A second `stackviz sync`: points", github.points, None)
        from tests.benchmarks import sync_hours

        for row in sync_hours.rows(github, repo):
            _row(*row)


def _row(name, value, budget, unit=""):
    measured = f"{value:,.{0 if value >= 10 or value == int(value) else 1}f}{unit}"
    measured = f"**{measured} over**" if budget and value > budget else measured
    print(f"| {name} | {measured} | {f'{budget:,}{unit}' if budget else ''} |", flush=True)


def fill(github, repo, size):
    stacks = list(generate.stacks(size))
    pulls = [pull for stack in stacks for pull in stack.pulls]
    repo.load_snapshots(pulls, [commit for stack in stacks for commit in stack.commits])
    repo.files[".github/merge_rules.yaml"] = generate.MERGE_RULES
    repo.files[".github/pytorch-probot.yml"] = "mergebot: True\n"
    github.viewer = generate.VIEWER


def _share_database(app):
    from stackviz.server import database

    os.environ.update(app.env, DJANGO_SETTINGS_MODULE="stackviz.settings")
    for name in [name for name in sys.modules if name.startswith("stackviz.settings")]:
        del sys.modules[name]  # tests.settings has read them with another home
    django.setup()
    database.prepare()


def _first_sync(app, github, repo):
    from stackviz.stacks.models import PullRequest

    own = [
        number
        for number, pull in repo.pulls.items()
        if pull["state"] == "OPEN" and pull["author"]["login"] == github.viewer
    ]
    missing_before = []

    def look():
        missing_before.append(
            len(own) - PullRequest.objects.filter(number__in=own, state="open").count()
        )

    github.faults.extend([look] * 40)
    began, peak = time.monotonic(), 0
    process = app.start("sync", repo.name)
    while process.popen.poll() is None:
        peak = max(peak, _peak_megabytes(process.popen.pid))
        time.sleep(0.1)
    assert process.popen.returncode == 0, process.output
    github.faults.clear()
    print(github.spending, file=sys.stderr)
    _row("First sync: GraphQL requests", len(github.requests) - github.rest_requests, None)
    _row("First sync: REST requests", github.rest_requests, None)
    _row("First sync: points", github.points, 750)
    _row(f"First sync: requests until the owner's {len(own)} PRs show", missing_before.index(0), 10)
    if peak:
        _row("First sync: memory", peak, 250, " MB")
    _row("First sync: time, the fake's included", time.monotonic() - began, None, " s")


def _peak_megabytes(pid):
    """Only Linux tells a process's own peak, apart from the parent's that it was forked with."""
    status = Path(f"/proc/{pid}/status")
    found = status.exists() and re.search(r"VmHWM:\s*(\d+)", status.read_text())
    return int(found[1]) / 1024 if found else 0


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "large")
