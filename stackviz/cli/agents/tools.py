"""The tools. The SDK runs each call in a thread, and makes its description from the docstring."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Annotated

from anyio import from_thread
from django.db import connections
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from stackviz import __version__
from stackviz.cli.agents import briefs
from stackviz.cli.checkout.matching import LocalStack
from stackviz.cli.checkout.steps import next_steps
from stackviz.cli.readers import Reader, open_reader
from stackviz.cli.readers.lookup import open_pulls
from stackviz.cli.targets import Targets
from stackviz.cli.terminal.failures import starts_at
from stackviz.cli.terminal.freshness import age
from stackviz.cli.waiting import Until, Waiter
from stackviz.errors import UserError
from stackviz.stacks.public import Stack

_MOST_STACKS = 20

Target = Annotated[
    str | int,
    Field(description="A PR's URL, OWNER/REPO#N, number or git revision. Default: the checkout"),
]
Directory = Annotated[str, Field(description="The git checkout. Default: where the server runs")]

server = MCPServer(
    "stackviz",
    version=__version__,
    instructions="What can land in a stack of GitHub PRs, what blocks the rest, which PR caused it "
    f"and who must act. The tools only read. {briefs.NOTICE}",
    log_level="WARNING",
)
_tool = server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)


@_tool
def my_turn(repo: str = "", directory: Directory = ".") -> str:
    """The stacks in which the user has a step to take, such as a fix, a review or a merge."""
    with _call(directory) as (reader, targets, warnings):
        repositories = targets.repositories(repo, warn=warnings.append)
        if not any(each.followed or each.demo for each in repositories):
            warnings.append("No repository is followed. Run `stackviz sync OWNER/REPO`.")
        stacks = [s for each in repositories for s in reader.stacks(each.name, "turn:@me")]
        rows = [
            briefs.stack_row(each, each.actions[:3]) | {"open_pulls": each.open_numbers}
            for each in stacks[:_MOST_STACKS]
        ]
        ages = {each.name: age(each, None, reader.now()) for each in repositories}
        return briefs.as_text(
            {"count": len(stacks), "stacks": rows, "data": ages, "warnings": warnings}
        )


@_tool
def stack(target: Target = "", directory: Directory = ".") -> str:
    """A stack's verdict, its PRs bottom first, and the next steps with their commands.

    With no target it also lists the checkout's commits, and which are not submitted.
    """
    with _call(directory) as (reader, targets, warnings):
        found, local = _find_stack(reader, targets, target, warnings.append)
        return briefs.as_text(_stack_brief(reader, found, local) | {"warnings": warnings})


@_tool
def failures(target: Target = "", directory: Directory = ".") -> str:
    """Why CI blocks a PR: each cause with its blame, evidence, log lines and how to reproduce it.

    With no target it covers the checkout's stack, each cause under the lowest PR that has it.
    """
    with _call(directory) as (reader, targets, warnings):
        if target:
            [pull] = targets.pulls([str(target)], warn=warnings.append)
            found = reader.stack(pull.repo, pull.stack) if pull.stack else None
            pulls = [briefs.failures(pull, [c for c in pull.ci.causes if c.blocking])]
        else:
            found, _ = _find_stack(reader, targets, "", warnings.append)
            pulls = [
                briefs.failures(pull, [c for c in pull.ci.causes if starts_at(pull, c)])
                for pull in open_pulls(reader, found)
            ]
        return briefs.as_text({"pulls": pulls, "data": _age(reader, found), "warnings": warnings})


@_tool
def wait(
    context: Context,
    target: Target = "",
    until: Until = "landable",
    timeout: Annotated[float, Field(ge=0, le=3600, description="Seconds")] = 45,
    directory: Directory = ".",
) -> str:
    """Waits until something can land or someone must act. Safe to call straight after a push.

    `until="ci"` waits for every PR's CI and not for reviews; `"landed"` waits for the merge.
    The outcome is can_land, landed, needs_action or timeout. After a timeout, call it again.
    """
    steps = count(1)

    def report(_: str) -> None:
        from_thread.check_cancelled()
        from_thread.run(context.report_progress, next(steps))

    with _call(directory) as (reader, targets, _):
        waiter = Waiter(reader, targets, [str(target)] if target else [])
        result = waiter.wait(until, timeout, report)
        if result.doubt or not result.stack:
            return briefs.as_text({"outcome": result.outcome, "warnings": [result.doubt]})
        brief = _stack_brief(reader, result.stack, waiter.local)
        return briefs.as_text({"outcome": result.outcome, **brief})


@contextmanager
def _call(directory: str) -> Iterator[tuple[Reader, Targets, list[str]]]:
    try:
        with open_reader() as reader:
            yield reader, Targets(reader, Path(directory or ".").expanduser()), []
    except UserError as error:
        raise ToolError(str(error)) from error  # the SDK hides the text of any other
    finally:
        connections.close_all()


def _find_stack(
    reader: Reader, targets: Targets, target: str | int, warn: Callable[[str], None]
) -> tuple[Stack, LocalStack | None]:
    local = None
    if target:
        [pull] = targets.pulls([str(target)], warn=warn)
        found = reader.stack(pull.repo, pull.stack) if pull.stack else None
    else:
        local = targets.local_stack()
        found = local.require_stack(reader)
        if local.found.problem:
            warn(local.found.warning)
    if not found:
        raise UserError(local.nothing_submitted if local else f"{target} is in no stack.")
    return found, local


def _stack_brief(reader: Reader, found: Stack, local: LocalStack | None) -> briefs.Brief:
    brief = briefs.stack(found, next_steps(local, found) if local else found.actions)
    if local:
        brief["local_commits"] = [
            {"sha": c.sha[:12], "pull": c.pull, "local": c.local, "quoted_subject": c.subject}
            for c in local.commits
        ]
    return brief | {"data": _age(reader, found)}


def _age(reader: Reader, found: Stack | None) -> str | None:
    return age(reader.repository(found.repo), found, reader.now()) if found else None
