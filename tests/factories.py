"""Invented PRs for tests, as keyword factories."""

from datetime import UTC, datetime, timedelta

from stackviz.snapshot import (
    Ancestry,
    Checks,
    Comment,
    FailedCheck,
    OrigCommit,
    PullSnapshot,
    Review,
)

REPO = "acme/widgets"
NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)
PASSING = ["EasyCLA", "Lint / ruff", "pull / linux / build", "pull / linux / test"]


def at(minutes):
    return NOON + timedelta(minutes=minutes)


def sha(number, revision=0):
    return f"{revision:04x}{number:06x}".ljust(40, "a")


def stack_list(rows, own, version="0.14.0"):
    header = f"Stack from [ghstack](https://github.com/ezyang/ghstack/tree/{version})"
    lines = [f"* {'__->__ ' * (row == own)}#{row}" for row in reversed(rows)]
    return "\n".join([f"{header} (oldest at bottom):", *lines, ""])


def checks(failed=(), passed=PASSING, running=(), finished_at=NOON):
    """`failed` maps job names to excerpts."""
    failures = [
        FailedCheck(name=name, excerpt=excerpt, finished_at=finished_at)
        for name, excerpt in dict(failed).items()
    ]
    passed = [name for name in passed if name not in failed and name not in running]
    return Checks(
        sha=None,
        passed=passed,
        failed=failures,
        running=list(running),
        passed_count=len(passed),
        failed_count=len(failures),
        running_count=len(running),
    )


def comment(author, body, minutes=None):
    return Comment(author=author, body=body, created_at=None if minutes is None else at(minutes))


def review(author="rev", state="APPROVED", minutes=0, association=None):
    return Review(author=author, state=state, submitted_at=at(minutes), association=association)


def ancestry(*numbers, trees=()):
    """Bottom first, ending in the PR itself. `trees` overrides the tree of some."""
    return Ancestry(
        commits=[
            OrigCommit(
                oid=sha(number, 99),
                tree=dict(trees).get(number, f"tree-{number}"),
                message=f"Change\n\nPull-Request: https://github.com/{REPO}/pull/{number}",
            )
            for number in reversed(numbers)
        ]
    )


def pull(number, rows=None, **fields):
    """An open, approved, passing classic ghstack PR. `rows` is its list, bottom first."""
    defaults = {
        "title": f"Change {number}",
        "body": stack_list(rows or [number], number),
        "author": "ann",
        "state": "OPEN",
        "draft": False,
        "created_at": at(-60),
        "updated_at": NOON,
        "head_ref": f"gh/ann/{number}/head",
        "base_ref": f"gh/ann/{number}/base",
        "head_sha": sha(number),
        "labels": ["topic: not user facing"],
        "comments": [],
        "reviews": [review()],
        "checks": checks(),
    }
    return PullSnapshot(number=number, **(defaults | fields))


def stack(*numbers, **fields):
    return [pull(number, list(numbers), **fields) for number in numbers]


def sapling(number, rows, **fields):
    """A PR of a Sapling stack, from a fork."""
    body = "[//]: # (BEGIN SAPLING FOOTER)\n" + stack_list(rows, number).partition("\n")[2]
    plain = {"head_ref": f"pr{number}", "base_ref": "main", "from_fork": True}
    return pull(number, **(plain | {"body": body} | fields))
