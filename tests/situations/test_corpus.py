import json

import pytest

from tests.situations.expectations import check_expectations
from tests.situations.replay import replay

SITUATIONS = [
    "failures/ci-deferred",
    "failures/consequences",
    "failures/different-failure-on-trunk",
    "failures/fails-for-everyone",
    "failures/fixed-on-trunk",
    "failures/known-flake",
    "failures/nothing-to-fix",
    "failures/reproduce",
    "failures/two-causes-one-wrapper",
    "landing/conflict-named",
    "landing/github-refuses",
    "landing/how-it-lands",
    "landing/landed-inside-another",
    "landing/merge-running",
    "landing/newer-run",
    "landing/optional-check",
    "landing/rebase-conflict",
    "landing/release-branch",
    "landing/revert-wordings",
    "landing/runs-side-by-side",
    "landing/sapling-from-fork",
    "landing/upper-untested",
    "landing/web-edit",
    "turns/back-to-the-reviewer",
    "turns/comment-review",
    "turns/follow-up-is-the-authors",
    "turns/merge-waits-for-lower-review",
    "turns/team-asked",
]


@pytest.mark.parametrize("name", SITUATIONS)
def test_a_situation_ends_as_expected(name, corpus, github, db, tmp_path):
    situation = json.loads((corpus / "situations" / f"{name}.json").read_text())
    replay(situation, github, tmp_path)
    check_expectations(situation)
