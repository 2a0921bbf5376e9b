"""The way of landing follows how PRs really landed."""

import json
from io import StringIO

import pytest
from django.core.management import call_command

from stackviz.sync.running import one_stack
from tests.fake_github.merge_rules import Protection
from tests.landing.stories import (
    approval,
    ghstack,
    kinds,
    land_by_bot,
    merge_by_button,
    plain,
    stack_of,
    synced,
)
from tests.sync.helpers import NAME

BOT_FILES = {
    ".github/pytorch-probot.yml": "mergebot: True\n",
    ".github/merge_rules.yaml": "- {name: all, patterns: ['*'], mandatory_checks_name: [Gone]}\n",
}
LABELLED = [{"name": "topic: not user facing"}]


def test_leftover_files_do_not_outweigh_the_latest_lands(repo):
    repo.files = dict(BOT_FILES)
    land_by_bot(repo, range(10, 22))
    merge_by_button(repo, range(30, 35))
    plain(repo)
    assert synced().command.startswith("gh pr merge ")


def test_githubs_word_is_read_once_the_lands_show_that_it_counts(repo):
    repo.files = dict(BOT_FILES)
    plain(repo, mergeStateStatus="BLOCKED")
    synced()
    merge_by_button(repo, range(30, 33))
    assert (synced().landable, kinds()) == ([], ["branch_rule"])


def test_reading_one_stack_also_learns_the_way_and_heeds_github(repo):
    repo.files = dict(BOT_FILES)
    merge_by_button(repo, range(30, 33))
    plain(repo, mergeStateStatus="BLOCKED")
    one_stack.fetch(NAME, [1])
    assert kinds() == ["branch_rule"]


def test_lands_by_the_bot_need_no_file_and_outweigh_an_odd_button(repo):
    land_by_bot(repo, range(10, 14))
    merge_by_button(repo, [20])
    plain(repo, labels=LABELLED)
    assert synced().command.endswith("'@pytorchbot merge'")


def test_merges_into_a_release_branch_say_nothing_of_the_default_one(repo):
    repo.files = {".github/pytorch-probot.yml": "mergebot: True\n"}
    for number in range(10, 16):
        at = repo.tick()
        plain(repo, number, baseRefName="release/2.9", state="MERGED", mergedAt=at, closedAt=at)
    plain(repo, labels=LABELLED)
    assert synced().command.endswith("'@pytorchbot merge'")


@pytest.mark.parametrize(
    ("reviewed", "rules", "landable"),
    [(False, [], [1]), (True, [], []), (False, [Protection(approvals=1)], [])],
)
def test_a_repository_that_lands_without_review_needs_none(repo, reviewed, rules, landable):
    repo.rulesets = rules
    merge_by_button(repo, range(10, 14), reviewed=reviewed)
    plain(repo, reviews=[])
    stack = synced()
    assert (stack.landable, stack.pulls[0].approved) == (landable, False)


def test_where_a_bot_follows_up_on_ghstack_pulls_the_bottom_one_takes_the_button(repo):
    ghstack(repo, 8)
    plain(
        repo, 9, body=f"ghstack PR number: {repo.pull_url(8)} by @ann", headRefName="gh/ann/8/orig"
    )
    for number in (8, 9):
        at = repo.tick()
        repo.edit(number, state="MERGED", mergedAt=at, closedAt=at)
    ghstack(repo, 1, 2)
    stack = synced()
    assert (stack.landable, stack.command.split()[:3]) == ([1], ["gh", "pr", "merge"])


def imported(tmp_path, *pulls):
    common = {"baseRefName": "main", "state": "OPEN", "headRefOid": "a" * 40}
    common["statusCheckRollup"] = [{"name": "unit", "conclusion": "SUCCESS"}]
    path = tmp_path / "pulls.json"
    path.write_text(json.dumps([common | {"headRefName": f"b{p['number']}"} | p for p in pulls]))
    call_command("import", "--repo", NAME, str(path), stdout=StringIO())
    return stack_of(1)


def test_an_import_learns_from_its_own_lands(db, tmp_path):
    merged = {"state": "MERGED", "mergedAt": "2026-01-01T00:00:00Z", "reviews": []}
    lands = [merged | {"number": number} for number in (5, 6, 7)]
    assert imported(tmp_path, {"number": 1, "reviews": []}, *lands).landable == [1]


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        ({"mergeStateStatus": "CLEAN"}, "ready"),
        ({"mergeStateStatus": "BLOCKED"}, "blocked"),
        ({"autoMergeRequest": {"enabledBy": {"login": "ann"}}}, "landing"),
        ({"mergeQueueEntry": {"position": 2, "state": "AWAITING_CHECKS"}}, "landing"),
        ({"isInMergeQueue": True}, "landing"),
        ({"isInMergeQueue": False, "mergeQueueEntry": None}, "ready"),
    ],
)
def test_an_import_heeds_githubs_word(db, tmp_path, fields, verdict):
    assert imported(tmp_path, {"number": 1, "reviews": [approval()], **fields}).verdict == verdict


def test_a_later_import_without_the_merge_state_does_not_keep_the_old_one(db, tmp_path):
    pull = {"number": 1, "reviews": [approval()], "updatedAt": "2026-01-01T00:00:00Z"}
    assert imported(tmp_path, pull | {"mergeStateStatus": "BEHIND"}).landable == []
    stack = imported(tmp_path, pull | {"updatedAt": "2026-01-02T00:00:00Z"})
    assert (stack.landable, stack.caveats) == ([1], ["Not checked: the branch's protection rules."])
