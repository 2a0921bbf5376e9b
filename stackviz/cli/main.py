"""`stackviz` and `python manage.py`."""

import difflib
import io
import os
import sys
from typing import NoReturn

from stackviz import __version__

# Listed here so that `--help` loads nothing and works whatever the settings are.
COMMANDS = {
    "Commands": {
        "serve": "Run the board, and keep it in step with GitHub",
        "sync": "Follow repositories and sync them once",
        "unfollow": "Stop syncing a repository, or delete it",
        "import": "Read saved PRs: `gh pr view --json` output, or pages saved as text",
        "here": "Show this checkout's stack, its failures and the next step",
        "status": "List the open stacks and what blocks them",
        "show": "Show PRs in full",
        "wait": "Follow a stack until it can land, or someone must act",
        "mcp": "Serve the same answers to a coding agent",
        "explain": "Say why a CI job failed, from its log",
        "subscribe": "Send notifications to e-mail, chat or a webhook",
        "login": "Print a one-time sign-in link",
        "team": "List the teams, or set the members of one",
        "doctor": "Check the token, database, broker, worker and mail",
    },
    "Upkeep": {
        "landing": "Show or set how a repository's PRs land",
        "rebuild": "Derive every stack again from the stored text",
        "backup": "Write the database to one file",
        "restore": "Replace the database with a backup",
    },
    "Production": {
        "web": "Run the web processes",
        "worker": "Run a Celery worker",
        "beat": "Run the Celery scheduler",
    },
}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "stackviz.settings"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may know only ASCII
    try:
        _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        _fail("Interrupted.", 130)
    except BrokenPipeError:
        # Python flushes again at exit, and would complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        _fail("The output was closed before its end.", 141)
    except Exception as error:
        _fail(_explain(error), getattr(error, "returncode", 1))


def _dispatch(arguments: list[str]) -> None:
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(_usage())
    elif arguments in (["--version"], ["version"]):
        print(f"stackviz {__version__}")
    else:
        _run(arguments)


def _run(arguments: list[str]) -> None:
    import django
    from django.core import management

    name = arguments[0]
    if name == "explain":  # needs no settings, so it starts fast and writes nothing
        management.load_command_class("stackviz.cli", name).run_from_argv(["stackviz", *arguments])
        return
    django.setup()
    known = ["help", *management.get_commands()]
    if name not in known:
        guesses = difflib.get_close_matches(name, known, n=1)
        cure = f"Did you mean `{guesses[0]}`?" if guesses else "See `stackviz --help`."
        raise management.CommandError(f"There is no command {name!r}. {cure}", returncode=2)
    management.execute_from_command_line(["stackviz", *arguments])


def _usage() -> str:
    lines = [
        "usage: stackviz COMMAND [OPTIONS]",
        "",
        "A board for stacked pull requests. Try `stackviz serve --demo`.",
    ]
    for heading, commands in COMMANDS.items():
        lines += ["", f"{heading}:", *(f"  {name:<11}{text}" for name, text in commands.items())]
    lines += [
        "",
        "`stackviz COMMAND --help` lists a command's options.",
        "Django's own commands work too: `stackviz help --commands` lists them.",
    ]
    return "\n".join(lines)


def _explain(error: Exception) -> str:
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import CommandError
    from django.db import Error as DatabaseError

    from stackviz.errors import UserError
    from stackviz.logs import redact

    if os.environ.get("STACKVIZ_LOG_LEVEL", "").lower() == "debug":
        import traceback

        print(redact("".join(traceback.format_exception(error))), file=sys.stderr)
    if isinstance(error, CommandError | UserError | ImproperlyConfigured):
        return str(error)
    if isinstance(error, DatabaseError):
        from stackviz.server import database

        return database.explain(error)
    cure = "Set STACKVIZ_LOG_LEVEL=debug to see where."
    return redact(f"Unexpected {type(error).__name__}: {error}. {cure}")


def _fail(message: str, status: int) -> NoReturn:
    line = "".join(letter if letter.isprintable() else " " for letter in message)
    print(f"stackviz: {line}", file=sys.stderr)
    sys.exit(status)
