from typing import Any

from django.core.management import CommandParser

from stackviz.accounts import address
from stackviz.cli.base import ProductCommand
from stackviz.cli.due import catch_up
from stackviz.cli.terminal.output import write_json, write_lines
from stackviz.cli.terminal.pulls import pull_lines
from stackviz.errors import UserError
from stackviz.stacks import public, queries, repositories
from stackviz.stacks.models import PullRequest, Repository


def number(text: str) -> int:
    return int(text.removeprefix("#"))


class Command(ProductCommand):
    help = "Show PRs in full: their blockers, CI failures by cause, and history."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("repo", metavar="REPO", help="owner/name or a GitHub URL")
        parser.add_argument("numbers", metavar="N", nargs="+", type=number, help="a PR's number")
        parser.add_argument("--json", action="store_true", help="print an array of Pull")

    def handle(self, *args: Any, **options: Any) -> None:
        repository = repositories.require(options["repo"])
        catch_up(repository)
        pulls = [_stored(repository, each) for each in options["numbers"]]
        if options["json"]:
            site = address.site()
            write_json(self.stdout, [public.pull(pull, repository.name, site) for pull in pulls])
        else:
            write_lines(self.stdout, (line for pull in pulls for line in pull_lines(pull.answer)))


def _stored(repository: Repository, number: int) -> PullRequest:
    if pull := queries.answered_pulls(repository).filter(number=number).first():
        return pull
    raise UserError(
        f"#{number} of {repository} is not stored here. Check the number, or get the PR with "
        "`stackviz sync` or `stackviz import`."
    )
