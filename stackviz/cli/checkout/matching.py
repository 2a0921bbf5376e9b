"""Pairs a checkout's commits with their PRs."""

from dataclasses import dataclass, field, replace
from typing import Literal

from msgspec import Struct

from stackviz.cli.checkout.git import Commit
from stackviz.cli.checkout.local import Branch, Checkout
from stackviz.cli.checkout.pushes import Pushes
from stackviz.cli.readers import Reader, Wanted
from stackviz.cli.readers.lookup import Found, look_up
from stackviz.formats import commits as messages
from stackviz.rules.words import count
from stackviz.stacks import public

_MOST_BRANCHES = 20


class LocalCommit(Struct):
    sha: str
    subject: str
    pull: int | None
    local: Literal["submitted", "changed", "new"]


@dataclass
class LocalStack:
    """A checkout's commits, bottom first, and what is known of their PRs."""

    checkout: Checkout
    commits: list[LocalCommit]
    found: Found
    branches: dict[int, Branch] = field(default_factory=dict)  # by PR, for branch-based tools

    @property
    def numbers(self) -> list[int]:
        return list(dict.fromkeys(commit.pull for commit in self.commits if commit.pull))

    @property
    def has_unsubmitted(self) -> bool:
        landed = {pull.number for pull in self.found.pulls if pull.state == "landed"}
        return any(c.local != "submitted" and c.pull not in landed for c in self.commits)

    @property
    def uses_ghstack(self) -> bool:
        return not self.branches

    def require_stack(self, reader: Reader) -> public.Stack | None:
        """None if nothing was submitted. Raises UserError if that is not why there is no stack."""
        if self.numbers and not self.found.stack:
            raise self.found.error(reader, self.numbers[-1])
        if self.found.problem and not self.found.stack:
            raise self.found.problem
        return self.found.stack

    @property
    def nothing_submitted(self) -> str:
        if not self.commits:
            return "Nothing is submitted here: HEAD has no commits that are not on the trunk."
        commits = count(len(self.commits), "local commit")
        return f"Nothing is submitted here: {self.found.repo} has no open PR for the {commits}."

    def as_json(self) -> dict[str, object]:
        return {"repo": self.found.repo, "stack": self.found.stack, "commits": self.commits}

    @property
    def pushes(self) -> Pushes:
        return Pushes(self.checkout, self.branches)


def local_stack(checkout: Checkout, reader: Reader) -> LocalStack:
    """By ghstack's trailers, or else by branch: a cherry-pick keeps the trailer of its source."""
    by_trailer = _by_trailer(checkout, reader)
    if any(pull.state == "open" for pull in by_trailer.found.pulls):
        return by_trailer
    branches = [b for b in checkout.branches() if b.remote or b.number or not by_trailer.numbers]
    branches = [branch for branch in branches if not branch.name.endswith("/orig")]
    by_branch = _by_branch(checkout, reader, branches[:_MOST_BRANCHES])
    is_open = any(pull.state == "open" for pull in by_branch.found.pulls)
    return by_branch if is_open or not by_trailer.numbers else by_trailer


def _by_trailer(checkout: Checkout, reader: Reader) -> LocalStack:
    commits = [_with_trailer(commit, checkout) for commit in checkout.commits]
    local = LocalStack(checkout, commits, Found(checkout.repo))
    if local.numbers:
        wanted = Wanted(checkout.repo, numbers=local.numbers)
        local.found = look_up(reader, wanted, is_behind=local.pushes.unseen)
    return local


def _with_trailer(commit: Commit, checkout: Checkout) -> LocalCommit:
    if not (number := checkout.pull_named_by(commit)):
        return LocalCommit(commit.sha, commit.subject, None, "new")
    is_changed = messages.submitted_tree(commit.message) not in (None, commit.tree)
    return LocalCommit(commit.sha, commit.subject, number, "changed" if is_changed else "submitted")


def _by_branch(checkout: Checkout, reader: Reader, branches: list[Branch]) -> LocalStack:
    local = LocalStack(checkout, [], Found(checkout.repo))

    def is_behind(pulls: list[public.Pull]) -> bool:
        local.branches = _pair(checkout, branches, pulls)
        return not local.branches or bool(local.pushes.unseen(pulls))

    if branches:
        wanted = Wanted(
            checkout.repo,
            numbers=[branch.number for branch in branches if branch.number],
            branches=list(dict.fromkeys(map(checkout.label, branches))),
            head_shas=list({sha: 0 for b in branches for sha in (b.tip, *b.former_tips[:3])}),
        )
        found = look_up(reader, wanted, is_behind=is_behind)
        local.branches = _pair(checkout, branches, found.pulls)
        by_number = {pull.number: pull for pull in found.pulls}
        local.found = found.narrowed(reader, [by_number[n] for n in reversed(local.branches)])
        if not local.branches and not any(branch.remote for branch in branches):
            local.found = replace(local.found, problem=None)  # there was nothing to find
    local.commits = _commits_by_branch(local)
    return local


def _pair(
    checkout: Checkout, branches: list[Branch], pulls: list[public.Pull]
) -> dict[int, Branch]:
    """Each PR's branch, the top one first. An open PR wins over one that was closed."""
    paired: dict[int, Branch] = {}
    for branch in branches:
        own = [pull for pull in pulls if _is_from(pull, branch, checkout)]
        best = max(own, key=lambda p: (p.state == "open", p.number), default=None)
        # A local branch says where the PR's commits end now; its copy on the remote does not.
        if best and best.number not in paired:
            paired[best.number] = branch
    return paired


def _is_from(pull: public.Pull, branch: Branch, checkout: Checkout) -> bool:
    """A name alone proves little: other people's branches are also called "fix"."""
    if branch.number:
        return pull.number == branch.number
    if pull.head_sha in (branch.tip, *branch.former_tips):
        return (pull.branch or "").rpartition(":")[2] == branch.name
    if pull.state != "open" or (pull.branch or "").lower() != checkout.label(branch).lower():
        return False
    return bool(branch.remote) or any(commit.subject == pull.title for commit in checkout.commits)


def _commits_by_branch(local: LocalStack) -> list[LocalCommit]:
    """A commit belongs to the nearest PR whose branch is on it or above it."""
    git, tips = local.checkout.git, {b.tip: n for n, b in reversed(local.branches.items())}
    pulls = {pull.number: pull for pull in local.found.pulls}
    shas = [commit.sha for commit in local.checkout.commits]
    commits, number = [], None
    submitted: set[str] = set()
    is_extended = False
    for commit in reversed(local.checkout.commits):
        if commit.sha in tips:
            number = tips[commit.sha]
            # GitHub's head, if it was ever fetched, or else the last push from here.
            heads = [pulls[number].head_sha or "", *local.branches[number].former_tips[:1]]
            if number in local.pushes.unseen([pulls[number]]):
                heads.reverse()
            head = next(filter(None, map(git.resolve, heads)), commit.sha)
            history = git.commits(head, not_in=[], limit=2 * len(shas) + 100)
            submitted, is_extended = {each.sha for each in history}, head in shas
        state: Literal["submitted", "changed", "new"] = "submitted"
        if commit.sha not in submitted:
            state = "new" if is_extended or not number else "changed"
        commits.append(LocalCommit(commit.sha, commit.subject, number, state))
    return commits[::-1]
