"""Reading a git repository. Nothing here changes it or uses the network."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from stackviz.errors import UserError


class NoCheckout(UserError):
    """The folder is not in a git checkout of a GitHub repository."""


@dataclass(frozen=True)
class Commit:
    sha: str
    tree: str
    subject: str
    message: str


class Git:
    def __init__(self, folder: Path = Path()) -> None:
        self.folder = folder
        done = self._run("rev-parse", "--git-dir")
        if done.returncode == 0:
            return
        reason = done.stderr.partition("\n")[0].removeprefix("fatal: ")
        if reason.startswith("not a git repository"):
            raise NoCheckout("This folder is not in a git checkout.")
        raise NoCheckout(f"git cannot read this checkout: {reason}.")

    def lines(self, *arguments: str) -> list[str]:
        """What git prints. Its way of saying "there is none" is to fail, which gives no lines."""
        done = self._run(*arguments)
        return done.stdout.split("\n")[:-1] if done.returncode == 0 else []

    def resolve(self, revision: str) -> str | None:
        """The id of the commit that a revision names."""
        if revision.startswith(("-", "^")) or "\0" in revision:
            return None
        # In two steps, since ":/text" would take a suffix as part of its text.
        named = self.lines("rev-parse", "--verify", "--quiet", revision)
        commit = named and self.lines("rev-parse", "--verify", "--quiet", f"{named[0]}^{{commit}}")
        return commit[0] if commit else None

    def tree_of(self, sha: str) -> str | None:
        """None if the commit has not been fetched."""
        trees = self.lines(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{sha}^{{tree}}"
        )
        return trees[0] if trees else None

    def commits(self, tip: str, *, not_in: list[str], limit: int) -> list[Commit]:
        """The tip and its first parents, the tip first."""
        options = ["--first-parent", "--encoding=UTF-8", "--no-show-signature", f"-{limit}", "-z"]
        done = self._run("log", *options, "--format=%H%n%T%n%s%n%B", tip, "--not", *not_in, "--")
        if done.returncode:
            raise UserError(f"git cannot list the commits: {done.stderr.strip()}")
        return [Commit(*entry.split("\n", 3)) for entry in done.stdout.split("\0") if entry]

    def refs(self, *patterns: str) -> dict[str, str]:
        """The commit of each ref that matches, by its full name."""
        if not patterns:
            return {}
        listed = self.lines("for-each-ref", "--format=%(refname) %(objectname)", *patterns)
        return dict(line.split(" ") for line in listed)

    def recent_values(self, ref: str) -> list[str]:
        """Where a ref has pointed lately, by its reflog."""
        return self.lines("rev-list", "--walk-reflogs", "-50", ref, "--")

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self._run("merge-base", "--is-ancestor", "--", older, newer).returncode == 0

    def current_branch(self) -> str | None:
        names = self.lines("symbolic-ref", "--quiet", "HEAD")
        return names[0].removeprefix("refs/heads/") if names else None

    def config(self, pattern: str) -> dict[str, str]:
        lines = self.lines("config", "--get-regexp", pattern)
        return {key: value for key, _, value in (line.partition(" ") for line in lines)}

    def has_uncommitted_changes(self) -> bool:
        return bool(self.lines("status", "--porcelain", "-uno", "--ignore-submodules"))

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        quiet = {"LC_ALL": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
        try:
            return subprocess.run(
                ["git", "-C", str(self.folder), *arguments],
                env=os.environ | quiet,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise NoCheckout(f"Cannot run git: {error.strerror}.") from error
