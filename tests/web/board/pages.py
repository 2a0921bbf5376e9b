"""Invented stacks, and ways to read the pages that show them."""

from stackviz.stacks import store
from stackviz.stacks.models import PullRequest
from stackviz.sync.models import ServerToken
from tests.factories import REPO, checks, pull, review, stack
from tests.web.html import parse, text

ROOT = f"/{REPO}/"
BROKEN = {"pull / linux / test": "FAILED test/test_conv.py::TestConv::test_stride - AssertionError"}


def save(repository, snapshots):
    store.save_pulls(repository, snapshots, quiet=True)
    repository.refresh_from_db()


def team_at_work():
    rows = [1, 2, 3]
    return [
        pull(1, rows, title="Fuse epilogues"),
        pull(2, rows, title="Lower convolutions", checks=checks(BROKEN)),
        pull(3, rows, title="Enable fusion", checks=checks(BROKEN)),
        pull(
            10,
            title="Cache keys",
            author="bob",
            labels=["ci: sev, bad"],
            reviews=[review(minutes=5)],
        ),
        *stack(20, 21, 22, 23, author="cy", reviews=[], review_requests=["ann"]),
        pull(30, title="Sketch", author="bob", draft=True),
        pull(40, title="Abandoned", state="CLOSED"),
    ]


def be(login):
    """Make this login the owner of the server's token, and so the local viewer."""
    ServerToken.objects.all().delete()
    ServerToken.objects.create(login=login)


def stack_id(number):
    return PullRequest.objects.get(number=number).stack_id


def groups_of(response):
    """The lowest PR of each stack on a board, by group."""

    def lowest(row):
        members = PullRequest.objects.filter(stack=row["id"].removeprefix("row-"))
        return members.earliest("number").number

    return {
        group["id"].removeprefix("group-"): [lowest(row) for row in group.select(".row")]
        for group in parse(response).select(".group")
    }


def row_of(response, number):
    """The verb, the person and the reason in the row of that PR's stack."""
    row = parse(response).find(id=f"row-{stack_id(number)}")
    return [text(row.select_one(part)) for part in (".verb", ".actor", ".reason")]
