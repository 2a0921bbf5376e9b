from typing import Any

from django.core.management import CommandParser

from stackviz.cli.base import ProductCommand
from stackviz.cli.checkout.local import Checkout
from stackviz.cli.checkout.matching import local_stack
from stackviz.cli.readers import open_reader
from stackviz.cli.readers.lookup import open_pulls
from stackviz.cli.terminal.checkout import checkout_lines
from stackviz.cli.terminal.freshness import age, repository_lines
from stackviz.cli.terminal.output import write_json, write_lines


class Command(ProductCommand):
    help = "Show this checkout's stack: each commit's PR, the failures and the next step."
    prepares_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print repo, stack and commits")

    def handle(self, *args: Any, **options: Any) -> None:
        checkout = Checkout()
        with open_reader() as reader:
            local = local_stack(checkout, reader)
            stack = local.require_stack(reader)
            if local.found.problem:
                self.say(local.found.warning)
            if options["json"]:
                write_json(self.stdout, local.as_json())
            elif stack and (repository := reader.repository(stack.repo)):
                heading = repository_lines(repository, age(repository, stack, reader.now()))
                body = checkout_lines(local, stack, open_pulls(reader, stack))
                write_lines(self.stdout, [*heading, [], *body])
            else:
                self.stdout.write(local.nothing_submitted)
