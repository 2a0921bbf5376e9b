import pytest

from stackviz.stacks import repositories
from tests.factories import REPO
from tests.web.board.pages import save, team_at_work


@pytest.fixture
def repository(db):
    return repositories.ensure(REPO, private=False, default_branch="main")


@pytest.fixture
def busy(repository):
    save(repository, team_at_work())
    return repository
