import pytest

from stackviz.stacks import repositories
from tests.factories import REPO


@pytest.fixture
def repository(db):
    return repositories.ensure(REPO, default_branch="main", followed=True)
