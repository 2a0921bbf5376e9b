"""Compares the heads that GitHub shows with what a checkout has pushed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from stackviz.cli.checkout.local import Branch, Checkout
from stackviz.formats import commits as messages
from stackviz.stacks.public import Pull


@dataclass
class Pushes:
    checkout: Checkout
    branches: dict[int, Branch] = field(default_factory=dict)  # by PR, where they are known

    def unseen(self, pulls: list[Pull]) -> list[int]:
        """The PRs whose data is older than a push from here."""
        return sorted({pull.number for pull, is_older in self._differing(pulls) if is_older})

    def from_elsewhere(self, pulls: list[Pull]) -> list[int]:
        """The PRs that have a newer version on GitHub than the local commits began from."""
        differing = {pull.number: is_older for pull, is_older in self._differing(pulls)}
        newer = {number for number, is_older in differing.items() if not is_older}
        same = {p.number: p for p in pulls if p.state == "open" and p.number not in differing}
        for commit in self.checkout.commits:  # the newer version may have been fetched since
            pull = same.get(self.checkout.pull_named_by(commit) or 0)
            if pull and pull.head_sha and (tree := messages.submitted_tree(commit.message)):
                head_tree = self.checkout.git.tree_of(pull.head_sha)
                newer |= {pull.number} if head_tree not in (None, tree) else set()
        return sorted(newer)

    def _differing(self, pulls: list[Pull]) -> Iterator[tuple[Pull, bool]]:
        """Each PR whose head is not its remote-tracking branch's, and whether it is the older."""
        git = self.checkout.git
        by_ref = {ref: pull for pull in pulls if pull.state == "open" for ref in self._refs(pull)}
        for ref, pushed in git.refs(*by_ref).items():
            if (pull := by_ref.get(ref)) and (head := pull.head_sha) and head != pushed:
                yield pull, head in git.recent_values(ref) or git.is_ancestor(head, pushed)

    def _refs(self, pull: Pull) -> list[str]:
        if (branch := self.branches.get(pull.number)) and branch.remote:
            return [f"refs/remotes/{branch.remote}/{branch.name}"]
        remotes = self.checkout.remotes_of(pull.repo) if pull.branch else []
        return [f"refs/remotes/{remote}/{pull.branch}" for remote in remotes]
