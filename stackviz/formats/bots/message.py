from stackviz.formats.text import account
from stackviz.snapshot import Record

MERGE_BOT = "pytorchmergebot"
COMMAND_BOT = "pytorch-bot"
PHABRICATOR_BOTS = {"facebook-github-bot", "facebook-github-tools", "meta-codesync"}
ACTIONS_BOT = "github-actions"
GREENLIGHT = "pytorchgreenlight"  # it reviews by itself

_BOTS = {
    MERGE_BOT, COMMAND_BOT, ACTIONS_BOT, *PHABRICATOR_BOTS,
    "pytorchbot", "pytorch-probot", "pytorch-auto-revert", GREENLIGHT, "dr-ci",
    # Saved files give an app's login without "[bot]".
    "copilot", "copilot-pull-request-reviewer", "coderabbitai", "gemini-code-assist", "claude",
    "chatgpt-codex-connector", "github-advanced-security", "codecov", "dependabot", "meta-cla",
    "linux-foundation-easycla", "pytorchupdatebot",
}  # fmt: skip


class Message(Record, kw_only=True):
    """A command or a bot's reply.

    Commands are `merge_requested` and `revert_requested`. Replies are `command_refused`,
    `merge_started`, `merge_waiting`, `merge_failed`, `merge_cancelled`, `landed`, `revert_started`,
    `revert_failed`, `reverted`, `rebase_failed`, `rebase_succeeded` and `label_needed`.
    """

    kind: str
    reason: str | None = None  # one line of plain text
    revert_class: str | None = None
    flags: list[str] = []  # "force", "ignore-current", "rebase"
    checks: list[str] = []  # ignored by a started merge, or named by a failed one
    check_count: int = 0  # how many failed a merge: the bot names only the first few
    files: list[str] = []  # in which git met a conflict
    via: int | None = None  # the PR that got the command, when this one is only taken along
    blamed: int | None = None  # the PR that a failure names
    problem: str | None = None  # why a merge failed (see `failures.py`), or "closed" for a refusal
    sha: str | None = None
    run_url: str | None = None  # pairs the end of a merge attempt with its start
    method: str | None = None


def is_bot(login: str | None) -> bool:
    return account(login) in _BOTS or (login or "").endswith(("[bot]", "-bot"))
