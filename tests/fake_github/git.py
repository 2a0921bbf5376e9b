"""A real git repository behind a fake one: what is pushed to it shows in the fake's answers."""

import os
import subprocess
from datetime import UTC, datetime

from tests.fake_github.messages import Reply
from tests.fake_github.snapshots import stamp

_STATUSES = {"A": "added", "D": "removed", "M": "modified", "T": "changed"}
_MOST_FILES = 300  # that GitHub's comparison lists


def isolated_environment(home):
    """Nothing of the user's configuration, credentials or proxies reaches the programs."""
    person = {"NAME": "Ann", "EMAIL": "ann@example.com"}
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "GIT_CONFIG_NOSYSTEM": "1",
        **{f"GIT_{role}_{k}": v for role in ("AUTHOR", "COMMITTER") for k, v in person.items()},
    }


def run(command, folder, environment):
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout.removesuffix("\n")


class GitRemote:
    """`on_push(number)` is called for each PR that is opened or gets a new head."""

    def __init__(self, github, repo, folder):
        self.github, self.repo = github, repo
        self.on_push = lambda number: None
        # ghstack takes the repository's name from the remote's address.
        self.path = folder / "github.com" / f"{repo.name}.git"
        self.path.mkdir(parents=True)
        self.environment = isolated_environment(folder)
        self.git("init", "--bare", f"--initial-branch={repo.default_branch}")
        pattern = rf"/repos/{repo.name}/compare/(.+)\.\.\.(.+)"
        github.route("GET", pattern, self._compare, token=True)

    def git(self, *arguments):
        return run(["git", *arguments], self.path, self.environment)

    def refresh(self):
        """Show the fake what has been pushed."""
        with self.github.lock:
            listed = self.git("for-each-ref", "--format=%(refname:strip=2) %(objectname)")
            self.repo.refs = dict(line.split() for line in listed.splitlines())
            self._read_commits()
            for number, pull in self.repo.pulls.items():
                head = self.repo.refs.get(pull["headRefName"])
                if pull["state"] == "OPEN" and head and head != pull["headRefOid"]:
                    self._move_head(number, head)

    def _read_commits(self):
        log = self.git("log", "--all", "-z", "--format=%H%n%P%n%T%n%ct%n%B")
        for entry in filter(None, log.split("\0")):
            oid, parents, tree, seconds, message = entry.split("\n", 4)
            self.repo.commits[oid] = {
                "parents": parents.split(),
                "tree": tree,
                "committedDate": stamp(datetime.fromtimestamp(int(seconds), UTC)),
                "message": message.rstrip("\n"),
            }

    def _move_head(self, number, head):
        files = self.comparison(self.repo.pulls[number]["baseRefName"], head)["files"]
        self.repo.edit(
            number,
            headRefOid=head,
            statusCheckRollup=[],
            files=[{"path": file["filename"]} for file in files],
            additions=sum(file["additions"] for file in files),
            deletions=sum(file["deletions"] for file in files),
        )
        self.on_push(number)

    def _compare(self, request, base, head):
        known = self.repo.refs.keys() | self.repo.commits.keys()
        return self.comparison(base, head) if {base, head} <= known else Reply({}, 404)

    def comparison(self, base, head):
        """As GitHub's REST API gives `base...head`."""
        merge_base = self.git("merge-base", base, head)
        raw = self.git("diff", "--raw", "--no-renames", "--no-abbrev", merge_base, head)
        files = [self._file(merge_base, head, line) for line in raw.splitlines()[:_MOST_FILES]]
        return {"merge_base_commit": {"sha": merge_base}, "files": files}

    def _file(self, base, head, line):
        facts, path = line.split("\t")
        *_, old_blob, new_blob, status = facts.split()
        diff = self.git("diff", base, head, "--", path)
        patch = diff[diff.index("\n@@") + 1 :] if "\n@@" in diff else ""  # a binary file has none
        signs = [text[:1] for text in patch.splitlines()]
        return {
            "filename": path,
            "sha": old_blob if status == "D" else new_blob,
            "status": _STATUSES[status],
            "additions": signs.count("+"),
            "deletions": signs.count("-"),
            **({"patch": patch} if patch else {}),
        }
