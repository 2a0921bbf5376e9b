"""Why the merge bot gave up, and which checks it names."""

import re

from stackviz.formats.bots.message import Message
from stackviz.formats.text import LINK, NUMBER, one_line, plain

# The earliest phrase wins, because job names and git's output follow it and can say anything.
_PROBLEM = re.compile(
    r"(?P<docker>This PR changes files under \.ci/docker)"
    r"|(?P<greenlight>[Gg]reenlight\b)"
    r"|(?P<pending>pending/not yet run|jobs are pending)"
    r"|(?P<ci>jobs? ha(?:ve|s) failed|check\(s\) failed|STARTUP failures|failed for rule)"
    r"|(?P<review>not (?:been )?reviewed yet|Approv(?:ers|al needed) from|Not all files match"
    r"|No rule found to match|changes requested)"
    r"|(?P<label>needs a (?:release notes: )?label)"
    r"|(?P<out_of_sync>is out of sync|unexpected number of PRs)"
    r"|(?P<incident>merge.blocking)"
    r"|(?P<internal>has internal changes)"
    r"|(?P<new_commits>New commits were pushed)"
    r"|(?P<timeout>timed out after)"
    r"|(?P<conflict>\bcherry-pick\b|CONFLICT|[Mm]erge conflict|could not apply)"
)
_BLAMED = re.compile(rf"stacked PR #({NUMBER})|PR #?({NUMBER}) (?:has not been|is out of sync)")
_REASON_START = re.compile(r"Reason\**:\**|failed due to")
_REASON_END = re.compile(
    r"<details|Details for Dev Infra|Raised by|Dig deeper by|If your changes are user facing"
)
_CHECKS_START = re.compile(r"(?:few of them are|first few are|\(Rule [^()]*+\)):")
_NAMES_FOLLOW = re.compile(r",? (?:[Tt]he )?first few (?:of them )?are:")
_CHECK_COUNT = re.compile(r"\b([0-9]{1,6}) (?:additional )?(?:jobs? ha|mandatory check)")
_EARLY_CHECKS = re.compile(r"as mandatory check\(s\) (.{1,2000}?) (?:are pending|failed for)")
_CONFLICT = re.compile(
    r"CONFLICT \([^()\n]{1,40}\): (?:Merge conflict in (?P<file>[^\n`]{1,300}?)(?= error:| hint:"
    r"| Auto-merging| CONFLICT|[ \r]*+(?:$|`))|(?P<moved>\S{1,300}) (?:deleted|renamed|added) )",
    re.MULTILINE,
)
_UNAPPLIED = re.compile(r"(?:cherry-pick -x|[Cc]ould not apply) ([0-9a-f]{7,40})\b")
_MOST_FILES = 50
_SEPARATOR = re.compile(r"[(),\n]")


def read_reason(body: str) -> str:
    """The Markdown between "Reason:" and the advice under it."""
    return _REASON_END.split(_REASON_START.split(body, maxsplit=1)[-1], maxsplit=1)[0]


def read_merge_failure(body: str) -> Message:
    markdown = read_reason(body)
    reason = one_line(plain(markdown))
    problem = _PROBLEM.search(reason)
    blamed = _BLAMED.search(reason)
    message = Message(
        kind="merge_failed",
        reason=reason or None,
        problem=problem.lastgroup if problem else "other",
        blamed=int(blamed[1] or blamed[2]) if blamed else None,
    )
    if message.problem == "conflict":
        message.files, message.sha = _conflicting_files(markdown), _unapplied_commit(markdown)
    if message.problem in ("ci", "pending"):
        if early := _EARLY_CHECKS.search(reason):
            message.checks = read_checks(early[1])
        elif start := _CHECKS_START.search(markdown):
            message.checks = read_checks(markdown[start.end() :])
            lead = plain(markdown[: start.end()])
            message.reason = one_line(f"{lead} {', '.join(message.checks)}")
        counted = _CHECK_COUNT.search(reason)
        message.check_count = int(counted[1]) if counted else 0
    return message


def read_rebase_failure(body: str) -> Message:
    markdown = read_reason(body)
    files = _conflicting_files(markdown)
    conflict = files or "CONFLICT" in markdown or "could not apply" in markdown.lower()
    return Message(
        kind="rebase_failed",
        reason=one_line(plain(markdown)) or None,
        problem="conflict" if conflict else "other",
        files=files,
        sha=_unapplied_commit(markdown),
    )


def _unapplied_commit(git_output: str) -> str | None:
    match = _UNAPPLIED.search(git_output)
    return match[1] if match else None


def _conflicting_files(git_output: str) -> list[str]:
    found = (match["file"] or match["moved"] for match in _CONFLICT.finditer(git_output))
    return list(dict.fromkeys(found))[:_MOST_FILES]


def without_names(reason: str) -> str:
    """A failed merge's reason, up to where it starts to name checks."""
    return _NAMES_FOLLOW.split(reason, maxsplit=1)[0]


def read_checks(markdown: str) -> list[str]:
    """Check names from links, bullets or a comma-separated line. Names hold commas in brackets."""
    text = LINK.sub(r"\g<text>", markdown)
    names, start, depth = [], 0, 0
    for separator in _SEPARATOR.finditer(text):
        depth = {"(": depth + 1, ")": max(depth - 1, 0), "\n": 0, ",": depth}[separator[0]]
        if depth == 0 and separator[0] != ")":
            names.append(text[start : separator.start()])
            start = separator.end()
    names.append(text[start:])
    return [name for name in (name.lstrip("-*• \t").strip() for name in names) if name]
