"""The budgets that take real time: a real `serve`, and a fake that is about as slow as GitHub."""

import os
import random
import tempfile
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.fake_github import FakeGitHub, Reply, check
from tests.fake_github.webhooks import SECRET, delivery
from tests.processes import Installation, wait_for

IDLE_SECONDS = 180
STATES = [("FAILURE", "failing"), (None, "pending"), ("SUCCESS", "passing")]


def assumed_seconds(request):
    """Not measured on GitHub: 0.3 s a request, and 40 ms more for each PR that it names."""
    return 0.3 + 0.04 * request.body.count(b"pullRequest(")


def add_quiet_repositories(github, count):
    names = [f"example/quiet{index}" for index in range(count)]
    for repo in map(github.repo, names):
        repo.clock = datetime.now(UTC) - timedelta(days=10)
        repo.open_stack([1, 2, 3], author="bob")
        repo.open_stack([4, 5], author=github.viewer)
        repo.clock = None
    return names


@contextmanager
def _serving(count):
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(folder) as app,
        FakeGitHub() as github,
    ):
        app.use_github(github.url)
        app.run("sync", *add_quiet_repositories(github, count))
        github.delay = assumed_seconds
        server = app.serve(GITHUB_WEBHOOK_SECRET=SECRET)
        yield github, server, app.client(server)


def rows():
    with _serving(1) as (_, server, _):
        one = _idle_cpu(server)
    with _serving(50) as (github, server, web):
        if one:
            yield (
                "50 quiet repositories: idle CPU, in times that of one",
                _idle_cpu(server) / one,
                2,
            )
        slow, hooked, opened, other = github.repos[:4]
        yield "Webhook to the API, worst of 6", _worst(web, hooked, 6, hook=True), 3, " s"
        yield "A re-run in focus to the API, worst of 6", _worst(web, opened, 6), 18, " s"
        _break_slowly(github, slow)
        yield "The same beside slow 502s, worst of 6", _worst(web, opened, 6), 18, " s"
        began = time.monotonic()
        other.edit(2, title="new")
        listed = f"/api/v1/repos/{other.name}/stacks"  # a list puts nothing in focus
        wait_for(lambda: '"new"' in web.get(listed).text, seconds=300)
        yield "A change in a quiet repository to the API", time.monotonic() - began, 88, " s"


def _worst(web, repo, times, hook=False):
    def shown():
        return web.get(f"/api/v1/repos/{repo.name}/pulls/2").json()["ci"]["state"]

    waits, rng = [], random.Random(1)
    for conclusion, state in (STATES * times)[:times]:
        time.sleep(rng.uniform(3, 8))
        began = time.monotonic()
        repo.set_checks(2, [check("pull / test", conclusion)])
        if hook:
            run = {"head_sha": repo.pulls[2]["headRefOid"]}
            body, headers = delivery(repo, "check_run", check_run=run)
            web.post("/webhooks/github", content=body, headers=headers).raise_for_status()
        wait_for(lambda state=state: shown() == state)
        waits.append(time.monotonic() - began)
    return max(waits)


def _break_slowly(github, repo):
    answer, name = github.answer, f'"{repo.name.partition("/")[2]}'.encode()

    def fail_for_one(request):
        if name + b'"' not in request.body and name + b"\\" not in request.body:
            return answer(request)
        time.sleep(10)
        return Reply(status=502)

    github.answer = fail_for_one


def _idle_cpu(server):
    """0 where there is no /proc to tell."""
    time.sleep(70)  # for the first poll
    before = _cpu_seconds(server.popen.pid)
    time.sleep(IDLE_SECONDS)
    return _cpu_seconds(server.popen.pid) - before


def _cpu_seconds(pid):
    """Of a process and its children."""
    folder = Path(f"/proc/{pid}")
    if not folder.exists():
        return 0
    ticks = (folder / "stat").read_text().rpartition(")")[2].split()[11:13]
    children = " ".join(path.read_text() for path in folder.glob("task/*/children")).split()
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK") + sum(map(_cpu_seconds, children))
