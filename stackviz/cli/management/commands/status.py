from collections.abc import Iterator
from functools import partial
from typing import Any

from django.core.management import CommandParser
from django.utils import timezone

from stackviz.accounts import address, teams
from stackviz.accounts.viewer import Viewer
from stackviz.cli.base import ProductCommand
from stackviz.cli.due import catch_up
from stackviz.cli.terminal.output import Line, write_json, write_lines
from stackviz.cli.terminal.stacks import stack_lines
from stackviz.rules.words import duration
from stackviz.stacks import public, repositories, search
from stackviz.stacks.models import Repository, Stack


class Command(ProductCommand):
    help = "List the open stacks, what can land and what blocks the rest."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "repo", metavar="REPO", nargs="?", help="owner/name or a GitHub URL; default: all"
        )
        parser.add_argument("--author", metavar="LOGIN", help="only stacks with a PR by LOGIN")
        parser.add_argument(
            "--filter", metavar="TEXT", default="", help='as on the board: "is:blocked team:core"'
        )
        parser.add_argument("--all", action="store_true", help="landed and closed stacks too")
        parser.add_argument("--json", action="store_true", help="print an array of Stack")

    def handle(self, *args: Any, **options: Any) -> None:
        chosen = [repositories.require(options["repo"])] if options["repo"] else _everything()
        author = f'author:"{options["author"]}" ' if options["author"] else ""
        query = _query(author + "is:all " * options["all"] + options["filter"], chosen)
        found = {}
        for repository in chosen:
            catch_up(repository)
            found[repository] = search.stacks([repository], query).only("answer_json").iterator()
        if options["json"]:
            site = address.site()
            stacks = [public.stack(s, repo.name, site) for repo in chosen for s in found[repo]]
            write_json(self.stdout, stacks)
        elif chosen:
            write_lines(self.stdout, (line for each in found.items() for line in _lines(*each)))
        else:
            self.stdout.write("No repository is stored yet. Run `stackviz sync OWNER/REPO`.")


def _everything() -> list[Repository]:
    return repositories.worth_listing(Repository.objects.order_by("key"))


def _query(text: str, chosen: list[Repository]) -> search.Query:
    demo = next((repository for repository in chosen if repository.demo), None)
    team_logins = partial(teams.logins_of, among=teams.visible(Viewer(), demo) if demo else None)
    return search.parse(text, me=Viewer().login_in(demo), team_logins=team_logins)


def _lines(repository: Repository, stacks: Iterator[Stack]) -> Iterator[Line]:
    yield [(repository.name, "bold"), (f"  {_age(repository)}", "dim")]
    if repository.sync_error:
        yield [(f"Syncing fails: {repository.sync_error}", "blocked")]
    yield []
    empty = True
    for stack in stacks:
        empty = False
        yield from stack_lines(stack.answer)
    if empty:
        yield from (["No stacks to show."], [])


def _age(repository: Repository) -> str:
    if repository.demo:
        return "invented data"
    if not repository.synced_at:
        return "not synced yet"
    return f"updated {duration((timezone.now() - repository.synced_at).total_seconds())} ago"
