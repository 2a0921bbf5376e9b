"""A checkout's commits, top first, with their PRs, the failures and the next steps."""

from collections.abc import Iterator

from stackviz.cli.checkout.matching import LocalCommit, LocalStack
from stackviz.cli.checkout.steps import next_steps
from stackviz.cli.terminal import stacks
from stackviz.cli.terminal.failures import cause_lines, starts_at
from stackviz.cli.terminal.output import Line
from stackviz.rules.history.wording import numbers
from stackviz.rules.words import count
from stackviz.stacks.public import Member, Pull, Stack

_MOST_CAUSES = 3
_MOST_STEPS = 5
_LOCAL_NOTES = {"submitted": "", "changed": "changed locally", "new": "not submitted"}


def checkout_lines(local: LocalStack, stack: Stack, pulls: list[Pull]) -> Iterator[Line]:
    """`pulls` are the stack's open PRs."""
    yield from stacks.heading_lines(stack)
    yield from _commits(local, stack)
    absent = [number for number in stack.open_numbers if number not in local.numbers]
    if absent:
        yield [(f"  Also in the stack, but not in this checkout: {numbers(absent)}", "dim")]
    if unseen := local.pushes.unseen(local.found.pulls):
        yield [(f"  This is from before your last push to {numbers(unseen)}.", "pending")]
    if local.checkout.git.has_uncommitted_changes():
        yield [("  There are also uncommitted changes.", "pending")]
    yield from stacks.caveat_lines(stack)
    yield from failure_lines(pulls)
    yield from stacks.action_lines(next_steps(local, stack)[:_MOST_STEPS])


def failure_lines(pulls: list[Pull]) -> Iterator[Line]:
    """The first few causes that block, each under the lowest PR that has it."""
    room = _MOST_CAUSES
    for pull in pulls:
        causes = [cause for cause in pull.ci.causes if starts_at(pull, cause)]
        if causes:
            yield from ([], [(f"#{pull.number} {pull.title}", "bold")])
        shown, room = causes[:room], max(0, room - len(causes))
        for cause in shown:
            yield from cause_lines(pull, cause, brief=True)
        if more := len(causes) - len(shown):
            left = count(more, "more cause" if shown else "cause")
            yield [(f"  {left}: ", "dim"), (f"stackviz show {pull.repo} {pull.number}", "command")]


def _commits(local: LocalStack, stack: Stack) -> Iterator[Line]:
    members = {member.number: member for member in stack.pulls}
    states = {pull.number: pull.state for pull in local.found.pulls}
    commits = local.commits[::-1]
    subjects = stacks.fitted([commit.subject for commit in commits])
    width = 1 + len(str(max(local.numbers)))
    drawn = set()
    for commit, subject in zip(commits, subjects, strict=True):
        # With a branch-based tool a PR has several commits. Its state goes on the top one.
        is_top = commit.pull not in drawn
        drawn.add(commit.pull)
        glyph, note, tone = _appearance(
            commit, members.get(commit.pull or 0), states.get(commit.pull or 0)
        )
        if commit.pull and not is_top:
            glyph, note, tone = "│", "", "dim"
        mark = _LOCAL_NOTES[commit.local]
        yield [
            (f"  {glyph} ", tone),
            (commit.sha[:7], "dim"),
            f" {f'#{commit.pull}' if commit.pull else '':<{width}} {subject}  ",
            (note, tone),
            (" · " if note and mark else "", "dim"),
            (mark, "pending"),
        ]


def _appearance(
    commit: LocalCommit, member: Member | None, state: str | None
) -> tuple[str, str, str]:
    """A glyph, a note and a tone."""
    if not commit.pull:
        return "+", "", "pending"
    if member:
        return stacks.GLYPHS[member.tone], member.note, member.tone
    if state in ("landed", "closed"):
        return stacks.GLYPHS[state], state, state
    return stacks.GLYPHS["unknown"], "in another stack" if state == "open" else "not found", "dim"
