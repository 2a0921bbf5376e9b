"""A repository's state, in the shapes of `gh --json`, and the things that happen to it."""

import hashlib
import itertools
from copy import deepcopy
from datetime import UTC, datetime, timedelta

from tests.fake_github import subjects
from tests.fake_github.snapshots import stamp, store_commits, store_pull

UNDATED = "2023-01-01T00:00:00Z"
_ids = itertools.count(5_000_000_000)  # real job ids pass 32 bits


def new_oid():
    return hashlib.sha1(str(next(_ids)).encode()).hexdigest()


def check(name, conclusion="SUCCESS", run=1, **fields):
    """A check run called "workflow / job". Without a conclusion it is still running."""
    workflow, _, job = name.partition(" / ") if " / " in name else ("", "", name)
    key = fields.get("databaseId") or next(_ids)
    return {
        "__typename": "CheckRun",
        "name": job,
        "workflowName": workflow,
        "status": "COMPLETED" if conclusion else "IN_PROGRESS",
        "conclusion": conclusion,
        "databaseId": key,
        "detailsUrl": f"https://github.example/actions/runs/{run}/job/{key}",
        **fields,
    }


def status(context, state="SUCCESS"):
    return {"__typename": "StatusContext", "context": context, "state": state}


class FakeRepository:
    def __init__(self, name):
        self.name, self.id = name, next(_ids) % 1_000_000 + 1
        self.private = False
        self.default_branch = "main"
        self.pulls, self.commits, self.refs = {}, {}, {}
        self.commit_checks = {}  # by oid, for commits that are no PR's head
        self.files = {}  # path: text
        self.issues = []  # open ones: {"title", "url", "labels": [name]}
        self.clock = None  # a datetime that stands in for the present
        self._last = datetime.fromtimestamp(0, UTC)
        self.commit("Initial commit", at="2015-01-01T00:00:00Z")
        for prepare in subjects.each("prepare"):
            prepare(self)

    def tick(self):
        """The present, and always a second later than last time."""
        now = self.clock or datetime.now(UTC)
        self._last = max(now.replace(microsecond=0), self._last + timedelta(seconds=1))
        return stamp(self._last)

    def load(self, pulls):
        """Add or replace PRs. What a saved file lacks gets a plain value."""
        for given in deepcopy(list(pulls)):
            number = given["number"]
            dates = [comment["createdAt"] for comment in given.get("comments", [])] or [UNDATED]
            pull = {
                "title": f"Change {number}",
                "body": "",
                "state": "OPEN",
                "isDraft": False,
                "author": {"login": "ann"},
                "createdAt": min(dates),
                "updatedAt": max(dates),
                "headRefName": f"change-{number}",
                "headRefOid": new_oid(),
                "baseRefName": self.default_branch,
                "isCrossRepository": False,
                "mergeable": "MERGEABLE",
                **{name: [] for name in ("labels", "comments", "reviews", "reviewRequests")},
                **{name: [] for name in ("files", "statusCheckRollup")},
                **given,
            }
            if "timeline" not in pull:
                closed = {"__typename": "ClosedEvent", "createdAt": pull.get("closedAt")}
                pull["timeline"] = [closed] if pull.get("closedAt") else []
            self.pulls[number] = pull

    def load_step(self, scenario, step):
        self.commits, self.refs = deepcopy(scenario["commits"]), dict(step["refs"])
        self.load(step["pulls"])

    def load_snapshots(self, pulls, commits=()):
        store_commits(self, commits)
        for snapshot in pulls:
            store_pull(self, snapshot)
            for store in subjects.each("store_snapshot"):
                store(self, snapshot)

    def open(self, number, **fields):
        now = self.tick()
        self.load([{"number": number, "createdAt": now, "updatedAt": now, **fields}])
        return self.pulls[number]

    def open_stack(self, numbers, author="ann", checks=None):
        """A classic ghstack stack, bottom first. `checks` gives each PR's check runs."""
        under = self.refs[self.default_branch]
        for number in numbers:
            rows = [f"* {'__->__ ' * (n == number)}#{n}" for n in reversed(numbers)]
            header = "Stack from [ghstack](https://github.com/ezyang/ghstack) (oldest at bottom):"
            branch = f"gh/{author}/{number}"
            message = f"Change {number}\n\nPull-Request: {self.pull_url(number)}"
            under = self.commit(message, branch=f"{branch}/orig", parent=under)
            self.open(
                number,
                body="\n".join([header, *rows, "", "About the change."]),
                author={"login": author},
                headRefName=f"{branch}/head",
                baseRefName=f"{branch}/base",
                statusCheckRollup=checks() if checks else [check("pull / test")],
            )

    def pull_url(self, number):
        return f"https://github.com/{self.name}/pull/{number}"

    def edit(self, number, **fields):
        self.pulls[number].update({"updatedAt": self.tick(), **fields})

    def comment(self, number, author, body, association="MEMBER"):
        self.edit(number)
        comment = {"author": {"login": author}, "body": body, "authorAssociation": association}
        comment |= {"createdAt": self.pulls[number]["updatedAt"], "fullDatabaseId": next(_ids)}
        self.pulls[number]["comments"].append(comment)
        return comment

    def edit_comment(self, comment, body):
        """Leaves the PR's `updatedAt` alone, as GitHub may."""
        comment.update(body=body, updatedAt=self.tick())

    def review(self, number, author, state="APPROVED"):
        self.edit(number)
        pull = self.pulls[number]
        review = {"author": {"login": author}, "state": state, "submittedAt": pull["updatedAt"]}
        pull["reviews"].append(review)

    def set_checks(self, number, checks):
        """Checks never move `updatedAt`."""
        self.pulls[number]["statusCheckRollup"] = list(checks)

    def push(self, number, checks=()):
        head = self.commit("[ghstack-poisoned]", branch=self.pulls[number]["headRefName"])
        self.edit(number, headRefOid=head, statusCheckRollup=list(checks))
        return head

    def commit(self, message, branch=None, parent=None, at=None):
        oid, branch = new_oid(), branch or self.default_branch
        parent = parent or self.refs.get(branch)
        self.commits[oid] = {
            "parents": [parent] if parent else [],
            "message": message,
            "committedDate": at or self.tick(),
            "tree": new_oid(),
        }
        self.refs[branch] = oid
        return oid

    def close(self, number, closer=None):
        at = self.tick()
        event = {"__typename": "ClosedEvent", "createdAt": at, "closer": closer}
        self.pulls[number]["timeline"].append(event)
        self.edit(number, state="CLOSED", closedAt=at, updatedAt=at)

    def land(self, number):
        """As PyTorch's merge bot does it: a commit on the trunk closes the PR."""
        title = self.pulls[number]["title"]
        oid = self.commit(f"{title} (#{number})\n\nPull Request resolved: {self.pull_url(number)}")
        self.close(number, oid)
        return oid

    def revert(self, number, oid, by="sam", reason="it broke the build"):
        self.commit(
            f'Revert "{self.pulls[number]["title"]} (#{number})"\n\nThis reverts commit {oid}.\n\n'
            f"Reverted {self.pull_url(number)} on behalf of https://github.com/{by} due to {reason}"
        )
        event = {"__typename": "ReopenedEvent", "createdAt": self.tick()}
        self.pulls[number]["timeline"].append(event)
        self.edit(number, state="OPEN", closedAt=None)

    def history(self, oid):
        """First parents, tip first."""
        while oid in self.commits:
            yield oid
            oid = next(iter(self.commits[oid]["parents"]), None)
