"""The icon, colour and word with which one PR's CI and review are shown."""

from typing import NamedTuple

from stackviz.rules.answers import Member, StackAnswer
from stackviz.web.board.steps import is_root_blocker
from stackviz.web.templatetags.ui import LOOKS


class Mark(NamedTuple):
    icon: str
    colour: str
    word: str


_BLOCKER_ICONS = {
    "reverted": "undo",
    "ci_failure": "x-circle-fill",
    "changes_requested": "file-diff",
    "conflict": "git-branch",
    "out_of_sync": "git-commit",
    "missing_label": "pencil",
    "merge_failed": "git-merge-queue",
}


def blocker_kinds(stack: StackAnswer) -> dict[int, list[str]]:
    """By PR, the kinds of its own blockers that someone must act on."""
    kinds: dict[int, list[str]] = {}
    for blocker in stack.blockers:
        if blocker.needs_action and blocker.kind != "incident":
            kinds.setdefault(blocker.pull, []).append(blocker.kind)
    return kinds


def overall(member: Member, kinds: list[str]) -> Mark:
    """A root blocker shows its kind. Only a PR that passes CI and is approved gets a tick."""
    if is_root_blocker(member):
        icon = _BLOCKER_ICONS.get(kinds[0] if kinds else "", "alert")
        return Mark(icon, "blocked", "root blocker")
    if member.tone == "passing" and member.approved:
        return Mark("check-circle-fill", "passing", "passing and approved")
    if member.tone == "passing":
        return Mark("eye", "muted", "passing but not approved")
    icon, word = LOOKS[member.tone]
    return Mark(icon, member.tone, word.lower())


def ci(member: Member, kinds: list[str]) -> Mark:
    if member.ci_state == "passing":
        return Mark("check", "passing", "passed")
    if member.ci_state == "pending":
        return Mark("clock", "pending", "running")
    if member.ci_state == "unknown":
        return Mark("issue-draft", "muted", "no result")
    if "ci_failure" in kinds:
        return Mark("x", "blocked" if is_root_blocker(member) else "muted", "failed")
    if member.tone == "inherited":
        return Mark("circle-slash", "muted", "inherited")
    return Mark("x", "muted", "failed")


def review(member: Member, kinds: list[str]) -> tuple[Mark, list[str]]:
    """With the reviewers whom it is about."""
    people = [reviewer for reviewer in member.reviewers if not reviewer.is_bot]
    objectors = [each for each in people if each.state == "changes_requested"]
    if unanswered := [each.name for each in objectors if not each.is_awaited]:
        red = is_root_blocker(member) and "changes_requested" in kinds
        return Mark("file-diff", "blocked" if red else "pending", "changes"), unanswered
    if member.approved and not objectors:
        approvers = [each.name for each in member.reviewers if each.state == "approved"]
        return Mark("check", "passing", "approved"), approvers
    if commenters := [each.name for each in people if each.is_unanswered]:
        return Mark("comment", "pending", "to answer"), commenters
    if awaited := [each.name for each in people if each.is_awaited]:
        return Mark("eye", "review", "asked"), awaited
    return Mark("dash", "muted", "nobody"), []
