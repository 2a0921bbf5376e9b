import pytest

from stackviz.formats.bots import MERGE_BOT, Message, is_bot, parse_message

RUN = "https://github.com/a/b/actions/runs/9"
DETAILS = (
    f'\n\n<details><summary>Details for Dev Infra team</summary>Raised by <a href="{RUN}">job</a>'
)
MAC = "trunk / mac / test (mps, 1, 1, m1)"


@pytest.mark.parametrize(
    ("body", "flags", "reason"),
    [
        ("@pytorchbot merge", [], None),
        ("Thanks!\r\n  @pytorchmergebot merge -i -r main\r\n", ["ignore-current", "rebase"], None),
        ("@pytorchbot merge -f 'lint is -r flaky'", ["force"], "lint is -r flaky"),
        ('@pytorchbot merge --for="two words"', ["force"], "two words"),
        ("```\n@pytorchbot merge --ignore\n```", ["ignore-current"], None),
        ("@pytorchbot merge this please", [], None),
        ("@pytorchbot force merge this", ["force"], None),
    ],
)
def test_merge_commands(body, flags, reason):
    assert parse_message("ann", body) == Message(kind="merge_requested", flags=flags, reason=reason)


@pytest.mark.parametrize(
    ("arguments", "reason", "revert_class"),
    [
        ('-m "Broke the build" -c ghfirst', "Broke the build", "ghfirst"),
        ('-c=nosignal --mess="it\'s -c weird"', "it's -c weird", "nosignal"),
        ("-m “curly quotes” -c weird", "curly quotes", "weird"),
        ('-m "never closed -c landrace', "never closed", "landrace"),
        ("-m why -c novel", "why", None),
        ("this, it broke the build", "it broke the build", None),
        ("this", None, None),
    ],
)
def test_revert_commands(arguments, reason, revert_class):
    message = parse_message("pytorch-auto-revert[bot]", f"@pytorchbot revert {arguments}")
    assert message == Message(kind="revert_requested", reason=reason, revert_class=revert_class)


@pytest.mark.parametrize(
    "body",
    [
        "> @pytorchbot merge",
        "Try `@pytorchbot merge`",
        "@PyTorchBot merge",
        "@pytorchbot merge -h",
        "@pytorchbot merged it",
        "@pytorchbot rebase\n@pytorchbot merge",
    ],
)
def test_text_that_is_no_command(body):
    assert parse_message("ann", body) is None


def test_the_bots_give_no_commands():
    assert parse_message("pytorch-bot[bot]", "@pytorchbot merge") is None


REPLIES = [
    (MERGE_BOT, "### Merge started\nYour change will be merged once all", "merge_started", {}),
    (
        MERGE_BOT,
        f"### Merge started\nimmediately since you used the force (-f) flag\n<a href='{RUN}'>here",
        "merge_started",
        {"flags": ["force"], "run_url": RUN},
    ),
    (
        MERGE_BOT,
        f"### Merge started\nignoring the following 2 checks: [{MAC}]({RUN}/job/1), [b](u)\nSee",
        "merge_started",
        {"flags": ["ignore-current"], "checks": [MAC, "b"]},
    ),
    (MERGE_BOT, "Starting merge as part of PR stack under #7", "merge_started", {"via": 7}),
    (MERGE_BOT, f"The merge [job]({RUN}) was canceled or", "merge_cancelled", {"run_url": RUN}),
    (
        MERGE_BOT,
        "This PR (#5) was merged in abcdef1 but it is still open",
        "landed",
        {"sha": "abcdef1", "method": "merge bot"},
    ),
    (
        MERGE_BOT,
        "This PR (#5) was merged as part of PR #7 in the stack under abcdef1 but",
        "landed",
        {"via": 7, "method": "merge bot"},
    ),
    (MERGE_BOT, "@pytorchbot successfully started a revert job.", "revert_started", {}),
    (
        MERGE_BOT,
        "@ann your PR has been successfully reverted.",
        "reverted",
        {"method": "merge bot"},
    ),
    (
        MERGE_BOT,
        "@ann your PR has been reverted as part of the stack under #7.",
        "reverted",
        {"via": 7, "method": "merge bot"},
    ),
    (
        MERGE_BOT,
        f"## Reverting PR 5 failed\n**Reason**: No revertable PRs found{DETAILS}",
        "revert_failed",
        {"reason": "No revertable PRs found", "run_url": RUN},
    ),
    (MERGE_BOT, "Will not revert as @x", "revert_failed", {"reason": "Will not revert as @x"}),
    (
        MERGE_BOT,
        "Can't merge closed PR #5",
        "command_refused",
        {"reason": "Can't merge closed PR #5", "problem": "closed"},
    ),
    (
        "pytorch-bot[bot]",
        "❌ 🤖 pytorchbot command failed:\n```\nbad flag\n\nusage: @pytorchbot merge\n```",
        "command_refused",
        {"reason": "pytorchbot command failed: bad flag"},
    ),
    ("github-actions", "## This PR needs a `release notes:` label\nIf your", "label_needed", {}),
    ("github-actions", "Hey @ann.\nYou've committed this PR, but it", "landed", {}),
    (
        "facebook-github-bot",
        "@ann merged this pull request in a/b@abcdef1.",
        "landed",
        {"sha": "abcdef1", "method": "Phabricator"},
    ),
    (
        "meta-codesync[bot]",
        "This pull request has been **reverted** by abcdef1.",
        "reverted",
        {"sha": "abcdef1", "method": "Phabricator"},
    ),
]


@pytest.mark.parametrize(("bot", "body", "kind", "fields"), REPLIES)
def test_replies_count_only_from_their_bot(bot, body, kind, fields):
    assert parse_message(bot, body) == Message(kind=kind, **fields)
    assert parse_message(f"{bot}2", body) is None


@pytest.mark.parametrize(
    ("reason", "problem", "blamed", "checks"),
    [
        (f"2 jobs have failed, first few of them are: [{MAC}](u), [cherry-pick](u)", "ci", None, 2),
        (f"1 jobs have failed, first few of them are: {MAC}", "ci", None, 1),
        (
            "Merge rule check failed for stacked PR #4:\n\n1 mandatory check(s) failed. "
            f"The first few are:\n- [{MAC}](u)\n\nDig deeper by [viewing the failures on hud](u)",
            "ci",
            4,
            1,
        ),
        (
            f"1 mandatory check(s) are pending/not yet run. The first few are:\n- {MAC}",
            "pending",
            None,
            1,
        ),
        ("PR #4 has not been reviewed yet", "review", 4, 0),
        ("Approvers from one of the following sets are needed:\n- core", "review", None, 0),
        ("This PR needs a `release notes:` label", "label", None, 0),
        ("PR 4 is out of sync with the corresponding revision abc", "out_of_sync", 4, 0),
        (
            "Command `git -C /x cherry-pick -x abc` returned non-zero exit code 1",
            "conflict",
            None,
            0,
        ),
        (
            "Not merging any PRs at the moment because there is a merge blocking",
            "incident",
            None,
            0,
        ),
        ("This PR has internal changes and must be landed via Phabricator", "internal", None, 0),
        ("New commits were pushed while merging.", "new_commits", None, 0),
        ("Merged timed out after 400 minutes", "timeout", None, 0),
        ("Something novel", "other", None, 0),
    ],
)
def test_merge_failures(reason, problem, blamed, checks):
    message = parse_message(MERGE_BOT, f"## Merge failed\n**Reason**: {reason}{DETAILS}")
    assert (message.kind, message.problem, message.blamed) == ("merge_failed", problem, blamed)
    assert (message.checks, message.run_url) == ([MAC, "cherry-pick"][:checks], RUN)
    assert not any(mark in message.reason for mark in ("\n", "](", "`", "Details", "Dig deeper"))


def test_a_merge_failure_of_2022():
    reason = (
        "Refusing to merge as mandatory check(s) a (x, y), b are pending/not yet run for rule R"
    )
    message = parse_message(MERGE_BOT, f"Merge failed due to {reason}\nRaised by {RUN}")
    assert (message.reason, message.problem, message.checks) == (
        reason,
        "pending",
        ["a (x, y)", "b"],
    )


def test_bot_accounts():
    assert all(map(is_bot, ["pytorch-bot", "app/github-actions", "dependabot[bot]", MERGE_BOT]))
    assert not any(map(is_bot, ["talbot", None]))
