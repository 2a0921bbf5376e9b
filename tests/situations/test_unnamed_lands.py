"""Lands whose commit does not give the PR's number in the usual place."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from stackviz.snapshot import Comment, CommitSnapshot, PullSnapshot
from stackviz.stacks import repositories
from stackviz.stacks.rebuild import rebuild
from stackviz.stacks.store import save_pulls
from stackviz.stacks.trunk import save_commits
from tests.situations.builders import NAME, NOW, oid

SHA = oid(0)
SPR = {"head_ref": "spr/main/aa11bb22"}
REVERT = f"Revert it\n\nThis reverts commit {SHA}."
REAPPLY = f"Reapply it\n\nThis reverts commit {oid(1)}."


def said(body, author="ann"):
    return {"comments": [Comment(author=author, body=body)]}


def squash(title, first="One"):
    parts = (
        f"* {subject}\n\nghstack-source-id: {oid(n)}\n"
        f"Pull-Request: https://github.com/{NAME}/pull/{n}"
        for n, subject in enumerate([first, "Two"], 1)
    )
    return "\n\n".join([title, *parts])


@pytest.fixture
def repository(db):
    return repositories.ensure(NAME, default_branch="main")


def closed(**fields):
    usual = {"state": "CLOSED", "author": "ann", "head_sha": oid("head"), "base_ref": "main"}
    return PullSnapshot(number=1, title="One", **usual | fields)


@pytest.mark.parametrize("order", ["PR first", "PR last", "newest first"])
@pytest.mark.parametrize(
    ("fields", "messages", "state"),
    [
        ({"head_sha": SHA}, ["One"], "landed"),
        ({"head_sha": SHA}, ["One", REVERT], "closed"),
        ({"head_sha": SHA}, ["One", REVERT, REAPPLY], "landed"),
        ({"head_sha": SHA}, ["Other (#2)"], "closed"),
        ({"head_sha": SHA, "base_sha": SHA}, ["Other"], "closed"),
        ({"head_sha": SHA, "base_ref": "release/2.9"}, ["One"], "closed"),
        ({"head_sha": SHA, "state": "OPEN"}, ["One"], "open"),
        (SPR, ["One\n\ncommit-id:aa11bb22"], "landed"),
        (SPR, ["One\n\ncommit-id:aa11bb22", 'Revert "One"\n\ncommit-id:aa11bb22'], "closed"),
        (SPR | {"from_fork": True}, ["One\n\ncommit-id:aa11bb22"], "closed"),
        (said(f"Landed in {SHA[:9]}, thanks!"), ["Both (#2)"], "landed"),
        (said(f"Merged as https://github.com/{NAME}/commit/{SHA}"), ["One"], "landed"),
        (said(f"Landed in `{SHA}`"), ["Both (#2)", "Revert #2"], "closed"),
        (said(f"Landed in {SHA}", "eve"), ["One"], "closed"),
        (said(f"Landed in {oid('elsewhere')}"), ["One"], "closed"),
        ({}, [squash("Both (#3)")], "landed"),
        ({}, [squash("Both (#3)"), "Revert #3"], "closed"),
        ({}, [squash("Both (#3)"), "Revert #2"], "landed"),
        ({}, [squash("Both (#3)"), "Revert #1"], "closed"),
        ({}, [squash("Revert both (#3)")], "closed"),
        ({}, [squash("[Reland] Both (#3)")], "closed"),
        ({}, [squash("Both (#3)", 'Revert "One"')], "closed"),
        ({}, [squash("Both (#3)").replace("* ", "")], "closed"),
    ],
)
def test_a_closed_prs_land_is_found_in_any_order(repository, order, fields, messages, state):
    commits = [
        CommitSnapshot(oid=oid(n), message=message, committed_at=NOW + timedelta(days=n))
        for n, message in enumerate(messages)
    ]
    if order != "PR last":
        save_pulls(repository, [closed(**fields)])
    for commit in commits[::-1] if order == "newest first" else commits:
        save_commits(repository, [commit])
    save_pulls(repository, [closed(**fields)])
    assert repository.pulls.get(number=1).state == state


@pytest.mark.parametrize(("state", "count"), [("OPEN", 0), ("CLOSED", 1)])
def test_only_a_closed_pr_costs_a_query(repository, state, count):
    save_pulls(repository, [closed(state=state, **SPR, **said(f"Landed in {SHA}"))])
    with CaptureQueriesContext(connection) as queries:
        rebuild(repository, [1])
    assert sum("trunkcommit" in query["sql"] for query in queries) == count
