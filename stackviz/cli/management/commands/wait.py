import math
import sys
from collections.abc import Iterator
from typing import Any, get_args

from django.core.management import CommandParser

from stackviz.cli.base import ProductCommand
from stackviz.cli.checkout.steps import next_steps
from stackviz.cli.readers import Reader, open_reader
from stackviz.cli.readers.lookup import open_pulls
from stackviz.cli.targets import Targets
from stackviz.cli.terminal import stacks
from stackviz.cli.terminal.checkout import failure_lines
from stackviz.cli.terminal.output import Line, write_json, write_lines
from stackviz.cli.terminal.progress import progress_line
from stackviz.cli.waiting import Until, Waiter
from stackviz.stacks.public import Stack

EXIT_CODES = {"can_land": 0, "landed": 0, "needs_action": 3, "timeout": 4}


def seconds(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError(text)
    return float(text)


class Command(ProductCommand):
    help = (
        "Follow a stack until it stops waiting. Exits with 0 when something can land or all has "
        "landed, 3 when someone must act, and 4 at the timeout."
    )
    prepares_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "target",
            metavar="TARGET",
            nargs="*",
            help="a PR of the stack, named as for `show` (default: the checkout's stack)",
        )
        parser.add_argument(
            "--until",
            choices=get_args(Until),
            default="landable",
            help="`ci` waits for every PR's CI and not for reviews; `landed` waits for the merge",
        )
        parser.add_argument("--timeout", metavar="SECONDS", type=seconds, help="default: none")
        parser.add_argument("--json", action="store_true", help="print the Stack at the end")

    def handle(self, *args: Any, **options: Any) -> None:
        with open_reader() as reader:
            waiter = Waiter(reader, Targets(reader), options["target"])
            if waiter.local and waiter.local.has_unsubmitted:
                self.say("Some local commits are not submitted. This follows what is on GitHub.")
            with progress_line(self.stderr) as report:
                result = waiter.wait(options["until"], options["timeout"], report)
            if options["json"]:
                write_json(self.stdout, result.stack)
            elif result.stack and not result.doubt:
                write_lines(self.stdout, _lines(reader, waiter, result.stack))
        if result.outcome == "timeout":
            self.say(f"Timed out after {options['timeout']:g} s. {result.doubt or ''}".rstrip())
        if code := EXIT_CODES[result.outcome]:
            sys.exit(code)


def _lines(reader: Reader, waiter: Waiter, stack: Stack) -> Iterator[Line]:
    yield from stacks.heading_lines(stack)
    yield from stacks.tree_lines(stack.pulls)
    yield from stacks.caveat_lines(stack)
    yield from failure_lines(open_pulls(reader, stack))
    yield from stacks.action_lines(
        next_steps(waiter.local, stack) if waiter.local else stack.actions
    )
