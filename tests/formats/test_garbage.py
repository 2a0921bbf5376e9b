"""Shuffled pieces of real syntax never crash a parser or give a number that cannot be stored."""

import random
from contextlib import suppress

import pytest

from stackviz.errors import UserError
from stackviz.formats import bots, commits, drci, logs, merge_rules, references, stack_list
from stackviz.sources.files import gh_json, threads

PIECES = [
    "\n", "\n", "\n\n", "\r\n", " ", "    `", "`", '"', "'", "\\", "[", "]", "(", ")", "{", "}",
    ":", "- ", "* ", "• ", "-> ", "**", "#", "#7", "#٣", "9" * 30, "é", "\0", "&#x110000;",
    "Stack:\n", "Stack from ghstack (oldest at bottom):\n", "<!-- drci-comment-start -->\n",
    "\nAs of commit abcdef1:\n", "1 New Failure", "1 Active SEVs\n", "\nFLAKY - The jobs:\n",
    "\n* [a](https://x/job/1)", " (gh)", "<details>", "<blockquote>", "\n AI verdict: ",
    "\n@pytorchbot revert ", "\n@pytorchbot merge ", "-m ", "-f", "Merge failed", "Reason:",
    "jobs have failed, first few of them are:", 'Revert "', "Reverts ", "reland of ",
    "\nPull-Request: ", "https://github.com/a/b/pull/7", "\nReverted ", " on behalf of @x",
    "\n[ann]\n", "\nFeb 31 '24 25:61 ann\n", '{"number":7', "FAILED ", "##[error]",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(3))
def test_garbage(seed):
    rng = random.Random(seed)
    for _ in range(400):
        text = "".join(rng.choices(PIECES, k=rng.randint(0, 25)))
        for author in ("ann", "pytorch-bot", bots.MERGE_BOT):
            bots.parse_message(author, text)
        drci.parse_report("pytorch-bot", f"<!-- drci-comment-start -->\n{text}")
        drci.parse_summary(text)
        logs.explain(text, annotations=[text])
        logs.read_headline(text)
        merge_rules.parse_merge_rules(text)
        with suppress(UserError):
            threads.read_thread(text, "pr-7", None)
        with suppress(UserError):
            list(gh_json.read_pulls(text))
        numbers = [
            *(row for found in stack_list.parse_stack_lists(text) for row in found.rows),
            *references.parse_references(text, text, {"a/b"}).reverts,
            *commits.parse_commit(text, {"a/b"}).lands,
        ]
        assert all(0 < number < 2**31 for number in numbers)
