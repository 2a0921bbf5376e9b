from importlib import resources
from importlib.util import find_spec
from typing import Any

from django.core.management import CommandParser

from stackviz.cli.base import ProductCommand
from stackviz.errors import UserError


class Command(ProductCommand):
    help = "Serve read-only tools to a coding agent, over MCP on standard input and output."
    prepares_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--skill", action="store_true", help="print the skill file that says when to use them"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["skill"]:
            skill = resources.files("stackviz.cli.agents") / "SKILL.md"
            self.stdout.write(skill.read_text(encoding="utf-8"))
            return
        if not find_spec("mcp"):
            raise UserError(
                "This needs the MCP SDK. Install stackviz with its `mcp` extra, or run "
                "`pip install 'mcp>=2.4,<3'` in its environment."
            )
        from stackviz.cli.agents.tools import server

        server.run()
