from typing import Any, NoReturn

from django.core.management import BaseCommand, CommandError, CommandParser

from stackviz.errors import UserError
from stackviz.formats.text import printable
from stackviz.logs import redact
from stackviz.server import database


class ProductCommand(BaseCommand):
    """A command that finds its database ready, and ends a user's mistake with one line."""

    requires_system_checks: list[str] = []
    prepares_database = True
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def say(self, line: object) -> None:
        """A remark beside the output, which a pipe does not carry."""
        self.stderr.write(printable(str(line)), style_func=str)

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser("stackviz", subcommand, **kwargs)

        def refuse(message: str) -> NoReturn:
            raise CommandError(f"{redact(message)}. See `{parser.prog} --help`.", returncode=2)

        parser.error = refuse  # type: ignore[method-assign]
        return parser

    def run_from_argv(self, argv: list[str]) -> None:
        """Unlike Django's, leaves errors to `main`, and takes options between the arguments."""
        options = self.create_parser(argv[0], argv[1]).parse_intermixed_args(argv[2:])
        self.execute(**vars(options))

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            if self.prepares_database:
                database.prepare()
            return super().execute(*args, **options)
        except UserError as error:
            raise CommandError(str(error)) from error
