from argparse import SUPPRESS
from typing import Any

from django.core.management import CommandParser
from django.db import connection

from stackviz.cli.base import ProductCommand
from stackviz.server import supervisor


class CeleryCommand(ProductCommand):
    """Runs one of Celery's own commands with stackviz's app."""

    celery_arguments: list[str]

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, supervised: bool, **options: Any) -> None:
        from stackviz.celery import app

        if supervised:
            supervisor.stop_with_parent()
        connection.close()
        raise SystemExit(app.start(["--quiet", *self.celery_arguments]))
