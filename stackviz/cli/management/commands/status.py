from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.core.management import CommandError, CommandParser

from stackviz.cli.base import ProductCommand
from stackviz.cli.readers import open_reader
from stackviz.cli.targets import Targets
from stackviz.cli.terminal.freshness import age, repository_lines
from stackviz.cli.terminal.output import Line, write_json, write_lines
from stackviz.cli.terminal.stacks import stack_lines
from stackviz.stacks.public import Repository, Stack


class Command(ProductCommand):
    help = "List the open stacks, what can land and what blocks the rest."
    prepares_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "repo",
            metavar="REPO",
            nargs="?",
            help="owner/name or a GitHub URL (default: the checkout's, or else all)",
        )
        parser.add_argument("--all-repos", action="store_true", help="all, even in a checkout")
        parser.add_argument("--author", metavar="LOGIN", help="only stacks with a PR by LOGIN")
        parser.add_argument(
            "--filter", metavar="TEXT", default="", help='as on the board: "is:blocked team:core"'
        )
        parser.add_argument("--all", action="store_true", help="landed and closed stacks too")
        parser.add_argument("--json", action="store_true", help="print an array of Stack")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["repo"] and options["all_repos"]:
            raise CommandError("Give REPO or --all-repos, not both.", returncode=2)
        author = f'author:"{options["author"]}" ' if options["author"] else ""
        finished = "is:all " if options["all"] else ""
        filter_text = author + finished + options["filter"]
        with open_reader() as reader:
            if options["all_repos"]:
                chosen = reader.repositories()
            else:
                chosen = Targets(reader).repositories(options["repo"], warn=self.say)
            found = [(each, reader.stacks(each.name, filter_text)) for each in chosen]
            now = reader.now()
        if options["json"]:
            write_json(self.stdout, [stack for _, stacks in found for stack in stacks])
        elif found:
            write_lines(self.stdout, (line for each in found for line in _lines(*each, now)))
        else:
            self.stdout.write("No repository is stored yet. Run `stackviz sync OWNER/REPO`.")


def _lines(repository: Repository, stacks: list[Stack], now: datetime) -> Iterator[Line]:
    if repository.followed or repository.demo:
        yield from repository_lines(repository, age(repository, None, now))
    else:  # each stack was fetched or imported by itself
        oldest = min(stacks, key=lambda stack: stack.synced_at or now, default=None)
        note = "not followed, so stacks may be missing"
        yield from repository_lines(repository, f"{age(repository, oldest, now)} · {note}")
    yield []
    for stack in stacks:
        yield from stack_lines(stack)
    if not stacks:
        yield from (["No stacks to show."], [])
