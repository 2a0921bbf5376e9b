from datetime import UTC, datetime, timedelta

import pytest

from tests.fake_github import check
from tests.fake_github.checkout import checkout  # noqa: F401
from tests.fake_github.fixtures import github  # noqa: F401
from tests.fake_github.reviewing import Reviewing
from tests.sync.helpers import NAME


@pytest.fixture
def repo(github, db):  # noqa: F811
    repo = github.repo(NAME)
    repo.clock = datetime.now(UTC) - timedelta(days=2)
    return repo


@pytest.fixture
def one(repo):
    """Ann's #1, which passes CI and needs a review."""
    repo.open(1, statusCheckRollup=[check("pull / test")], reviewDecision="REVIEW_REQUIRED")
    return Reviewing(repo, 1)
