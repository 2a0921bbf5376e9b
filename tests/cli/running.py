"""Commands run in this process, and real git checkouts to run them in."""

import io
import json

from django.core.management import call_command

from tests.factories import REPO
from tests.fake_github import git


def run(*args, out=io.StringIO):
    stdout = out()
    call_command(*map(str, args), stdout=stdout)
    return stdout.getvalue()


def run_json(*args):
    return json.loads(run(*args, "--json"))


def finish(*args):
    """The exit status, the output and the remarks."""
    stdout, stderr, status = io.StringIO(), io.StringIO(), 0
    try:
        call_command(*map(str, args), stdout=stdout, stderr=stderr)
    except SystemExit as exit:
        status = exit.code
    return status, stdout.getvalue(), stderr.getvalue()


class Clone:
    """Its remotes are never contacted: `pushed` moves their tracking branches as a push would."""

    def __init__(self, path, repo=REPO):
        self.path, self.repo, self._files = path, repo, 0
        path.mkdir()
        self.git("init", "--initial-branch=main")
        self.git("remote", "add", "origin", f"git@github.com:{repo}.git")
        self.commit("Initial commit")
        self.pushed("main")

    def git(self, *arguments):
        return git.run(["git", *arguments], self.path, git.isolated_environment(self.path.parent))

    def commit(self, message, *options):
        self._change()
        self.git("commit", "-m", message, *options)
        return self.git("rev-parse", "HEAD")

    def submitted(self, number, trailer="Pull-Request: https://github.com/{repo}/pull/{number}"):
        """A commit as ghstack leaves it."""
        self._change()
        link = trailer.format(repo=self.repo, number=number)
        message = f"Change {number}\n\nghstack-source-id: {self.git('write-tree')}\n{link}"
        self.git("commit", "-m", message)
        return self.git("rev-parse", "HEAD")

    def amend(self):
        self._change()
        self.git("commit", "--amend", "--no-edit")
        return self.git("rev-parse", "HEAD")

    def pushed(self, branch, revision="HEAD", remote="origin"):
        self.git("update-ref", f"refs/remotes/{remote}/{branch}", revision)

    def _change(self):
        self._files += 1
        (self.path / f"{self._files}.txt").write_text("text\n")
        self.git("add", "--all")
