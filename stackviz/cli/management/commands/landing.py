from typing import Any

from django.core.management import CommandParser

from stackviz.cli.base import ProductCommand
from stackviz.stacks import landing_settings, repositories

_METHODS = {method.replace("_", "-"): method for method in landing_settings.METHODS}


class Command(ProductCommand):
    help = "Show how a repository's PRs are taken to land, and why, or set it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("repo", metavar="REPO")
        parser.add_argument(
            "method",
            nargs="?",
            choices=["auto", *_METHODS],
            help="auto follows the repository's latest lands",
        )

    def handle(self, *args: Any, repo: str, method: str | None, **options: Any) -> None:
        repository = repositories.require(repo)
        if method:
            landing_settings.override(repository, _METHODS.get(method))
        found = landing_settings.describe(repository)
        self.stdout.write("\n".join([f"{repository.name} lands by {found.method}.", *found.notes]))
