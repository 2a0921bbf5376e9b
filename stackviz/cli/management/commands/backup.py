from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from stackviz.cli.base import ProductCommand
from stackviz.server import backups, database


class Command(ProductCommand):
    help = "Write the database to one file. The server may keep running."
    prepares_database = False  # only its tables: the rules must not stand in the way

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="a new file")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        database.prepare_tables()
        rows = backups.write(file)
        self.stdout.write(f"Wrote {rows:,} rows to {file}. It holds secrets, so keep it private.")
