from typing import Any

from django.core.management import CommandParser

from stackviz.cli.base import ProductCommand
from stackviz.errors import UserError
from stackviz.server import listening, web


class Command(ProductCommand):
    help = "Run the web processes under gunicorn. `worker` and `beat` must run beside them."

    def add_arguments(self, parser: CommandParser) -> None:
        listening.add_arguments(parser)
        parser.add_argument("--processes", type=int, default=2, metavar="N", help="how many (2)")

    def handle(self, *args: Any, host: str, port: int, processes: int, **options: Any) -> None:
        if processes < 1:
            raise UserError("Nothing would answer. Give --processes a number of 1 or more.")
        listener = listening.listen(host, port)
        self.stdout.write(f"stackviz is running at {listening.publish(listener)}/")
        self.stdout.flush()
        web.run_gunicorn(listener, processes)
