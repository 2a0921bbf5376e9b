"""Invented PRs on the fake GitHub, and what stackviz makes of them."""

from tests.fake_github.repository import check
from tests.sync.helpers import pull, sync


def approval(login="rev", association="MEMBER", state="APPROVED"):
    return {
        "author": {"login": login},
        "authorAssociation": association,
        "state": state,
        "submittedAt": "2023-01-01T00:00:00Z",
    }


def thread(resolved):
    said = {
        "author": {"login": "rev"},
        "body": "Why?",
        "url": "https://github.example/1",
        "authorAssociation": "MEMBER",
    }
    dates = dict.fromkeys(["createdAt", "updatedAt"], "2023-01-01T00:00:00Z")
    return {"path": "a.py", "isResolved": resolved, "comments": [said | dates]}


def plain(repo, number=1, checks=(), **fields):
    """An approved PR for the default branch, whose unit tests pass unless `checks` are given."""
    runs = list(checks) or [check("CI / unit")]
    return repo.open(number, **{"reviews": [approval()], "statusCheckRollup": runs, **fields})


def ghstack(repo, *numbers, **fields):
    repo.open_stack(list(numbers))
    for number in numbers:
        labels = [{"name": "topic: not user facing"}]
        repo.edit(number, **{"reviews": [approval()], "labels": labels, **fields})


def merge_by_button(repo, numbers, reviewed=True):
    for number in numbers:
        plain(repo, number, reviews=[approval()] if reviewed else [])
        repo.commit(f"Change {number} (#{number})")
        at = repo.tick()
        repo.edit(number, state="MERGED", mergedAt=at, closedAt=at)


def land_by_bot(repo, numbers):
    for number in numbers:
        plain(repo, number, labels=[{"name": "Merged"}])
        repo.land(number)


def land_by_ghstack(repo, number):
    ghstack(repo, number)
    repo.commit(f"Change {number} (#{number})\n\nPull-Request: {repo.pull_url(number)}")
    at = repo.tick()
    repo.edit(number, state="MERGED", mergedAt=at, closedAt=at)


def stack_of(number=1):
    return pull(number).stack.answer


def synced(number=1):
    sync()
    return stack_of(number)


def kinds(number=1):
    return [blocker.kind for blocker in pull(number).answer.blockers]
