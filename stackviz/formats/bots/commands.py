"""`@pytorchbot merge` and `@pytorchbot revert`.

A malformed command still counts as a request: whether it was accepted is in the bot's reply.
"""

import re
import shlex

from stackviz.formats.bots.message import COMMAND_BOT, MERGE_BOT, Message
from stackviz.formats.text import account, one_line

_MAX_COMMAND = 5000
_COMMAND_LINE = re.compile(r"^ *+@pytorch(?:merge)?bot (.*)", re.MULTILINE)
_VERB = re.compile(r"\s*+(?:please )?(?P<force>force )?(?P<verb>merge|revert)(?![\w-])")
_OPTION = re.compile(r"(?:--(?P<long>[a-z][a-z-]*+)|-(?P<short>ic$|[a-z]))=?(?P<value>.*)")
_OPTIONS = {
    "merge": ("force", "ignore-current", "rebase", "help"),
    "revert": ("message", "classification", "help"),
}
_CLASSES = {"nosignal", "ignoredsignal", "landrace", "weird", "ghfirst", "autorevert"}
_EARLY_REASON = re.compile(r"\s*+this\b(?: please\b)?[\s,.:!]*+(.*)")  # "revert this, it broke X"


def parse_command(author: str | None, body: str) -> Message | None:
    line = _COMMAND_LINE.search(body)
    command = _VERB.match(line[1][:_MAX_COMMAND]) if line else None
    if not command or account(author) in (COMMAND_BOT, MERGE_BOT):
        return None
    arguments = command.string[command.end() :]
    options = _read_options(arguments, _OPTIONS[command["verb"]])
    if "help" in options:
        return None
    if command["verb"] == "revert":
        early = _EARLY_REASON.match(arguments)
        revert_class = options.get("classification", "").partition(" ")[0]
        return Message(
            kind="revert_requested",
            reason=options.get("message") or (one_line(early[1]) if early else None) or None,
            revert_class=revert_class if revert_class in _CLASSES else None,
        )
    if command["force"]:
        options.setdefault("force", "")
    return Message(
        kind="merge_requested",
        reason=options.get("force") or None,
        flags=[name for name in _OPTIONS["merge"] if name in options],
    )


def _read_options(arguments: str, names: tuple[str, ...]) -> dict[str, str]:
    """Each option, by its full name, with the words that follow it."""
    try:
        words = shlex.split(arguments)
    except ValueError:  # an unclosed quote
        words = [word.strip('"') for word in arguments.split()]
    options: dict[str, list[str]] = {}
    values: list[str] = []
    for word in words:
        option = _OPTION.match(word)
        prefix = option and (option["long"] or option["short"][0])
        name = next((name for name in names if prefix and name.startswith(prefix)), None)
        if option and name and (" " not in word or not option["long"] or "=" in word):
            values = options[name] = [option["value"]]
        else:
            values.append(word)
    return {name: one_line(" ".join(values)).strip("“”") for name, values in options.items()}
