"""`python -m tests.benchmarks.checkout [SIZE...]` times the commands for a checkout.

Each is a whole process. GitHub is the fake, which answers at once and whose time is included.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import tests.settings  # noqa: F401  (cuts this process and its children off from real data)
from tests.benchmarks import generate
from tests.benchmarks.sync import fill
from tests.cli.running import Clone
from tests.fake_github import FakeGitHub
from tests.processes import Installation

RUNS = 3
REQUEST_BUDGET = 15
_CALL = [
    {"id": 1, "method": "initialize", "params": {
        "protocolVersion": "2025-06-18", "capabilities": {},
        "clientInfo": {"name": "benchmark", "version": "1"},
    }},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/call", "params": {"name": "stack", "arguments": {}}},
]  # fmt: skip


def main(sizes):
    print("| Repository | Stack | Command | Time | Its own CPU | Requests |")
    print("|---|--:|---|--:|--:|--:|", flush=True)
    for name in sizes:
        with FakeGitHub() as github, tempfile.TemporaryDirectory() as folder:
            repo = github.repo(generate.NAME)
            fill(github, repo, generate.SIZES[name])
            stacks = generate.stacks(generate.SIZES[name])
            open_numbers = [[p.number for p in s.pulls if p.state == "OPEN"] for s in stacks]
            usual = next(numbers for numbers in open_numbers if len(numbers) == 3)
            for numbers in (usual, max(open_numbers, key=len)):
                for row in _rows(github, repo, Path(folder, str(len(numbers))), numbers):
                    print(f"| {name} | {len(numbers)} PRs | {row} |", flush=True)


def _rows(github, repo, folder, numbers):
    folder.mkdir()
    clone = Clone(folder / "clone", generate.NAME)
    _add_other_branches(clone, 3 * len(repo.pulls))
    for number in numbers:
        clone.submitted(number)

    def row(name, work, runs=RUNS, budget=None):
        seconds, cpu, requests = [], [], []
        for _ in range(runs):
            began, used, before = time.monotonic(), _cpu_seconds(), len(github.requests)
            work()
            seconds.append(time.monotonic() - began)
            cpu.append(_cpu_seconds() - used)
            requests.append(len(github.requests) - before)
        over = " **over**" if budget and max(requests) > budget else ""
        return f"{name} | {median(seconds):.2f} s | {median(cpu):.2f} s | {max(requests)}{over}"

    def run(*arguments):
        done = app.run(*arguments, check=False)
        assert done.returncode in (0, 3, 4) and done.stdout, done.stderr

    with Installation(folder) as app:
        app.use_github(github.url)
        app.folder = clone.path
        yield row("`here`, empty home", lambda: run("here"), 1, REQUEST_BUDGET)
        for arguments in (["here"], ["show", "HEAD"], ["status"]):
            yield row(f"`{' '.join(arguments)}`, stored", lambda a=arguments: run(*a))
        yield row("`mcp`, start and one `stack` call", lambda: _call_a_tool(app))
        yield row("`wait --timeout 0`, one read of GitHub", lambda: run("wait", "--timeout", "0"))


def _add_other_branches(clone, count):
    """ghstack makes three for each PR, and a clone fetches everyone's."""
    trunk = clone.git("rev-parse", "HEAD")
    names = sorted(f"refs/remotes/origin/gh/others/{n}/head" for n in range(count))
    lines = ["# pack-refs with: peeled fully-peeled sorted ", *(f"{trunk} {n}" for n in names)]
    (clone.path / ".git" / "packed-refs").write_text("\n".join([*lines, ""]))


def _cpu_seconds():
    times = os.times()
    return times.children_user + times.children_system


def _call_a_tool(app):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(app.command("mcp"), env=app.env, cwd=app.folder, **pipes) as server:
        for message in _CALL:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin)
            if "id" in message:
                answer = server.stdout.readline()
    assert "local_commits" in answer, answer


if __name__ == "__main__":
    main(sys.argv[1:] or generate.SIZES)
