"""What a checkout knows by itself: its repository, its commits, and what it has pushed."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from stackviz.cli.checkout.git import Commit, Git, NoCheckout
from stackviz.cli.checkout.remotes import github_remotes
from stackviz.errors import UserError
from stackviz.formats import commits as messages

MOST_COMMITS = 300
_TRUNKS = ["main", "master", "trunk", "develop"]
_PULL_REF = re.compile(r"refs/pull/([1-9][0-9]{0,8})/head")


@dataclass
class Branch:
    """A branch that points at one of the local commits."""

    name: str  # on the remote
    tip: str
    remote: str | None = None  # where it was pushed
    number: int | None = None  # of the PR that `gh pr checkout` made it from
    former_tips: list[str] = field(default_factory=list)


class Checkout:
    def __init__(self, folder: Path = Path(), revision: str = "HEAD") -> None:
        self.git = Git(folder)
        self.remotes = github_remotes(self.git)
        if not self.remotes:
            raise NoCheckout("No remote of this checkout is on GitHub. See `git remote -v`.")
        tip = self.git.resolve(revision)
        self.commits = self._commits_off_the_trunk(tip) if tip else []  # bottom first
        self.repo = self._repository()

    @classmethod
    def find(cls, folder: Path = Path()) -> "Checkout | None":
        try:
            return cls(folder)
        except UserError:
            return None

    def pull_named_by(self, commit: Commit) -> int | None:
        """A commit that was copied from another repository names no PR of this one."""
        trailer = messages.pull_trailer(commit.message)
        if trailer and (trailer.repository or self.repo).lower() == self.repo.lower():
            return trailer.number
        return None

    def remotes_of(self, repo: str) -> list[str]:
        return [remote.name for remote in self.remotes if remote.repo.lower() == repo.lower()]

    def label(self, branch: Branch) -> str:
        """The branch as GitHub names it in a PR: on a fork, "owner:name"."""
        forks = {r.name: r.repo for r in self.remotes if r.repo.lower() != self.repo.lower()}
        fork = forks.get(branch.remote or "")
        return f"{fork.partition('/')[0]}:{branch.name}" if fork else branch.name

    def trunk_of(self, remote: str) -> str | None:
        folder = f"refs/remotes/{remote}/"
        named = self.git.lines("symbolic-ref", "--quiet", f"{folder}HEAD")
        usual = (folder + name for name in _TRUNKS if self.git.resolve(folder + name))
        ref = named[0] if named else next(usual, None)
        return ref.removeprefix(folder) if ref else None

    def branches(self) -> list[Branch]:
        """The branches on the local commits, the top one first."""
        order = {commit.sha: index for index, commit in enumerate(self.commits)}
        if not order:
            return []
        folders = ["refs/heads", *(f"refs/remotes/{remote.name}" for remote in self.remotes)]
        refs = self.git.refs(*folders)
        config = self.git.config(r"^branch\..*\.(remote|merge)$")
        found = [self._branch(ref, refs, config) for ref, sha in refs.items() if sha in order]
        return sorted(
            (branch for branch in found if branch.name not in ("HEAD", *_TRUNKS) or branch.remote),
            key=lambda branch: (-order[branch.tip], not branch.remote),
        )

    def _branch(self, ref: str, refs: dict[str, str], config: dict[str, str]) -> Branch:
        if not ref.startswith("refs/heads/"):
            remote = next(r.name for r in self.remotes if ref.startswith(f"refs/remotes/{r.name}/"))
            name = ref.removeprefix(f"refs/remotes/{remote}/")
            return Branch(name, refs[ref], remote, former_tips=self.git.recent_values(ref))
        name = ref.removeprefix("refs/heads/")
        branch = Branch(name, refs[ref], former_tips=self.git.recent_values(ref))
        upstream = config.get(f"branch.{name}.merge", "")
        if pull_ref := _PULL_REF.fullmatch(upstream):
            branch.number = int(pull_ref[1])
        # A branch may track the trunk, or the branch under it, so its own name is tried first.
        # A remote branch of that name is someone else's if this one never had its commit.
        had = {branch.tip, *branch.former_tips}
        same_name = {r.name: refs.get(f"refs/remotes/{r.name}/{name}") for r in self.remotes}
        places = [(remote, name) for remote, sha in reversed(same_name.items()) if sha in had]
        tracked = upstream.removeprefix("refs/heads/")
        if tracked not in _TRUNKS and (tracked == name or f"refs/heads/{tracked}" not in refs):
            places.append((config.get(f"branch.{name}.remote", ""), tracked))
        for remote, pushed_name in places:
            if (pushed := f"refs/remotes/{remote}/{pushed_name}") in refs:
                branch.name, branch.remote = pushed_name, remote
                branch.former_tips = [refs[pushed], *self.git.recent_values(pushed)]
                break
        return branch

    def _commits_off_the_trunk(self, tip: str) -> list[Commit]:
        trunks = self._trunks()
        commits = self.git.commits(tip, not_in=trunks, limit=MOST_COMMITS + 1)
        if not trunks or len(commits) > MOST_COMMITS:
            commits = _above_the_last_land(commits[:MOST_COMMITS])
        return commits[::-1]

    def _trunks(self) -> list[str]:
        """Every remote's trunks and release branches, or else the local trunk."""
        current, base = self.git.current_branch(), self.remotes[0].repo
        patterns = []
        for remote in self.remotes:
            if remote.repo != base and current in _TRUNKS:
                continue  # a PR can come from a fork's own trunk
            names = ["HEAD", *_TRUNKS, "release[/-][0-9v]*"]
            patterns += [f"refs/remotes/{remote.name}/{name}" for name in names]
        # A pattern also matches what lies under it, such as "develop/idea".
        refs = self.git.refs(*patterns).items()
        if on_remotes := [sha for ref, sha in refs if not _is_under_a_trunk_name(ref)]:
            return on_remotes
        local = (self.git.resolve(f"refs/heads/{name}") for name in _TRUNKS if name != current)
        tips = [self.git.commits(sha, not_in=[], limit=1)[0] for sha in local if sha]
        # ghstack's users often commit on their local trunk.
        return [tip.sha for tip in tips if not _is_only_submitted(tip)]

    def _repository(self) -> str:
        """The one that the commits were submitted to, which may be the parent of a fork."""
        trailers = (messages.pull_trailer(commit.message) for commit in reversed(self.commits))
        named = [trailer.repository for trailer in trailers if trailer and trailer.repository]
        projects = {_project(remote.repo) for remote in self.remotes}
        candidates = [name for name in named if self.remotes_of(name)]
        candidates += [name for name in named if _project(name) in projects]
        return candidates[0] if candidates else self.remotes[0].repo


def _project(repo: str) -> str:
    return repo.partition("/")[2].lower()


def _is_under_a_trunk_name(ref: str) -> bool:
    return any(folder in _TRUNKS for folder in ref.split("/")[2:-1])


def _is_only_submitted(commit: Commit) -> bool:
    return bool(messages.pull_trailer(commit.message)) and not messages.looks_landed(commit.message)


def _above_the_last_land(commits: list[Commit]) -> list[Commit]:
    """With no trunk to compare with, the messages tell where the stack begins. Tip first."""

    def is_unlanded(commit: Commit) -> bool:
        return not messages.looks_landed(commit.message)

    unlanded = list(takewhile(is_unlanded, commits))
    submitted = [index for index, c in enumerate(unlanded) if messages.pull_trailer(c.message)]
    return unlanded[: max(submitted, default=0) + 1]
