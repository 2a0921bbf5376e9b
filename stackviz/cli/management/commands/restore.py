from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from stackviz.accounts.models import Person, Team
from stackviz.cli.base import ProductCommand
from stackviz.errors import UserError
from stackviz.notify.models import Channel
from stackviz.server import backups, database
from stackviz.stacks.models import Repository


class Command(ProductCommand):
    help = "Replace the database with a backup. Stop the server first."
    prepares_database = False  # only its tables: the rules must not stand in the way

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="from `stackviz backup`")
        parser.add_argument("--replace", action="store_true", help="discard what is stored now")

    def handle(self, *args: Any, file: Path, replace: bool, **options: Any) -> None:
        database.prepare_tables()
        in_use = any(model.objects.exists() for model in (Repository, Person, Team, Channel))
        if in_use and not replace:
            raise UserError("The database is not empty. Add --replace to discard what it holds.")
        rows = backups.restore(file)
        database.prepare()
        self.stdout.write(f"Restored {rows:,} rows from {file}.")
