"""What each bot account says. The same words from anyone else mean nothing."""

import re

from stackviz.formats.bots.failures import (
    read_checks,
    read_merge_failure,
    read_reason,
    read_rebase_failure,
)
from stackviz.formats.bots.message import (
    ACTIONS_BOT,
    COMMAND_BOT,
    MERGE_BOT,
    PHABRICATOR_BOTS,
    Message,
)
from stackviz.formats.text import NUMBER, account, one_line, plain

_SHA = r"(?P<sha>[0-9a-f]{7,40})\b"
_COMMIT = rf"(?:\S{{1,200}}[@/])?{_SHA}"  # bare, as owner/name@sha, or as an address
_VIA = rf"#(?P<via>{NUMBER})"
_CLOSED = r"(?P<closed>Can't merge closed PR|PR #?[0-9]+ is closed, won't rebase)"
_LABEL_NEEDED = r"This PR needs a (?:release notes: )?label"

# By account: each kind of reply, and how its text begins once the markup is gone.
_WORDINGS = {
    MERGE_BOT: [
        ("merge_started", r"Merge started|@pytorchbot successfully started a merge"),
        ("merge_started", rf"Starting merge as part of PR stack under {_VIA}"),
        ("merge_failed", r"Merge failed"),
        ("merge_waiting", r"This merge (?:is waiting for \w*|cannot read )greenlight"),
        ("rebase_failed", r"Rebase failed"),
        ("rebase_succeeded", r"Successfully rebased|Rebased .{1,300} because #[0-9]+ was rebased"),
        ("merge_cancelled", r"The merge job was cancell?ed"),
        ("landed", rf"This PR \(#[0-9]+\) was merged in {_COMMIT}"),
        ("landed", rf".{{0,40}}was merged as part of PR {_VIA}"),
        ("revert_started", r"@pytorchbot successfully started a revert"),
        ("reverted", r"@\S+ your PR has been successfully reverted"),
        ("reverted", rf"@\S+ your PR has been reverted as part of the stack under {_VIA}"),
        ("revert_failed", r"Reverting PR #?[0-9]+ failed|Revert failed|Will not revert"),
        ("revert_failed", r"Can't find any commits resolving|Halting the revert|Can't revert"),
        ("revert_failed", r"Don't want to revert"),
        ("command_refused", rf"{_CLOSED}|Cross-repo ghstack merges are not supported"),
        ("command_refused", r"This PR updates submodules|.*refusing merge request"),
    ],
    COMMAND_BOT: [
        ("label_needed", _LABEL_NEEDED),
        ("command_refused", r".{0,20}pytorchbot command failed|Mergebot is not configured"),
        ("command_refused", r"This PR (?:needs to be approved|has pending changes requested)"),
        ("command_refused", r"You (?:need to provide a reason|are not authorized|don't have perm)"),
        ("command_refused", r".{0,40}flag is only allowed for users with write permissions"),
        ("command_refused", r".{0,40}(?:Pull workflow has not been scheduled|L4 downstream CI)"),
    ],
    ACTIONS_BOT: [
        ("label_needed", _LABEL_NEEDED),
        ("landed", r"Hey @\S+ You've committed this PR"),  # in 2022, the only word of a land
    ],
    **{
        bot: [
            ("landed", rf"(?:@\S+ merged this pull request|.{{0,30}} been merged) in {_COMMIT}"),
            ("reverted", rf"This pull request has been reverted by {_COMMIT}"),
        ]
        for bot in PHABRICATOR_BOTS
    },
}
_REPLIES = {
    bot: [(kind, re.compile(wording)) for kind, wording in wordings]
    for bot, wordings in _WORDINGS.items()
}
_RUN_URL = re.compile(r"https://[\w./-]{1,250}?/actions/runs/[0-9]++(?!/job)")
_IGNORED = re.compile(r"ignoring the following [0-9]+ checks?:(.*)")


def parse_reply(author: str | None, body: str) -> Message | None:
    bot = account(author)
    if bot not in _REPLIES:
        return None
    text = one_line(plain(body[:2000])).replace("’", "'")
    for kind, wording in _REPLIES[bot]:
        if match := wording.match(text):
            message = _read(kind, body)
            found = match.groupdict()
            message.via = int(found["via"]) if "via" in found else None
            if found.get("closed"):
                message.problem = "closed"
            message.sha = found.get("sha", message.sha)
            message.run_url = next(reversed(_RUN_URL.findall(body)), None)
            if kind in ("landed", "reverted") and bot != ACTIONS_BOT:
                message.method = "merge bot" if bot == MERGE_BOT else "Phabricator"
            return message
    return None


def _read(kind: str, body: str) -> Message:
    if kind == "merge_failed":
        return read_merge_failure(body)
    if kind == "rebase_failed":
        return read_rebase_failure(body)
    message = Message(kind=kind)
    if kind in ("revert_failed", "command_refused"):
        reason = plain(read_reason(body)).partition("usage: @pytorchbot")[0]
        message.reason = one_line(reason).lstrip("❌🤖 ") or None
    elif kind == "merge_started" and "force (-f) flag" in body:
        message.flags = ["force"]
    elif kind == "merge_started" and (ignored := _IGNORED.search(body)):
        message.flags, message.checks = ["ignore-current"], read_checks(ignored[1])
    return message
