"""A developer's checkout, in which the real ghstack client submits to the fake GitHub.

checkout.commit("Add a", {"a.py": "one\\n"})
(number,) = checkout.submit()
checkout.amend(number, {"a.py": "two\\n"})
checkout.submit()
"""

import json
import re
import shutil
import sys

import graphql
import pytest

from tests.fake_github.git import GitRemote, run
from tests.fake_github.messages import Reply
from tests.fake_github.reviewing import Reviewing

# ghstack always speaks https, so only its two addresses are replaced.
_LAUNCHER = """
import sys
from ghstack import cli, github_real
address = sys.argv.pop(1)
github_real.RealGitHubEndpoint.graphql_endpoint = f"{address}/ghstack/graphql"
github_real.RealGitHubEndpoint.rest_endpoint = address
cli.main()
"""
_SCHEMA = graphql.build_schema("""
type Query { repository(name: String!, owner: String!): Repository }
type Ref { name: String! }
type PullRequest { baseRefName: String!, closed: Boolean!, headRefName: String! }
type Repository {
  defaultBranchRef: Ref, id: ID!, isFork: Boolean!, pullRequest(number: Int!): PullRequest
}
""")
_TRAILER = re.compile(r"^Pull[- ]Request(?: resolved|-resolved)?: \S+/pull/(\d+)", re.MULTILINE)


@pytest.fixture
def checkout(github, tmp_path):
    """A clone of example/widgets. Its `repo` is the fake's repository."""
    pytest.importorskip("ghstack", reason="ghstack is not installed")
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    return Checkout(github, github.repo("example/widgets"), tmp_path)


class Checkout:
    """In `files`, a path's value is its text, its bytes, or None to delete it."""

    def __init__(self, github, repo, folder, author="ann"):
        self.repo, self.author, self._address = repo, author, github.url
        self.remote = GitRemote(github, repo, folder)
        _Writes(self.remote, author)
        (folder / ".ghstackrc").write_text(
            f"[ghstack]\ngithub_url = github.com\ngithub_oauth = {github.token}\n"
            f"github_username = {author}\nmax_retries = 1\n"
        )
        self.path = folder / "checkout"
        self.path.mkdir()
        self.git("init", f"--initial-branch={repo.default_branch}")
        self.git("remote", "add", "origin", str(self.remote.path))
        self.commit("Initial commit", {"README.md": "Widgets\n"})
        self._push_trunk()

    def git(self, *arguments):
        return run(["git", *arguments], self.path, self.remote.environment)

    def ghstack(self, *arguments):
        command = [sys.executable, "-c", _LAUNCHER, self._address, *arguments]
        printed = run(command, self.path, self.remote.environment)
        self.remote.refresh()
        return printed

    def commit(self, message, files):
        self._write(files)
        self.git("commit", "-m", message)

    def submit(self, *options):
        """Returns the stack's PRs, bottom first."""
        self.ghstack("submit", *options)
        return list(self.commits())

    def commits(self):
        """The local commit of each submitted PR, bottom first."""
        log = self.git("log", "--reverse", "-z", "--format=%H%n%B", f"{self._trunk}..HEAD")
        found = ((_TRAILER.search(entry), entry[:40]) for entry in log.split("\0"))
        return {int(trailer[1]): oid for trailer, oid in found if trailer}

    def amend(self, number, files):
        """Change one PR's commit, and move those above onto it."""
        tip, commit = self.git("rev-parse", "HEAD"), self.commits()[number]
        self.git("checkout", "--detach", commit)
        self._write(files)
        self.git("commit", "--amend", "--no-edit")
        self.git("rebase", "--onto", "HEAD", commit, tip)

    def advance_trunk(self, message, files):
        """Someone else's commit lands. The local stack stays where it is."""
        tip = self.git("rev-parse", "HEAD")
        self.git("fetch", "origin")
        self.git("checkout", "--detach", self._trunk)
        self.commit(message, files)
        self._push_trunk()
        self.git("checkout", "--detach", tip)

    def rebase(self):
        self.git("fetch", "origin")
        self.git("rebase", self._trunk)

    def land(self, number):
        """With `ghstack land`. GitHub closes each PR that a trunk commit says it resolves."""
        before = self.repo.refs[self.repo.default_branch]
        self.ghstack("land", self.repo.pull_url(number))
        for oid in self.remote.git("rev-list", "--reverse", f"{before}..HEAD").split():
            self.repo.close(int(_TRAILER.search(self.repo.commits[oid]["message"])[1]), oid)

    @property
    def _trunk(self):
        return f"origin/{self.repo.default_branch}"

    def _push_trunk(self):
        self.git("push", "origin", f"HEAD:refs/heads/{self.repo.default_branch}")
        self.remote.refresh()

    def _write(self, files):
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "--all")


class _Writes:
    """The requests that ghstack makes and stackviz does not."""

    def __init__(self, remote, author):
        self.remote, self.repo, self.author = remote, remote.repo, author
        github = remote.github
        github.route("POST", "/ghstack/graphql", self._graphql, token=True)
        for method, path, handler in [
            ("POST", "pulls", self._open),
            ("GET", r"pulls/(\d+)", self._read),
            ("PATCH", r"pulls/(\d+)", self._edit),
            ("POST", r"pulls/(\d+)/requested_reviewers", self._request_reviews),
            ("POST", r"issues/(\d+)/comments", self._comment),
            ("GET", r"issues/comments/(\d+)", self._read_comment),
            ("PATCH", r"issues/comments/(\d+)", self._edit_comment),
        ]:
            github.route(method, f"/repos/{self.repo.name}/{path}", handler, token=True)

    def _graphql(self, request):
        def pull_request(info, number):
            return self.repo.pulls[number] | {"closed": self.repo.pulls[number]["state"] != "OPEN"}

        repository = {"id": self.repo.id, "isFork": False, "pullRequest": pull_request}
        repository["defaultBranchRef"] = {"name": self.repo.default_branch}
        asked = json.loads(request.body)
        root, variables = {"repository": repository}, asked["variables"]
        return graphql.graphql_sync(_SCHEMA, asked["query"], root, None, variables).formatted

    def _open(self, request):
        given, number = json.loads(request.body), max(self.repo.pulls, default=0) + 1
        self.repo.open(
            number,
            title=given["title"],
            body=given["body"],
            isDraft=given["draft"],
            author={"login": self.author},
            headRefName=given["head"],
            baseRefName=given["base"],
        )
        self.remote.refresh()
        return Reply({"number": number}, 201)

    def _read(self, request, number):
        pull = self.repo.pulls[int(number)]
        return {
            **{key: pull[key] for key in ("number", "title", "body")},
            "state": "open" if pull["state"] == "OPEN" else "closed",
            "head": {"ref": pull["headRefName"]},
            "base": {"ref": pull["baseRefName"]},
        }

    def _edit(self, request, number):
        names = {"title": "title", "body": "body", "base": "baseRefName"}
        self.repo.edit(int(number), **{names[k]: v for k, v in json.loads(request.body).items()})
        return self._read(request, number)

    def _request_reviews(self, request, number):
        for login in json.loads(request.body)["reviewers"]:
            Reviewing(self.repo, int(number)).ask(login)
        return Reply(self._read(request, number), 201)

    def _comment(self, request, number):
        comment = self.repo.comment(int(number), self.author, json.loads(request.body)["body"])
        return Reply({"id": comment["fullDatabaseId"]}, 201)

    def _find_comment(self, key):
        comments = (comment for pull in self.repo.pulls.values() for comment in pull["comments"])
        return next(comment for comment in comments if comment["fullDatabaseId"] == int(key))

    def _read_comment(self, request, key):
        return {"body": self._find_comment(key)["body"]}

    def _edit_comment(self, request, key):
        self.repo.edit_comment(self._find_comment(key), json.loads(request.body)["body"])
        return {}
