from functools import cache
from typing import Any

from django.core.management import CommandParser

from stackviz.cli.base import ProductCommand
from stackviz.cli.readers import open_reader
from stackviz.cli.targets import Targets
from stackviz.cli.terminal.freshness import age
from stackviz.cli.terminal.output import Line, write_json, write_lines
from stackviz.cli.terminal.pulls import pull_lines


class Command(ProductCommand):
    help = "Show PRs in full: their blockers, next steps, reviewers, CI failures and history."
    prepares_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.usage = "%(prog)s [--json] [REPO] TARGET..."
        parser.add_argument(
            "targets",
            metavar="TARGET",
            nargs="*",
            default=["HEAD"],
            help="a PR's URL, or its number after REPO; in a checkout also a bare number or a "
            "git revision (default: HEAD)",
        )
        parser.add_argument("--json", action="store_true", help="print an array of Pull")

    def handle(self, *args: Any, **options: Any) -> None:
        with open_reader() as reader:
            pulls = Targets(reader).pulls(options["targets"], warn=self.say)
            if options["json"]:
                write_json(self.stdout, pulls)
                return
            stack_of, repository_of = cache(reader.stack), cache(reader.repository)
            lines: list[Line] = []
            for pull in pulls:
                stack = stack_of(pull.repo, pull.stack) if pull.stack else None
                lines += pull_lines(pull, stack, age(repository_of(pull.repo), stack, reader.now()))
        write_lines(self.stdout, lines)
