"""`python -m tests.benchmarks` prints every budget beside its measurement, as Markdown."""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from statistics import median

import tests.settings  # noqa: F401  (cuts this process and its children off from real data)
from tests.benchmarks import generate
from tests.processes import Installation

TIMES = 10
ROUNDS = 8
GROWTH_BUDGET = 1.3
# A filter or a report may grow with its matches, up to this many floors.
MATCHES_BUDGET = 20
GROWS_WITH_MATCHES = ("Board, All", "Board, `")


def main():
    options = _options()
    servers = {"SQLite": ""} | ({"PostgreSQL": options.postgresql} if options.postgresql else {})
    runs = {name: _measure(url, options) for name, url in servers.items()}
    first = runs["SQLite"]
    budgeted = [name for name, (budget, *_) in first["base"].items() if budget]
    others = [name for name in first["base"] if name not in budgeted]
    print(_setting(runs, options.size))
    _pages("Budgets", budgeted, runs)
    _pages("Other pages", others, runs)
    rows = [
        [name, *(f"{run['commands'][name][1]:.2f} s" for run in runs.values())]
        for name in first["commands"]
    ]
    _table("Commands", ["Whole process", *runs], rows)
    if not (options.only or options.no_sync):
        _sync(options.size)


def _options():
    parser = argparse.ArgumentParser("python -m tests.benchmarks")
    parser.add_argument("--size", choices=generate.SIZES, default="large")
    parser.add_argument("--postgresql", metavar="URL", help="also measure on this server")
    parser.add_argument("--quick", action="store_true", help="leave out ten times the data")
    parser.add_argument("--no-sync", action="store_true", help="leave out syncing, the slowest")
    parser.add_argument("--passes", type=int, default=5, metavar="N")
    parser.add_argument("--only", default="", metavar="TEXT", help="rows whose name holds this")
    return parser.parse_args()


def _measure(postgresql, options):
    """Each row's budget, seconds and floors: the medians of several passes."""
    sizes = {"base": 1} | ({} if options.quick else {"grown": TIMES})
    with ExitStack() as stack:
        runs = {name: _start(stack, postgresql, options, times) for name, times in sizes.items()}
        figures, *_ = [json.loads(run.stdout.readline()) for run in runs.values()]
        figures |= _rows(runs, "pages", options.passes)
        figures |= _rows({"commands": runs["base"]}, "commands", 1)
    floors = [seconds / floors for _, seconds, floors in figures["base"].values()]
    return figures | {"floor": median(floors or [0])}


def _start(stack, postgresql, options, times):
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    installation = stack.enter_context(Installation(folder, postgresql))
    task = {"size_name": options.size, "times": times, "rounds": ROUNDS, "only": options.only}
    command = [sys.executable, "-m", "tests.benchmarks.run", json.dumps(task)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return stack.enter_context(subprocess.Popen(command, env=installation.env, **pipes))


def _rows(runs, kind, passes):
    samples = {size: defaultdict(list) for size in runs}
    while passes:
        for size, run in runs.items():
            print(kind, file=run.stdin, flush=True)
            if row := json.loads(run.stdout.readline()):
                samples[size][row[0], row[1]].append(row[2:])
        passes -= row is None
    return {
        size: {
            name: [budget, *map(median, zip(*timings, strict=True))]
            for (name, budget), timings in rows.items()
        }
        for size, rows in samples.items()
    }


def _setting(runs, size_name):
    size = generate.SIZES[size_name]
    lines = [
        f"{size_name.title()}: {size.open:,} open and {size.finished:,} finished PRs. "
        f"Python {platform.python_version()} on {platform.system()} {platform.machine()}, "
        f"{os.cpu_count()} cores.\n"
    ]
    lines += [
        f"- {name} {run['version'][0]}.{run['version'][1]}: "
        f"the floor is {run['floor'] * 1000:.1f} ms, and storing every PR took {run['load']:.0f} s."
        for name, run in runs.items()
    ]
    return "\n".join(lines)


def _pages(title, names, runs):
    first = runs["SQLite"]
    headings = ["Floors", "Budget", *runs]
    if "grown" in first:
        headings += [f"{TIMES}× data, {name}" for name in runs]
    rows = []
    for name in names:
        budget = first["base"][name][0]
        cells = [_cell(run["base"][name][2], budget) for run in runs.values()]
        cells += [_grown_cell(name, run) for run in runs.values() if "grown" in run]
        rows.append([name, f"{budget:g}" if budget else "", *cells])
    _table(title, headings, rows)


def _grown_cell(name, run):
    (budget, _, base), grown = run["base"][name], run["grown"][name][2]
    if budget and not name.startswith(GROWS_WITH_MATCHES):
        return _cell(grown / base, GROWTH_BUDGET, "×")
    return _cell(grown, MATCHES_BUDGET)


def _cell(value, budget, unit=""):
    return f"**{value:.2f}{unit} over**" if budget and value > budget else f"{value:.2f}{unit}"


def _sync(size_name):
    print("\n### Sync\n", flush=True)
    subprocess.run([sys.executable, "-m", "tests.benchmarks.sync", size_name], check=True)
    print("\n### In a checkout\n", flush=True)
    subprocess.run([sys.executable, "-m", "tests.benchmarks.checkout", size_name], check=True)


def _table(title, headings, rows):
    if rows:
        print(f"\n### {title}\n")
        for row in (headings, ["---", *["--:"] * (len(headings) - 1)], *rows):
            print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
