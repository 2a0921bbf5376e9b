"""Whether the author changed a PR between two of its head commits, or only rebased it.

Each head is compared with its own base, so what came in from below does not count as a change.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from stackviz.rules.answers import Push, SinceReview
from stackviz.rules.branches import same_commit
from stackviz.rules.facts import PullFacts
from stackviz.snapshot import FilePatch, Patch, PullSnapshot, Review


@dataclass(frozen=True)
class Change:
    kind: SinceReview
    files: list[str] = field(default_factory=list)  # those whose patch differs
    same_base: bool = False  # then a plain diff of the two heads shows only the author's change


def compare_heads(facts: PullFacts, old_sha: str | None, new_sha: str | None) -> Change:
    if same_commit(old_sha, new_sha):
        return Change("same")
    old, new = find_patch(facts.pull, old_sha), find_patch(facts.pull, new_sha)
    if not old or not new or old.files is None or new.files is None:
        return Change("unknown")
    same_base = same_commit(old.base_sha, new.base_sha)
    verdicts = {
        path: _differs(old.files.get(path), new.files.get(path), same_base)
        for path in sorted(old.files.keys() | new.files.keys())
    }
    suspects = [path for path, differs in verdicts.items() if differs is not False]
    if not suspects:
        return Change("same" if same_base else "rebased")
    if any(verdicts.values()) and (same_base or (old.own_base and new.own_base)):
        return Change("changed", suspects, same_base)
    return Change("unknown")


def find_patch(pull: PullSnapshot, sha: str | None) -> Patch | None:
    return next((patch for patch in pull.patches or [] if same_commit(patch.head_sha, sha)), None)


def _differs(old: FilePatch | None, new: FilePatch | None, same_base: bool) -> bool | None:
    """None if it cannot be told: the file differs, and GitHub did not give its lines."""
    if old is None or new is None:
        return True
    if same_base and old.blob != new.blob:
        return True  # even where the same lines only moved to another place
    if old.lines and new.lines:
        return old.lines != new.lines
    return False if old.blob and old.blob == new.blob else None


def mark_pushes(facts: PullFacts, pushes: Sequence[Push]) -> None:
    """Note what each push changed. A note outlives the patches that it was read from."""
    for previous, push in pairwise(pushes):
        if push.change == "unknown":
            push.change = compare_heads(facts, previous.sha, push.sha).kind


def reviewed_head(review: Review, pull: PullSnapshot, pushes: Sequence[Push]) -> str | None:
    """The head commit that a review judged. Where the review does not say, dates may."""
    if review.commit or not review.submitted_at:
        return review.commit
    if pull.updated_at and pull.updated_at <= review.submitted_at:
        return pull.head_sha
    earlier = [push for push in pushes if push.at and push.at < review.submitted_at]
    return earlier[-1].sha if earlier else None
