from collections import defaultdict
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.utils import timezone

from stackviz.cli.base import ProductCommand
from stackviz.errors import UserError
from stackviz.formats.text import printable
from stackviz.snapshot import PullSnapshot
from stackviz.sources.files import Problem, read_paths
from stackviz.stacks import repositories, store
from stackviz.stacks.models import Repository
from stackviz.stacks.rebuild import rebuild_due


class Command(ProductCommand):
    help = "Read PRs from saved files: JSON from `gh pr view` or `gh pr list`, and pages as text."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("paths", metavar="PATH", nargs="+", help="a file or a folder")
        parser.add_argument("--repo", help="the repository of PRs that do not name their own")
        parser.add_argument(
            "--public", action="store_true", help="let local visitors read them without signing in"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if not all(options["paths"]):
            raise UserError("A path is empty. Name a file or a folder.")
        fallback = None if options["repo"] is None else repositories.parse_name(options["repo"])
        loader = Loader(public=options["public"])
        problems: dict[Path, str] = {}
        for item in read_paths(map(Path, options["paths"]), fallback):
            if isinstance(item, Problem):
                problems[item.path] = item.text
                continue
            try:
                loader.add(item.repository, item.snapshot)
            except UserError as error:
                problems[item.path] = str(error)
        counts = loader.finish()
        if not counts and not problems:
            self.stdout.write("The files hold no PRs.")
        for repository, count in counts.items():
            self.stdout.write(f"Imported {count:,} {'PRs' if count > 1 else 'PR'} of {repository}.")
        if problems:
            *others, last = (printable(f"{path}: {text}") for path, text in problems.items())
            for line in others:
                self.stderr.write(f"stackviz: {line}")
            raise UserError(last)


class Loader:
    """Stores PRs in batches, each in its own repository."""

    def __init__(self, *, public: bool) -> None:
        self._public = public
        self._repositories: dict[str, Repository] = {}
        self._waiting: dict[Repository, list[PullSnapshot]] = defaultdict(list)
        self._numbers: dict[Repository, set[int]] = defaultdict(set)

    def add(self, name: str, snapshot: PullSnapshot) -> None:
        if name not in self._repositories:
            self._repositories[name] = self._open(name)
        repository = self._repositories[name]
        self._numbers[repository].add(snapshot.number)
        self._waiting[repository].append(snapshot)
        if len(self._waiting[repository]) == store.BATCH:
            self._save(repository)

    def finish(self) -> dict[Repository, int]:
        """Returns how many PRs each repository got."""
        for repository in self._numbers:
            self._save(repository)
            rebuild_due(quiet=True, repository=repository)
            if not repository.followed:
                repositories.update(repository, synced_at=timezone.now())
        return {repository: len(numbers) for repository, numbers in self._numbers.items()}

    def _open(self, name: str) -> Repository:
        restricted = not self._public
        repository = repositories.ensure(
            repositories.parse_name(name), private=False, private_imports=restricted
        )
        if restricted:  # before anything is stored that a visitor could read
            repositories.update(repository, private_imports=True)
        return repository

    def _save(self, repository: Repository) -> None:
        store.save_pulls(repository, self._waiting.pop(repository, []), quiet=True)
