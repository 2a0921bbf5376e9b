from typing import Any

from django.core.management import CommandParser

from stackviz.cli.base import ProductCommand
from stackviz.rules.words import count
from stackviz.stacks import repositories, upgrading
from stackviz.stacks.models import Repository


class Command(ProductCommand):
    help = "Derive every stack again from the stored text. It asks GitHub nothing and tells nobody."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("repos", nargs="*", metavar="REPO", help="all, unless some are named")

    def handle(self, *args: Any, repos: list[str], **options: Any) -> None:
        from stackviz.stacks import store

        named = [repositories.require(text) for text in repos]
        chosen = named or Repository.objects.order_by("key")
        if not chosen:
            self.stdout.write("Nothing is stored yet.")
        for repository in chosen:
            store.rederive(repository)
            upgrading.finish([repository])
            pulls = count(repository.pulls.count(), "PR")
            stacks = count(repository.stacks.count(), "stack")
            self.stdout.write(f"{repository.name}: rebuilt {pulls} in {stacks}.")
