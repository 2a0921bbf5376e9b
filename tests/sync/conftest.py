import pytest

from tests.fake_github.fixtures import github  # noqa: F401
from tests.sync.helpers import NAME


@pytest.fixture
def repo(github, db):  # noqa: F811
    return github.repo(NAME)
