from typing import Any

from django.core.management import CommandParser

from stackviz.cli.base import ProductCommand
from stackviz.stacks import repositories
from stackviz.sync import leases, requests
from stackviz.sync.running.step import lease_name


class Command(ProductCommand):
    help = "Stop syncing a repository. What is stored of it stays, unless --delete is given."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("repo", metavar="REPO")
        parser.add_argument(
            "--delete", action="store_true", help="also erase its PRs, history and messages"
        )

    def handle(self, *args: Any, repo: str, delete: bool, **options: Any) -> None:
        repository = repositories.require(repo)
        requests.unfollow(repository)
        if delete:
            # A worker may be in the middle of a step for it.
            with (
                leases.hold(lease_name(repository.pk), wait=True),
                leases.hold(lease_name(repository.pk, downloads=True), wait=True),
            ):
                repository.delete()
        outcome = "is deleted" if delete else "is no longer synced; --delete erases what is stored"
        self.stdout.write(f"{repository.name} {outcome}.")
