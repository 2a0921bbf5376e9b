import time
from contextlib import ExitStack, suppress
from subprocess import Popen
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.core.management import CommandParser

from stackviz.accounts import credentials
from stackviz.cli.base import ProductCommand
from stackviz.errors import UserError
from stackviz.server import browser, listening, supervisor, web
from stackviz.server.progress import Progress
from stackviz.stacks import repositories
from stackviz.stacks.models import Repository
from stackviz.web.status import heartbeat


class Command(ProductCommand):
    help = "Run the web server, a Celery worker and beat, and follow the repositories."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("repos", nargs="*", metavar="REPO", help="owner/name or a GitHub URL")
        listening.add_arguments(parser)
        parser.add_argument("--demo", action="store_true", help="load an invented team's stacks")
        parser.add_argument("--no-browser", action="store_true", help="only print the link")

    def handle(self, *args: Any, **options: Any) -> None:
        names = [repositories.parse_name(text) for text in options["repos"]]
        supervisor.interrupt_on_signals()
        with suppress(KeyboardInterrupt), ExitStack() as stack:
            listener = listening.listen(options["host"], options["port"])
            shown = _follow(names) if names else []
            if options["demo"]:
                shown.append(_load_demo())
            heartbeat.expect()
            web.start_waitress(listener)
            children = stack.enter_context(supervisor.children("worker", "beat"))
            url = listening.publish(listener)
            self._announce(url, shown)
            if not (settings.HOSTED or options["no_browser"]) and browser.available():
                stack.enter_context(browser.opened(_sign_in_link(url, shown)))
            self._watch(children)

    def _announce(self, url: str, shown: list[Repository]) -> None:
        lines = [f"stackviz is running at {url}/"]
        if not settings.HOSTED:
            lines.append(f"Sign in with this link, which works once: {_sign_in_link(url, shown)}")
        self.stdout.write("\n".join([*lines, "Press Ctrl-C to stop."]))
        self.stdout.flush()

    def _watch(self, children: dict[str, Popen[bytes]]) -> None:
        progress = Progress()
        while all(child.poll() is None for child in children.values()):
            for line in progress.news():
                self.say(line)
            time.sleep(0.5)
        name = next(name for name, child in children.items() if child.poll() is not None)
        raise UserError(
            f"Celery's {name} ended with status {children[name].returncode}, so everything "
            "was stopped. Start again: no work is lost."
        )


def _follow(names: list[str]) -> list[Repository]:
    from stackviz.sync.repository import preflight

    return preflight.follow_checked(names)


def _load_demo() -> Repository:
    from stackviz.stacks import demo

    return demo.load()


def _sign_in_link(url: str, shown: list[Repository]) -> str:
    link = credentials.new_link(settings.SITE_URL or url)
    if len(shown) != 1:
        return link
    return f"{link}&{urlencode({'next': shown[0].get_absolute_url()}, safe='/')}"
