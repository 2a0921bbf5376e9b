from argparse import ArgumentParser
from typing import Any

from stackviz.cli.base import ProductCommand
from stackviz.errors import UserError
from stackviz.stacks import repositories


class Command(ProductCommand):
    help = "Check the token and its rights, the database, the broker, the worker and mail."
    prepares_database = False  # a database that cannot be used is a finding

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "repo", nargs="?", metavar="REPO", help="also try each kind of GitHub query on it, once"
        )

    def handle(self, *args: Any, repo: str | None, **options: Any) -> None:
        from stackviz.server import doctor

        styles = {"ok": self.style.SUCCESS, "note": self.style.WARNING, "FAIL": self.style.ERROR}
        failed = []
        for subject, level, text in doctor.examine(repositories.parse_name(repo) if repo else None):
            self.stdout.write(f"{styles[level](f'{level:<4}')}  {subject:<10}  {text}")
            self.stdout.flush()
            if level == "FAIL":
                failed.append(subject)
        if failed:
            raise UserError(
                f"Failed: {', '.join(dict.fromkeys(failed))}. Each line above gives its cure."
            )
