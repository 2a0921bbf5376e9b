"""A stack's next steps, as they are for someone who has it checked out."""

import shlex
from collections.abc import Iterator

from msgspec.structs import replace

from stackviz.cli.checkout.matching import LocalStack
from stackviz.rules.history.wording import numbers
from stackviz.stacks.public import Action, Stack


def next_steps(local: LocalStack, stack: Stack) -> list[Action]:
    """What the checkout itself needs comes first, since it changes all the rest."""
    return [*_local_steps(local), *(_in_checkout(action, local) for action in stack.actions)]


def _local_steps(local: LocalStack) -> Iterator[Action]:
    pulls, top = local.found.pulls, local.numbers[-1]
    if newer := local.pushes.from_elsewhere(pulls):
        command = "ghstack pull" if local.uses_ghstack else "git pull --rebase"
        text = f"GitHub has a newer version of {numbers(newer)} than this checkout"
        yield Action("rebase", newer[-1], None, text, command, None)
    if landed := [pull.number for pull in pulls if pull.state == "landed"]:
        text = f"Rebase onto the trunk to drop what has landed: {numbers(landed)}"
        yield Action("rebase", landed[-1], None, text, _rebase_command(local), None)
    if local.has_unsubmitted:
        yield Action(
            "resubmit", top, None, "Submit the local changes", _submit_command(local), None
        )


def _rebase_command(local: LocalStack) -> str | None:
    checkout = local.checkout
    for remote in checkout.remotes_of(checkout.repo):
        if trunk := checkout.trunk_of(remote):
            return shlex.join(["git", "pull", "--rebase", remote, trunk])
    return None


def _submit_command(local: LocalStack) -> str | None:
    if local.uses_ghstack:
        return "ghstack submit"
    [branch, *others] = local.branches.values()
    if others or not branch.remote:
        return None  # each stacking tool has its own command
    rewritten = any(commit.local == "changed" for commit in local.commits)
    force = ["--force-with-lease"] if rewritten else []
    source = "HEAD" if branch.tip == local.commits[-1].sha else branch.tip[:12]
    return shlex.join(["git", "push", *force, branch.remote, f"{source}:{branch.name}"])


def _in_checkout(action: Action, local: LocalStack) -> Action:
    """A fix's usual command checks the PR out, which here would leave the commits above it."""
    own = [commit for commit in local.commits if commit.pull == action.pull]
    if action.kind != "fix" or not own:
        return action
    if not local.uses_ghstack:
        return replace(action, command=None)
    sha = own[-1].sha[:12]
    amend = f"git commit --all --fixup={sha} && git rebase --interactive --autosquash {sha}~"
    if own[-1] is local.commits[-1]:
        amend = "git commit --all --amend --no-edit"
    return replace(action, command=f"{amend} && ghstack submit")
