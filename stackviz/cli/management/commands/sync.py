import time
from argparse import ArgumentParser
from functools import partial
from typing import Any

from stackviz.cli.base import ProductCommand
from stackviz.errors import UserError
from stackviz.notify.delivery import send_due
from stackviz.rules.words import count
from stackviz.sources.github.client import Client
from stackviz.sources.github.errors import RateLimited, Unauthorized
from stackviz.stacks import repositories
from stackviz.stacks.models import Repository
from stackviz.stacks.rebuild import rebuild_due
from stackviz.sync import health, requests
from stackviz.sync.budget import SharedBudget
from stackviz.sync.repository import preflight
from stackviz.sync.running import foreground

ATTEMPTS = 9  # about 13 s of pauses in all
PATIENCE_SECONDS = 180
SECONDS_BETWEEN_LINES = 2


class Command(ProductCommand):
    help = "Follow repositories and read them from GitHub once, then send due notifications."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "repos", nargs="*", metavar="REPO", help="owner/name or URL; by default, all followed"
        )

    def handle(self, *args: Any, repos: list[str], **options: Any) -> None:
        followed = Repository.objects.filter(followed=True).values_list("name", flat=True)
        if not (texts := repos or list(followed)):
            raise UserError("No repository is followed yet. Run `stackviz sync OWNER/REPO`.")
        self._quiet_until = 0.0
        failures = []
        with Client(
            attempts=ATTEMPTS, patience=PATIENCE_SECONDS, on_wait=self.say, budget=SharedBudget()
        ) as client:
            for text in dict.fromkeys(texts):
                try:
                    self._sync(client, repositories.parse_name(text))
                except UserError as error:
                    failures.append(str(error))
                    if isinstance(error, Unauthorized | RateLimited):
                        break
        rebuild_due()
        send_due()
        if failures:
            raise UserError(" ".join(dict.fromkeys(failures)))

    def _sync(self, client: Client, name: str) -> None:
        known = repositories.find(name)
        # A followed one goes straight to its poll, which records a failure for the pages.
        repository = requests.follow(
            name if known and known.followed else preflight.resolve(client, name)
        )
        if incomplete := foreground.complete_pass(
            client, repository, partial(self._progress, name)
        ):
            self.say(
                f"{repository.name}: GitHub's answers about {count(incomplete, 'PR')} had holes. "
                "The next sync asks again."
            )
        if missing := health.missing(repository.sync):
            self.say(f"{repository.name}: {missing}")
        pulls = count(repository.pulls.filter(state="open").count(), "open PR")
        stacks = count(repository.stacks.filter(open=True).count(), "stack")
        self.stdout.write(f"{repository.name}: {pulls} in {stacks}.")

    def _progress(self, name: str, line: str) -> None:
        if line and time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + SECONDS_BETWEEN_LINES
            self.say(f"{name}: {line}")
