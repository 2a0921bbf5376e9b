"""Invented situations, in the corpus's form."""

import hashlib
import json
from datetime import UTC, datetime, timedelta

from stackviz.stacks import repositories
from tests.factories import stack_list
from tests.situations.replay import replay

NAME = "example/widgets"
NOW = datetime(2027, 1, 4, 16, tzinfo=UTC)
BOT = {".github/pytorch-probot.yml": "mergebot: True\n"}
EXIT = "##[error]Process completed with exit code 1.\n"


def ago(minutes):
    return (NOW - timedelta(minutes=minutes)).strftime("%Y-%m-%dT%H:%M:%SZ")


def oid(*name):
    return hashlib.sha1(repr(name).encode()).hexdigest()


def job(name, conclusion="SUCCESS", **fields):
    """Without a conclusion it is still running."""
    workflow, _, name = name.rpartition(" / ")
    status = "COMPLETED" if conclusion else "IN_PROGRESS"
    return {
        "__typename": "CheckRun",
        "workflowName": workflow or "pull",
        "name": name,
        "status": status,
        "conclusion": conclusion,
        **fields,
    }


def failing(name, *tests, message="assert 1 == 2", **fields):
    lines = "".join(f"FAILED tests/test_a.py::{test} - {message}\n" for test in tests)
    return job(name, "FAILURE", **{"log": lines + EXIT, **fields})


def pull(number, *checks, author="ann", rows=None, push=0, **fields):
    """Open and approved. With `rows` it is a ghstack PR."""
    branches = {"headRefName": f"topic-{number}", "baseRefName": "main"}
    if rows:
        branches = {
            "headRefName": f"gh/{author}/{number}/head",
            "baseRefName": f"gh/{author}/{number}/base",
            "body": stack_list(rows, number),
        }
    approval = {"author": {"login": "rev"}, "authorAssociation": "MEMBER", "state": "APPROVED"}
    return {
        "number": number,
        "title": f"Change {number}",
        "url": f"https://github.com/{NAME}/pull/{number}",
        "state": "OPEN",
        "author": {"login": author},
        "headRefOid": oid(number, push),
        "createdAt": ago(900),
        "updatedAt": ago(60 - push),
        "labels": [{"name": "topic: not user facing"}],
        "reviews": [approval | {"submittedAt": ago(800)}],
        "statusCheckRollup": list(checks),
        **branches,
        **fields,
    }


def trunk(*checks):
    """A commit of main for each list of checks, oldest first. `oid("main", n)` names them."""
    shas = [oid("main", index) for index in range(len(checks))]
    commits = {
        sha: {
            "parents": shas[index - 1 : index] if index else [],
            "message": f"Work {index}",
            "committedDate": ago(700 - 10 * index),
        }
        for index, sha in enumerate(shas)
    }
    by_commit = dict(zip(shas, checks, strict=True))
    return {"commits": commits, "checks": by_commit, "refs": {"main": shas[-1]}}


def step(*pulls, **more):
    return {"pulls": list(pulls), **more}


def play(github, folder, *steps, via="sync"):
    """Returns the stored PRs by number."""
    steps = json.loads(json.dumps(steps))  # so that no two PRs share a check
    replay({"repo": NAME, "now": NOW.isoformat(), "via": via, "steps": steps}, github, folder)
    return {row.number: row for row in repositories.find(NAME).pulls.select_related("stack")}
